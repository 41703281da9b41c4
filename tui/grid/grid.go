// Package grid is the sheet of character cells that the console's panes draw
// on. It clips whatever is drawn, keeps users' text from acting as anything but
// text, and styles runs of cells instead of each one, which is what makes a
// frame quick to draw and small to send.
package grid

import "unicode/utf8"

// Ink names a style: it is an index into the pens that Lines is given.
type Ink uint8

// Pen is the escape codes that start and end a style.
type Pen struct {
	On, Off string
	Fills   bool // it has a background, so it shows on a blank cell too
}

// A cell's glyph is a rune, or one of these.
const (
	wideTail     rune = -1 // the second half of a double-width character
	firstCluster rune = -2 // and below: a character of several runes, kept in clusters
)

type cell struct {
	glyph rune
	ink   Ink
}

// Grid is one frame. Its zero value is empty.
type Grid struct {
	width, height int
	sevenBit      bool
	cells         []cell
	clusters      []string
	line          []byte
}

// Reset blanks the grid at a new size and returns the whole of it. In 7-bit
// mode, everything drawn becomes its nearest ASCII character.
func (g *Grid) Reset(width, height int, sevenBit bool) Area {
	g.width, g.height, g.sevenBit = max(width, 0), max(height, 0), sevenBit
	g.cells, g.clusters = g.cells[:0], g.clusters[:0]
	for range g.width * g.height {
		g.cells = append(g.cells, cell{glyph: ' '})
	}
	return Area{grid: g, W: g.width, H: g.height}
}

// Lines returns the frame a row at a time, each with its styles closed.
func (g *Grid) Lines(pens []Pen) []string {
	lines := make([]string, g.height)
	for y := range lines {
		row := g.cells[y*g.width : (y+1)*g.width]
		for len(row) > 0 && row[len(row)-1].glyph == ' ' && !pens[row[len(row)-1].ink].Fills {
			row = row[:len(row)-1]
		}
		g.line = g.appendRow(g.line[:0], row, pens)
		lines[y] = string(g.line)
	}
	return lines
}

func (g *Grid) appendRow(line []byte, row []cell, pens []Pen) []byte {
	var ink Ink
	for _, c := range row {
		if c.ink != ink && (c.glyph != ' ' || pens[c.ink].Fills || pens[ink].Fills) {
			line = append(append(line, pens[ink].Off...), pens[c.ink].On...)
			ink = c.ink
		}
		switch {
		case c.glyph == wideTail:
		case c.glyph <= firstCluster:
			line = append(line, g.clusters[firstCluster-c.glyph]...)
		case g.sevenBit:
			line = append(line, ascii(c.glyph))
		default:
			line = utf8.AppendRune(line, c.glyph)
		}
	}
	return append(line, pens[ink].Off...)
}

// set changes one cell, and blanks what is left of a wide character under it.
func (g *Grid) set(x, y int, c cell) {
	i := y*g.width + x
	if g.cells[i].glyph == wideTail {
		g.cells[i-1].glyph = ' '
	}
	if x+1 < g.width && g.cells[i+1].glyph == wideTail {
		g.cells[i+1].glyph = ' '
	}
	g.cells[i] = c
}
