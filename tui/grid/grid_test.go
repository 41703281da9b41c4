package grid

import (
	"slices"
	"testing"
)

var pens = []Pen{{}, {On: "<", Off: ">"}, {On: "[", Off: "]", Fills: true}}

func TestDrawing(t *testing.T) {
	for name, c := range map[string]struct {
		draw     func(Area)
		want     string
		sevenBit bool
	}{
		"a run is styled once":       {draw: func(a Area) { a.Text(0, 0, "a b", 1); a.Text(4, 0, "c", 1) }, want: "<a b c>"},
		"a fill shows on blanks":     {draw: func(a Area) { a.Sub(1, 0, 2, 1).Fill(' ', 2) }, want: " [  ]"},
		"long text is cut":           {draw: func(a Area) { a.Sub(1, 0, 4, 1).Text(0, 0, "abcdefg", 0) }, want: " abc…"},
		"nothing leaves its area":    {draw: func(a Area) { a.Sub(2, 0, 2, 1).Sub(-5, -5, 99, 99).Fill('x', 0); a.Set(8, 0, 'y', 0) }, want: "  xx"},
		"wide characters":            {draw: func(a Area) { a.Text(a.Text(0, 0, "翼板", 0), 0, "|", 0) }, want: "翼板|"},
		"half a wide character goes": {draw: func(a Area) { a.Text(0, 0, "翼板", 0); a.Set(1, 0, 'x', 0); a.Set(2, 0, 'y', 0) }, want: " xy"},
		"accents stay on":            {draw: func(a Area) { a.TextRight(0, "e\u0301", 0) }, want: "       e\u0301"},
		"escape codes are text":      {draw: func(a Area) { a.Text(0, 0, "\x1b[2J\n!", 0) }, want: "\ufffd[2J !"},
		"a tint keeps the symbols":   {draw: func(a Area) { a.Text(0, 0, "ab", 2); a.Tint(1) }, want: "<ab>"},
		"7-bit":                      {draw: func(a Area) { a.Text(0, 0, "╭é5µ⣀翼|", 0) }, want: "+e5u.? |", sevenBit: true},
	} {
		var g Grid
		c.draw(g.Reset(8, 1, c.sevenBit))
		if got := g.Lines(pens)[0]; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWrap(t *testing.T) {
	if got, want := Wrap("one two three\n\nfour", 8), []string{"one two", "three", "", "four"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
