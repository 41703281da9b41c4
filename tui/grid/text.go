package grid

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"panelwatch/internal/plain"
)

// Width returns the number of cells that Text needs.
func Width(text string) int {
	width := 0
	for text = plain.Line(text); text != ""; {
		character, cells := first(text)
		text, width = text[len(character):], width+cells
	}
	return width
}

// first returns the first character as a reader sees it, and its width.
func first(text string) (character string, width int) {
	if text[0] < utf8.RuneSelf && (len(text) == 1 || text[1] < utf8.RuneSelf) {
		return text[:1], 1
	}
	character, width = ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	return character, min(width, 2)
}

// Text draws one line from column x and returns the column after it. Text that
// does not fit ends in an ellipsis.
func (a Area) Text(x, y int, text string, ink Ink) int {
	start := x
	for text = plain.Line(text); text != ""; {
		character, width := first(text)
		if x+width > a.W {
			if start < a.W && strings.TrimSpace(text) != "" {
				a.Set(a.W-1, y, '…', ink)
			}
			return max(x, a.W)
		}
		if width > 0 && a.holds(x, y) {
			a.put(x, y, character, width, ink)
		}
		text, x = text[len(character):], x+width
	}
	return x
}

func (a Area) put(x, y int, character string, width int, ink Ink) {
	glyph, size := utf8.DecodeRuneInString(character)
	tail := wideTail
	switch g := a.grid; {
	case g.sevenBit:
		tail = ' '
	case size < len(character):
		glyph = firstCluster - rune(len(g.clusters))
		g.clusters = append(g.clusters, character)
	}
	a.Set(x, y, glyph, ink)
	if width == 2 {
		a.Set(x+1, y, tail, ink)
	}
}

// TextRight draws one line against the right edge, and returns its first column.
func (a Area) TextRight(y int, text string, ink Ink) int {
	x := max(a.W-Width(text), 0)
	a.Text(x, y, text, ink)
	return x
}

// TextCentre draws one line in the middle of a row.
func (a Area) TextCentre(y int, text string, ink Ink) {
	a.Text(max(a.W-Width(text), 0)/2, y, text, ink)
}

// Wrap breaks text into lines of at most the given width.
func Wrap(text string, width int) []string {
	var lines []string
	for paragraph := range strings.Lines(text) {
		paragraph = strings.TrimRight(plain.Line(paragraph), " ")
		lines = append(lines, strings.Split(ansi.Wrap(paragraph, max(width, 1), ""), "\n")...)
	}
	return lines
}

// Paragraph draws wrapped text from row y and returns the row after it.
func (a Area) Paragraph(y int, text string, ink Ink) int {
	for _, line := range Wrap(text, a.W) {
		a.Text(0, y, line, ink)
		y++
	}
	return y
}
