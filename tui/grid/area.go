package grid

// Area is a rectangle of a grid, with its own origin at the top left. Nothing
// drawn on it reaches outside it, so a pane needs no checks of its own.
type Area struct {
	W, H int
	grid *Grid
	x, y int
}

// Empty reports whether the area has no cells.
func (a Area) Empty() bool { return a.W == 0 || a.H == 0 }

// Sub returns as much of a rectangle as lies inside the area.
func (a Area) Sub(x, y, w, h int) Area {
	left, top := min(max(x, 0), a.W), min(max(y, 0), a.H)
	right, bottom := min(max(x+w, left), a.W), min(max(y+h, top), a.H)
	return Area{W: right - left, H: bottom - top, grid: a.grid, x: a.x + left, y: a.y + top}
}

// Row returns one row.
func (a Area) Row(y int) Area { return a.Sub(0, y, a.W, 1) }

// Inset returns the area less a margin at each side, and at top and bottom.
func (a Area) Inset(x, y int) Area { return a.Sub(x, y, a.W-2*x, a.H-2*y) }

// SplitX cuts the area before column x.
func (a Area) SplitX(x int) (left, right Area) {
	return a.Sub(0, 0, x, a.H), a.Sub(max(x, 0), 0, a.W, a.H)
}

// SplitY cuts the area above row y.
func (a Area) SplitY(y int) (top, bottom Area) {
	return a.Sub(0, 0, a.W, y), a.Sub(0, max(y, 0), a.W, a.H)
}

func (a Area) holds(x, y int) bool { return x >= 0 && x < a.W && y >= 0 && y < a.H }

// Set draws one single-width symbol. Users' text goes through Text.
func (a Area) Set(x, y int, symbol rune, ink Ink) {
	if a.holds(x, y) {
		a.grid.set(a.x+x, a.y+y, cell{symbol, ink})
	}
}

// At returns the symbol in a cell, or 0 outside the area.
func (a Area) At(x, y int) rune {
	if !a.holds(x, y) {
		return 0
	}
	return a.grid.cells[(a.y+y)*a.grid.width+a.x+x].glyph
}

// IsBlank reports whether a cell holds nothing, not even a space in some ink.
func (a Area) IsBlank(x, y int) bool {
	return a.holds(x, y) && a.grid.cells[(a.y+y)*a.grid.width+a.x+x] == cell{glyph: ' '}
}

// Tint changes the ink of every cell.
func (a Area) Tint(ink Ink) {
	for y := range a.H {
		for x := range a.W {
			a.grid.cells[(a.y+y)*a.grid.width+a.x+x].ink = ink
		}
	}
}

// Fill draws one symbol in every cell.
func (a Area) Fill(symbol rune, ink Ink) {
	for y := range a.H {
		for x := range a.W {
			a.grid.set(a.x+x, a.y+y, cell{symbol, ink})
		}
	}
}
