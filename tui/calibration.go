package tui

import (
	"context"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"panelwatch/engine"
	"panelwatch/engine/guide"
)

// Calibration is what the calibration screen shows and steers.
type Calibration interface {
	Snapshot() *engine.Snapshot
	Progress() *guide.Progress
	Changed() <-chan struct{}
	Undo()
	Skip()
	Keep()
	AddDrop(guide.Drop)
}

// Calibrate shows a guided calibration until the user leaves, ctx ends or the terminal goes away.
func Calibrate(ctx context.Context, calibration Calibration, options Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	return runProgram(ctx, newCalibrator(ctx, calibration, options))
}

// The calibration screen's own keys.
var (
	keyKeep   = bind("k", "keep it anyway", "keep a rejected tap", "k")
	keyUndo   = bind("u", "undo", "take back the last tap or skip", "u", "backspace")
	keySkip   = bind("s", "skip", "pass over this place", "s")
	keyDrop   = bind("d", "add drops", "add a known drop, for energy", "d")
	keyFinish = bind("q", "finish", "leave; the same command resumes", "q", "ctrl+c")
)

// calibrator is the Bubble Tea model of the calibration screen.
type calibrator struct {
	view
	display
	*guide.Progress
	calibration Calibration
	done        <-chan struct{}
}

func newCalibrator(ctx context.Context, calibration Calibration, options Options) *calibrator {
	return &calibrator{
		view: view{Snapshot: calibration.Snapshot(), muted: options.NoBell}, display: newDisplay(options),
		Progress: calibration.Progress(), calibration: calibration, done: ctx.Done(),
	}
}

func (c *calibrator) Init() tea.Cmd { return c.wait }

// wait lasts until there is news, or the traces are due to move.
func (c *calibrator) wait() tea.Msg {
	select {
	case <-c.calibration.Changed():
	case <-time.After(c.tick):
	case <-c.done:
		return nil
	}
	return tickMsg{}
}

func (c *calibrator) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var next tea.Cmd
	asked := true
	switch msg := msg.(type) {
	case tickMsg:
		next, asked = c.wait, false
	case tea.WindowSizeMsg:
		c.resize(msg)
	case tea.KeyMsg:
		next = c.press(msg)
	}
	now, snapshot, progress := time.Now(), c.calibration.Snapshot(), c.calibration.Progress()
	if !asked && progress == c.Progress && (snapshot == c.Snapshot || c.busy(now)) {
		return c, next
	}
	// Whoever taps is looking at the panel, so a tap that must be repeated rings.
	if note := lastNote(progress); note != lastNote(c.Progress) && isSetback(note) && !c.muted {
		next = tea.Batch(next, ringBell)
	}
	c.Snapshot, c.Progress = snapshot, progress
	if c.width > 0 {
		drawCalibration(c.blank(), c)
		c.show(now, c.height)
	}
	return c, next
}

func (c *calibrator) View() string { return c.frame }

func (c *calibrator) press(msg tea.KeyMsg) tea.Cmd {
	switch {
	case c.dialog != nil && msg.Type != tea.KeyCtrlC:
		if _, closed := c.dialog.press(msg); closed {
			c.dialog = nil
		}
	case msg.Paste:
	case msg.Type == tea.KeyRunes && len(msg.Runes) > 1: // a slow link bunches keys together
		var commands []tea.Cmd
		for _, r := range msg.Runes {
			commands = append(commands, c.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}))
		}
		return tea.Batch(commands...)
	case key.Matches(msg, keyFinish.Binding), msg.Type == tea.KeyEnter && c.Next == nil:
		return tea.Quit
	case key.Matches(msg, keyUndo.Binding):
		c.calibration.Undo()
	case key.Matches(msg, keySkip.Binding):
		c.calibration.Skip()
	case key.Matches(msg, keyKeep.Binding):
		c.calibration.Keep()
	case key.Matches(msg, keyDrop.Binding):
		c.dialog = c.dropDialog()
	case key.Matches(msg, keyGlyphs.Binding):
		c.sevenBit = !c.sevenBit
	case key.Matches(msg, keyRedraw.Binding):
		return tea.ClearScreen
	}
	return nil
}

func (c *calibrator) dropDialog() *dialog {
	mass, height := newField("Mass", "", "such as 100 g"), newField("Height", "", "such as 50 mm")
	class := newField("Class", "", "safe, warning or danger; may be left empty")
	mass.required, height.required = true, true
	text := "A known mass, let fall upright at nine places, teaches the energy of a hit. " +
		"Keep well below any blow that could harm the panel, and catch the mass as it bounces."
	if limits := c.Panel.Limits; limits.WarningJ+limits.DangerJ == 0 {
		text += "\n\npanel.toml sets no limits, so hits can be classed only if you give drops of two or more classes."
	}
	return &dialog{
		title: "Add drops", text: text, fields: []*field{mass, height, class}, verb: "add",
		confirm: func() (tea.Cmd, error) {
			drop, err := guide.ParseDrop(mass.text(), height.text(), class.text())
			if err == nil {
				c.calibration.AddDrop(drop)
			}
			return nil, err
		},
	}
}

func lastNote(p *guide.Progress) guide.Note {
	if len(p.Notes) == 0 {
		return guide.Note{}
	}
	return p.Notes[len(p.Notes)-1]
}

func isSetback(note guide.Note) bool {
	return note.Outcome == guide.Rejected || note.Outcome == guide.Failed
}
