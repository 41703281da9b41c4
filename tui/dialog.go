package tui

import (
	"cmp"
	"strings"

	"github.com/NimbleMarkets/ntcharts/canvas/runes"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"panelwatch/tui/grid"
)

// dialog asks one thing, over the screen and under the banner. With no confirm, it only tells.
type dialog struct {
	title, text string
	footnote    func() string // a line that keeps up with events; may be nil
	fields      []*field
	focus       int
	verb        string                  // what enter does
	confirm     func() (tea.Cmd, error) // an error keeps the dialog open
	choices     []choice
	problem     string
	scroll      int
}

// choice is a key of a dialog that has no fields.
type choice struct {
	key, verb string
	do        func() (tea.Cmd, error)
}

// field is one line of typing. Bubbles edits it and the grid draws it.
type field struct {
	textinput.Model
	label    string
	required bool
}

func newField(label, value, hint string) *field {
	f := &field{Model: textinput.New(), label: label}
	f.CharLimit, f.Placeholder = 500, hint
	f.SetValue(value)
	f.Focus()
	return f
}

func (f *field) text() string { return strings.TrimSpace(f.Value()) }

// press takes a key, and reports whether that closed the dialog.
func (d *dialog) press(msg tea.KeyMsg) (command tea.Cmd, closed bool) {
	pressed := msg.String()
	d.problem = ""
	step := map[string]int{"tab": 1, "down": 1, "shift+tab": -1, "up": -1}[pressed]
	switch {
	case step != 0 && len(d.fields) > 0:
		d.focus = (d.focus + step + len(d.fields)) % len(d.fields)
	case step != 0:
		d.scroll += step
	case pressed == "esc" || d.confirm == nil:
		return nil, true
	case pressed == "enter":
		for i, f := range d.fields {
			if f.required && f.text() == "" {
				if d.focus == i {
					d.problem = "This is needed"
				}
				d.focus = i
				return nil, false
			}
		}
		return d.conclude(d.confirm)
	case len(d.fields) > 0:
		d.fields[d.focus].Model, _ = d.fields[d.focus].Update(msg)
	default:
		for _, option := range d.choices {
			if option.key == pressed {
				return d.conclude(option.do)
			}
		}
	}
	return nil, false
}

func (d *dialog) conclude(do func() (tea.Cmd, error)) (command tea.Cmd, closed bool) {
	command, err := do()
	if err != nil {
		d.problem = err.Error()
		return nil, false
	}
	return command, true
}

// overlay dims an area, clears a box in the middle of it, and returns the box's inside.
func overlay(a grid.Area, width, height int, title string) grid.Area {
	a.Tint(inkBorder)
	width, height = min(width+6, a.W), min(height+2, a.H)
	x, y := (a.W-width)/2, (a.H-height)/2
	a.Sub(x-1, y, width+2, height).Fill(' ', inkText)
	box := a.Sub(x, y, width, height)
	outline(box, paneBorder, runes.ArcLineStyle, inkSignal)
	box.Inset(1, 0).Text(1, 0, " "+title+" ", inkStrong)
	return box.Inset(3, 1)
}

func (d *dialog) draw(a grid.Area) {
	width := min(68, a.W-6)
	text := d.text
	if d.footnote != nil {
		text += "\n\n" + d.footnote()
	}
	lines, problems := grid.Wrap(text, width), grid.Wrap(d.problem, width)
	below := len(d.fields) + min(len(d.fields), 1) + max(len(problems), 1) + 1
	inside := overlay(a, width, 1+len(lines)+below, d.title)
	body, form := inside.SplitY(inside.H - below)
	if body.H > len(lines) {
		_, body = body.SplitY(1)
	}
	d.scroll = max(min(d.scroll, len(lines)-body.H), 0)
	for y, line := range lines[d.scroll:] {
		body.Text(0, y, line, inkText)
	}
	for i, f := range d.fields {
		f.draw(form.Row(1+i), i == d.focus)
	}
	for i, line := range problems {
		form.Text(0, form.H-1-len(problems)+i, line, inkWarning)
	}
	var hints [][]span
	if d.confirm != nil {
		hints = append(hints, hint("enter", d.verb))
	}
	for _, option := range d.choices {
		if option.verb != "" {
			hints = append(hints, hint(option.key, option.verb))
		}
	}
	hints = append(hints, hint("esc", "close"))
	if len(d.fields) > 1 {
		hints = append(hints, hint("tab", "next field"))
	} else if len(lines) > body.H {
		hints = append(hints, hint("↑↓", "more"))
	}
	drawItems(form, 0, form.H-1, hints...)
}

func (f *field) draw(a grid.Area, focused bool) {
	label, box := a.SplitX(10)
	if !focused {
		label.Text(2, 0, f.label, inkFaint)
		box.Text(0, 0, cmp.Or(f.Value(), f.Placeholder), inkIf(f.Value() != "", inkText, inkFaint))
		return
	}
	label.Text(0, 0, "▸ "+f.label, inkKey)
	typed, ink := []rune(f.Value()+" "), inkText
	if f.Value() == "" {
		typed, ink = []rune(f.Placeholder+" "), inkFaint
	}
	at := min(f.Position(), len(typed)-1)
	from := max(at-box.W, 0)
	for from < at && grid.Width(string(typed[from:at])) > box.W-3 {
		from++
	}
	drawSpans(box, 0, 0, span{string(typed[from:at]), ink}, span{string(typed[at]), inkSelected}, span{string(typed[at+1:]), ink})
}
