package tui

import (
	"unicode/utf8"

	"github.com/NimbleMarkets/ntcharts/canvas/runes"
	"github.com/charmbracelet/lipgloss"

	"panelwatch/tui/grid"
)

// pane draws a border with a title and, if it fits, a note at the top right.
// It returns the inside. Panes that overlap by a row or column share that edge.
func pane(a grid.Area, title, note string) grid.Area {
	if a.W < 4 || a.H < 3 {
		return a.Sub(0, 0, 0, 0)
	}
	outline(a, paneBorder, runes.ArcLineStyle, inkBorder)
	top := a.Sub(1, 0, a.W-2, 1)
	end := top.Text(0, 0, " "+title+" ", inkStrong)
	if note != "" && end+grid.Width(note)+2 <= top.W {
		top.TextRight(0, " "+note+" ", inkFaint)
	}
	return a.Inset(2, 1)
}

// outline draws a border around the edge of an area, joining the lines that it meets.
func outline(a grid.Area, border lipgloss.Border, style runes.LineStyle, ink grid.Ink) {
	join := func(x, y int, piece string) {
		symbol, _ := utf8.DecodeRuneInString(piece)
		if under := a.At(x, y); runes.IsLine(under) {
			symbol = runes.CombineLines(under, symbol, style)
		} else if !a.IsBlank(x, y) { // a neighbour's title
			return
		}
		a.Set(x, y, symbol, ink)
	}
	right, bottom := a.W-1, a.H-1
	for x := 1; x < right; x++ {
		join(x, 0, border.Top)
		join(x, bottom, border.Bottom)
	}
	for y := 1; y < bottom; y++ {
		join(0, y, border.Left)
		join(right, y, border.Right)
	}
	join(0, 0, border.TopLeft)
	join(right, 0, border.TopRight)
	join(0, bottom, border.BottomLeft)
	join(right, bottom, border.BottomRight)
}

// stack cuts a pane of the given height off the top. If tight, what is left shares its bottom edge.
func stack(a grid.Area, height int, tight bool) (top, rest grid.Area) {
	top, rest = a.SplitY(height)
	if tight && !top.Empty() {
		_, rest = a.SplitY(top.H - 1)
	}
	return top, rest
}

// beside is stack from the left.
func beside(a grid.Area, width int, tight bool) (left, rest grid.Area) {
	left, rest = a.SplitX(width)
	if tight && !left.Empty() {
		_, rest = a.SplitX(left.W - 1)
	}
	return left, rest
}

// span is a piece of a line in one ink.
type span struct {
	text string
	ink  grid.Ink
}

// drawSpans draws pieces one after another and returns the column after them.
func drawSpans(a grid.Area, x, y int, spans ...span) int {
	for _, s := range spans {
		x = a.Text(x, y, s.text, s.ink)
	}
	return x
}

// drawItems draws as many whole items as fit, two cells apart.
func drawItems(a grid.Area, x, y int, items ...[]span) {
	for _, item := range items {
		if width := spansWidth(item); width > 0 && x+width <= a.W {
			x = drawSpans(a, x, y, item...) + 2
		}
	}
}

// fitItems returns the first items that fit, and their width with a cell on either side of each.
func fitItems(room int, items [][]span) (fitting [][]span, width int) {
	for i, item := range items {
		if width+spansWidth(item)+2 > room {
			return items[:i], width
		}
		width += spansWidth(item) + 2
	}
	return items, width
}

func spansWidth(spans []span) int {
	width := 0
	for _, s := range spans {
		width += grid.Width(s.text)
	}
	return width
}

// placeholder says why a pane has nothing to show.
func placeholder(a grid.Area, text string) {
	lines := grid.Wrap(text, a.W)
	for i, line := range lines {
		a.TextCentre(max(a.H-len(lines), 0)/2+i, line, inkFaint)
	}
}

// firstVisible returns the first row of a list to draw so that the cursor is in view.
func firstVisible(cursor, count, rows int) int {
	return max(min(cursor-rows/2, count-rows), 0)
}
