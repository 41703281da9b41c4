package tui

import (
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"panelwatch/tui/grid"
)

// What a terminal may be sent, in bytes a second at 120×40, and how often traces move.
const (
	usualBudget, usualTick = 16_000, 100 * time.Millisecond
	slowBudget, slowTick   = 1_300, time.Second
	lineOverhead           = 5 // the renderer's own bytes around a changed line
)

// display turns drawing into frames, within what the link can carry. Bubble Tea
// resends each changed line whole, so those lines are what a frame costs.
type display struct {
	width, height int
	sevenBit      bool
	tick          time.Duration
	pens          []grid.Pen
	grid          grid.Grid

	slowLink bool
	budget   float64
	paidOff  time.Time // when the link will have carried all that was sent
	shown    []string
	frame    string
}

func newDisplay(options Options) display {
	d := display{sevenBit: options.sevenBit(), pens: newTheme(colourProfile()), tick: usualTick, budget: usualBudget}
	if options.SlowLink {
		d.slowLink, d.tick, d.budget = true, slowTick, slowBudget
		// Colour codes are half of a frame, so they are kept for what needs a person.
		d.pens[inkBorder], d.pens[inkFaint], d.pens[inkSignal] = grid.Pen{}, grid.Pen{}, grid.Pen{}
	}
	return d
}

func (d *display) resize(size tea.WindowSizeMsg) {
	d.width, d.height = size.Width, size.Height
	if d.width == 0 || d.height == 0 { // a serial console states no size
		d.width, d.height = 80, 24
	}
}

// blank starts a frame.
func (d *display) blank() grid.Area { return d.grid.Reset(d.width, d.height, d.sevenBit) }

// busy reports whether the link is still carrying earlier frames.
func (d *display) busy(now time.Time) bool { return now.Before(d.paidOff) }

// show makes the top rows of what was drawn part of the frame that View returns.
func (d *display) show(now time.Time, rows int) {
	lines := d.grid.Lines(d.pens)
	if len(d.shown) != len(lines) {
		d.shown = make([]string, len(lines))
	}
	cost := 0
	for y, line := range lines[:min(rows, len(lines))] {
		if line != d.shown[y] {
			d.shown[y], cost = line, cost+len(line)+lineOverhead
		}
	}
	if cost == 0 {
		return
	}
	d.frame = strings.Join(d.shown, "\n")
	// A quiet spell earns a little credit, so that an impact can follow a trace at once.
	if earliest := now.Add(-time.Second); d.paidOff.Before(earliest) {
		d.paidOff = earliest
	}
	budget := d.budget
	if !d.slowLink { // a large window is not on a poor link, and should not stutter
		budget *= max(float64(d.width*d.height)/(120*40), 1)
	}
	d.paidOff = d.paidOff.Add(time.Duration(float64(cost+len(lines)) / budget * float64(time.Second)))
	// Debt is capped, so that the screen is never more than a few seconds old.
	if latest := now.Add(8 * time.Second); d.paidOff.After(latest) {
		d.paidOff = latest
	}
}
