package files

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"panelwatch/sources/table"
)

// How much of a table is studied to find its layout.
const (
	headRows  = 400
	headCells = 1 << 16
)

// head is the first rows of a table.
type head struct {
	rows      [][]string
	lines     []int
	shapes    []string // a letter a cell: v for a value, t for text, _ for none
	whole     bool     // there are no more
	separator byte
}

func readHead(s *table.Scanner) (*head, error) {
	h := &head{separator: s.Separator}
	for cells := 0; len(h.rows) < headRows && cells < headCells; cells += len(s.Cells) {
		if h.whole = !s.Next(); h.whole {
			break
		}
		row := s.Strings()
		shape := bytes.Repeat([]byte{'_'}, len(row))
		for i, cell := range row {
			switch {
			case isNumber(s.Cells[i]) || isValue(cell) || accountants.MatchString(cell):
				shape[i] = 'v'
			case strings.Contains(cell, "\x00"):
				return nil, errNoNumbers
			case cell != "":
				shape[i] = 't'
			}
		}
		h.rows, h.lines, h.shapes = append(h.rows, row), append(h.lines, s.Line), append(h.shapes, string(shape))
	}
	return h, s.Err()
}

// layout is where a table's numbers are, and what its titles say of them.
type layout struct {
	firstLine  int
	columns    []column
	width      int // cells in the widest row of numbers
	lastCell   int // the place of the last that is usually filled
	exponent   int // how long the exponent in that cell always is; 0 if it varies
	transposed bool
	titles     map[string]bool // by titleKey
	stated     statedRate
}

// findLayout takes the commonest shape of row for the data, and what precedes
// it for titles, headings and units. It knows no maker's format.
func findLayout(h *head) (*layout, error) {
	shape := h.commonestShape()
	if shape == "" {
		return nil, errNoNumbers
	}
	var places []int
	for i := range shape {
		if shape[i] == 'v' {
			places = append(places, i)
		}
	}
	first := h.firstData(shape, places)
	names, units := h.headings(first, places)
	l := &layout{firstLine: h.lines[first], lastCell: places[len(places)-1], titles: map[string]bool{}}
	data := h.rows[first:]
	for _, row := range h.rows[:first] {
		l.titles[titleKey(row)] = true
	}
	if names == nil {
		if err := h.checkCommas(first, shape); err != nil {
			return nil, err
		}
	}
	if l.transposed = names == nil && units == nil && (len(places) > maxColumns || h.whole && len(places) > len(data)); l.transposed {
		l.columns = make([]column, min(len(places), headCells))
		l.readSettings(h.rows[:first], nil)
		return l, nil
	}

	if l.width = max(len(shape), len(names)); l.width > maxColumns {
		return nil, checkChannels(l.width)
	}
	for place := range l.width {
		name := cellAt(names, place)
		// A headed column may be blank at first, unless settings stand in it.
		holdsValues := slices.Contains(places, place) || name != "" && !h.hasText(first, place)
		if !holdsValues || strings.Contains(table.Key(name), "peakdetect") {
			continue
		}
		c, err := describeColumn(place, name, cellAt(units, place), data, h.separator)
		if err != nil {
			return nil, fmt.Errorf("from line %d: %w", l.firstLine, err)
		}
		l.columns = append(l.columns, c)
	}
	l.readSettings(h.rows[:first], data[:min(len(data), 32)])
	for place, name := range names {
		if !slices.Contains(places, place) { // Rigol's Increment, with its value beneath
			l.stated.considerText(name, cellAt(units, place), "")
		}
	}
	l.exponent = steadyExponent(data, l.lastCell)
	return l, nil
}

// checkCommas refuses rows of about twice as many cells as the line of words above them.
func (h *head) checkCommas(first int, shape string) error {
	if first == 0 || h.separator != ',' {
		return nil
	}
	if texts := strings.Count(h.shapes[first-1], "t"); texts == len(h.rows[first-1]) && texts > 2 && len(shape) >= 2*texts-1 {
		return fmt.Errorf("line %d has %d cells under %d headings, as when commas both separate and mark decimals; save it with semicolons or decimal points", h.lines[first], len(shape), texts)
	}
	return nil
}

// hasText reports whether a column has any, from a row on.
func (h *head) hasText(from, place int) bool {
	return slices.ContainsFunc(h.shapes[from:], func(shape string) bool { return place < len(shape) && shape[place] == 't' })
}

// commonestShape favours rows with no text, since a short table may have more settings than samples.
func (h *head) commonestShape() (best string) {
	scores := map[string]int{}
	for _, shape := range h.shapes {
		values := strings.Count(shape, "v")
		if !strings.Contains(shape, "t") {
			values *= 8
		}
		if scores[shape] += values; values > 0 && scores[shape] >= scores[best] {
			best = shape
		}
	}
	// Settings and prose have numbers too, but among words and in no set shape.
	if strings.Contains(best, "t") && 2*scores[best] < len(h.shapes)*strings.Count(best, "v") {
		return ""
	}
	return best
}

// firstData returns the first row of samples.
func (h *head) firstData(shape string, places []int) int {
	first := slices.Index(h.shapes, shape)
	// A setting can have the shape of a narrow table's rows, but not many times running.
	if len(places) == 1 || strings.Contains(shape, "t") {
		for i := first; i < len(h.shapes) && i-first < headRows/2; i++ {
			next := h.shapes[i:min(i+8, len(h.shapes))]
			if (len(next) == 8 || !strings.Contains(shape, "t")) && !slices.ContainsFunc(next, func(s string) bool { return s != shape }) {
				first = i
				break
			}
		}
	}
	for first > 0 && h.leadsInto(first-1, shape, places) {
		first--
	}
	headed := first > 0 && len(h.shapes[first-1]) >= len(shape)
	if !headed && first+1 < len(h.rows) && isNumbering(h.rows[first], places) && !isNumbering(h.rows[first+1], places) {
		first++
	}
	return first
}

// leadsInto reports whether a row above the samples is one of them, though of
// another shape. If it is damaged, it must be refused and not passed over as a title.
func (h *head) leadsInto(row int, shape string, places []int) bool {
	values, fractions, texts := 0, 0, 0
	for _, place := range places {
		switch cell := cellAt(h.rows[row], place); {
		case cell == "":
		case h.shapes[row][place] == 't':
			texts++
		case strings.ContainsAny(cell, ".,eE"):
			fractions++
			fallthrough
		default:
			values++
		}
	}
	start := cellAt(h.rows[row], places[0])
	switch {
	case texts >= values, strings.HasPrefix(shape, "_v") && h.shapes[row][0] == 't': // the settings' names have a column to themselves
		return false
	case !isValue(start): // a setting for each channel starts with a word
		return fractions > 1 && (start == "" || start[0] == '#' && !table.IsComment([]byte(start)) || strings.ContainsFunc(start, unicode.IsDigit))
	case values == 1: // a time with no samples yet, or a title that is a number
		return !strings.Contains(h.shapes[row], "t") && (fractions > 0 || !strings.ContainsAny(cellAt(h.rows[row+1], places[0]), ".,eE"))
	}
	return true
}

// isNumbering reports whether a row only numbers its columns from 0 or 1, as pandas does.
func isNumbering(row []string, places []int) bool {
	from, err := strconv.Atoi(cellAt(row, places[0]))
	if err != nil || from > 1 || from < 0 || len(places) < 3 {
		return false
	}
	return !slices.ContainsFunc(places, func(place int) bool { return cellAt(row, place) != strconv.Itoa(from+place-places[0]) })
}

// isCutShort reports whether a last row, with no line ending, has lost part of itself.
func (l *layout) isCutShort(cells [][]byte) bool {
	return len(cells) <= l.lastCell || l.exponent > 0 && exponentLength(string(cells[l.lastCell])) < l.exponent
}

// steadyExponent returns how long a column's exponent always is, or 0. The last row, which may be cut short, does not count.
func steadyExponent(rows [][]string, place int) int {
	length := exponentLength(cellAt(rows[0], place))
	if slices.ContainsFunc(rows[:len(rows)-1], func(row []string) bool { return exponentLength(cellAt(row, place)) != length }) {
		return 0
	}
	return length
}

func exponentLength(number string) int {
	if i := strings.IndexAny(number, "eE"); i >= 0 {
		return len(number) - i
	}
	return 0
}

// titleKey is what stays the same when a title comes again: its first words.
func titleKey(row []string) string {
	text := strings.Join(row, " ")
	if i := strings.IndexAny(text, ":=0123456789"); i > 0 {
		return text[:i]
	}
	return text
}

func cellAt(row []string, place int) string {
	if place < len(row) {
		return row[place]
	}
	return ""
}
