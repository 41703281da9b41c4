package tui

import (
	"cmp"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"golang.org/x/term"

	"panelwatch/engine/panel"
	"panelwatch/internal/words"
	"panelwatch/tui/grid"
)

// Figures draws charts for commands that print, rather than take the screen.
type Figures struct {
	width    int
	sevenBit bool
	pens     []grid.Pen
}

// NewFigures suits the figures to where they will be printed. Only a terminal gets colour.
func NewFigures(w io.Writer, options Options) Figures {
	f := Figures{width: 78, sevenBit: options.sevenBit(), pens: make([]grid.Pen, inkCount)}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			f.width = min(max(width-2, 30), 98)
		}
		if profile := colourProfile(); profile >= colorprofile.ANSI {
			f.pens = newTheme(profile)
		}
	}
	return f
}

func (f Figures) draw(height int, draw func(grid.Area)) string {
	var sheet grid.Grid
	draw(sheet.Reset(f.width, height, f.sevenBit))
	return strings.Trim(strings.Join(sheet.Lines(f.pens), "\n"), "\n") + "\n"
}

// Curve is one method's errors, in ascending order.
type Curve struct {
	Name     string
	Symbol   rune
	ErrorsMM []float64
}

// at returns the error that a share of the hits do not exceed.
func (c Curve) at(share float64) float64 {
	return c.ErrorsMM[max(int(math.Ceil(share*float64(len(c.ErrorsMM))-1e-9))-1, 0)]
}

// CDF draws the share of hits within each error. Every curve has its symbol at
// each tenth, and the first two, which are drawn on top, a line as well.
func (f Figures) CDF(curves []Curve) string {
	const rows, margin = 10, 5
	inks := []grid.Ink{inkSignal, inkBIMA}
	widestMM := 0.1
	for _, c := range curves {
		widestMM = max(widestMM, c.at(0.9))
	}
	stepMM := words.RoundStep(widestMM / 6)
	ticks := int(1.1*widestMM/stepMM) + 1
	return f.draw(rows+4, func(a grid.Area) {
		plot := a.Sub(margin, 0, a.W-margin-4, rows+1)
		column := func(mm float64) float64 { return mm / (float64(ticks) * stepMM) * float64(plot.W-1) }
		for i, c := range slices.Backward(curves[:min(len(curves), len(inks))]) {
			c.trace(plot.Sub(0, 0, plot.W, rows), column, inks[i])
		}
		for y := range rows {
			a.Sub(0, y, margin-1, 1).TextRight(0, strconv.Itoa(100-10*y)+"%", inkFaint)
			plot.Set(0, y, '┤', inkFaint)
		}
		plot.Row(rows).Fill('─', inkFaint)
		end := 0
		for tick := range ticks + 1 {
			mm := float64(tick) * stepMM
			x, label := whole(column(mm)+0.5), strconv.FormatFloat(mm, 'g', 4, 64)
			plot.Set(x, rows, '┬', inkFaint)
			end = a.Text(margin+x-len(label)/2, rows+1, label, inkFaint)
		}
		a.Text(end, rows+1, " mm", inkFaint)
		plot.Set(0, rows, '└', inkFaint)

		legend := make([][]span, len(curves))
		for i, c := range slices.Backward(curves) {
			ink := inkFaint
			if i < len(inks) {
				ink = inks[i]
			}
			for y := range rows {
				plot.Set(whole(column(c.at(1-float64(y)/rows))+0.5), y, c.Symbol, ink)
			}
			legend[i] = []span{{string(c.Symbol), ink}, {" " + c.Name, inkText}}
		}
		drawItems(a, margin, rows+2, legend...)
	})
}

// trace joins the curve's points with dots. The middle of the top row is all of the hits.
func (c Curve) trace(a grid.Area, column func(mm float64) float64, ink grid.Ink) {
	sheet := newDots(a)
	dot := func(y int) int {
		return min(whole(2*column(c.at(min(1-(float64(y)-1.5)/float64(sheet.height), 1)))+1), sheet.width)
	}
	for y := 1; y < sheet.height; y++ {
		for x := min(dot(y+1)+1, dot(y)); x <= dot(y) && x < sheet.width; x++ {
			sheet.set(x, y)
		}
	}
	sheet.draw(ink)
}

// Spot is a figure to write at a place on the plate.
type Spot struct {
	At       panel.Point
	Text     string  // empty for a dot
	Weight   float64 // where two would overlap, the heavier is shown
	Stressed bool
}

// Plate draws a map of the panel with its sensors and the spots.
func (f Figures) Plate(p *panel.Panel, spots []Spot) string {
	spots = slices.SortedStableFunc(slices.Values(spots), func(a, b Spot) int { return cmp.Compare(b.Weight, a.Weight) })
	return f.draw(min(plateRows(p, f.width), 30), func(a grid.Area) {
		m := drawPlate(a, p, nil)
		m.sensors(func(int) grid.Ink { return inkSignal })
		for i, s := range spots {
			x, y := m.cell(s.At)
			x = min(max(x-len(s.Text)/2, 2), m.area.W-len(s.Text)-2) // clear of the frame
			ink := inkText
			if s.Stressed {
				ink = inkWarning
			}
			if i == 0 || m.free(x-1, y, len(s.Text)+2) {
				m.area.Text(x, y, s.Text, ink)
			}
		}
		for _, s := range spots {
			if x, y := m.cell(s.At); m.free(x-1, y, 3) { // beside a figure, a dot would read as part of it
				m.area.Set(x, y, '·', inkFaint)
			}
		}
	})
}
