package tui

import (
	"math"
	"slices"

	"github.com/NimbleMarkets/ntcharts/canvas"
	"github.com/NimbleMarkets/ntcharts/canvas/graph"
	"github.com/NimbleMarkets/ntcharts/canvas/runes"
	"github.com/NimbleMarkets/ntcharts/sparkline"

	"panelwatch/tui/grid"
)

// ntcharts shapes the charts and the grid colours them: its own View styles
// every cell, which is too slow to draw and too large to send.

// rowGap scales a one-row sparkline so that it never touches the row above.
const rowGap = 7.0 / 8

// unit limits a value to the range 0 to 1. NaN becomes 0.
func unit(v float64) float64 {
	if !(v > 0) {
		return 0
	}
	return min(v, 1)
}

// drawSparkline draws a column for each level, from 0 to 1.
func drawSparkline(a grid.Area, levels []float64, ink grid.Ink) {
	if a.Empty() {
		return
	}
	if !slices.ContainsFunc(levels, func(level float64) bool { return level > 0 }) { // as on a quiet panel
		a.Row(a.H-1).Fill(runes.LowerBlockOne, ink)
		return
	}
	chart := sparkline.New(a.W, a.H, sparkline.WithNoAutoMaxValue())
	baseline := 1 / float64(8*a.H)
	for _, level := range levels {
		chart.Push(max(unit(level), baseline))
	}
	chart.DrawColumnsOnly()
	for x := range a.W {
		for y := range a.H {
			if symbol := chart.Canvas.Cell(canvas.Point{X: x, Y: y}).Rune; symbol != runes.Null {
				a.Set(x, y, symbol, ink)
			}
		}
	}
}

// drawBar fills a share of the first row from the left, to an eighth of a cell.
func drawBar(a grid.Area, share float64, ink grid.Ink) {
	whole, part := math.Modf(max(unit(share)*float64(a.W), 1.0/8))
	a.Sub(0, 0, int(whole), 1).Fill(runes.FullBlock, ink)
	if tip := runes.LeftBlockElementFromFloat64(part); tip != runes.Null {
		a.Set(int(whole), 0, tip, ink)
	}
}

// drawMeter is a slim bar on a track, to half a cell, so that meters in adjacent rows stay apart.
func drawMeter(a grid.Area, share float64, ink grid.Ink) {
	halves := int(math.Round(unit(share) * float64(2*a.W)))
	a.Row(0).Fill('┈', inkBorder)
	a.Sub(0, 0, halves/2, 1).Fill('━', ink)
	if halves%2 == 1 {
		a.Set(halves/2, 0, '╸', ink)
	}
}

// dots is a sheet of Braille dots over an area: two across and four down to a cell.
type dots struct {
	area          grid.Area
	width, height int
	sheet         *graph.BrailleGrid
}

func newDots(a grid.Area) dots {
	return dots{a, 2 * a.W, 4 * a.H, graph.NewBrailleGrid(a.W, a.H, 0, 1, 0, 1)}
}

func (d dots) set(x, y int) { d.sheet.Set(canvas.Point{X: x, Y: y}) }

func (d dots) draw(ink grid.Ink) {
	for y, row := range d.sheet.BraillePatterns() {
		for x, pattern := range row {
			if pattern != runes.BrailleBlockOffset {
				d.area.Set(x, y, pattern, ink)
			}
		}
	}
}
