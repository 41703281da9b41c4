package files

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"panelwatch/sources/table"
)

// headings returns the rows of names and of units above the data; either may be nil.
func (h *head) headings(first int, places []int) (names, units []string) {
	last := places[len(places)-1]
	for i := first - 1; i >= max(0, first-3) && names == nil; i-- {
		row := h.asHeadings(h.rows[i], last+1)
		filled, unitLike, fractions := 0, 0, 0
		for _, place := range places {
			if cell := cellAt(row, place); cell != "" {
				filled++
				_, isTime := timeOfDay([]byte(cell))
				if isUnit(cell) || cell == "-" {
					unitLike++
				} else if _, err := strconv.Atoi(cell); isTime || err != nil && isNumber([]byte(cell)) {
					fractions++
				}
			}
		}
		// Among units that are not known, such as g, those of time or voltage tell the row from names.
		start := cellAt(row, places[0])
		underNames := i > 0 && len(h.rows[i-1]) > last && !strings.Contains(h.shapes[i-1], "v") && timeHeading(h.rows[i-1][places[0]]) && (isUnit(start) || !timeHeading(start))
		mostlyUnits := unitLike > 1 && 2*unitLike >= filled || underNames
		switch {
		case fractions > 0:
			return nil, units
		case units == nil && filled > 0 && (unitLike == filled || mostlyUnits):
			units = row
		case cellAt(row, last) != "" || filled > 1 && 3*filled > 2*len(places):
			names = row
		}
	}
	return names, units
}

// asHeadings takes off a comment mark and, where spaces separate, keeps "Time (s)" in one piece.
func (h *head) asHeadings(row []string, width int) (cells []string) {
	for i, cell := range row {
		if i == 0 {
			cell = strings.TrimLeft(cell, "#% ")
		}
		switch {
		case h.separator != ' ':
		case cell == "":
			continue
		case len(row) > width && len(cells) > 0 && (strings.ContainsAny(cell[:1], "([") || len(cell) <= 2 && len(cells[len(cells)-1]) > 1 && cell[0]-'0' <= 9):
			cells[len(cells)-1] += " " + cell
			continue
		}
		cells = append(cells, cell)
	}
	if h.separator == ' ' && len(cells) != width {
		return nil
	}
	return cells
}

// timeHeading reports whether a heading names a time column.
func timeHeading(cell string) bool {
	name, _ := SplitUnit(cell)
	key := table.Key(name)
	return timeName.MatchString(key) || shortName.MatchString(key)
}

func isUnit(cell string) bool {
	name, unit := SplitUnit(cell)
	key := table.Key(cell)
	return voltsIn(cell) > 0 || secondsIn(cell) > 0 && key != "h" || key == "sequence" || key == "value" ||
		unit != "" && (name == "" || strings.ContainsAny(cell[:1], "(["))
}

func describeColumn(place int, heading, unit string, data [][]string, separator byte) (column, error) {
	c := column{cell: place}
	c.Name, c.Unit = SplitUnit(heading)
	if key := table.Key(unit); key != "value" && key != "" && (voltsIn(c.Unit)+secondsIn(c.Unit) == 0 || isUnit(unit)) {
		c.Unit = cmp.Or(strings.Trim(unit, "()[]"), c.Unit)
	}
	var grouped string
	previous, integers, first, falls := -LargestValue, false, LargestValue, false
	for _, row := range data {
		cell := cellAt(row, place)
		value, mark, ok := table.MarkedNumber([]byte(cell))
		switch {
		case !ok:
			if _, unit := valueWithUnit([]byte(cell)); unit != "" {
				c.Unit, c.inCells = unit, true
			}
			if seconds, isTime := timeOfDay([]byte(cell)); isTime && previous == -LargestValue && !c.clock {
				c.clock, c.Name, c.Unit, c.last = true, "time", "s", seconds
			}
			continue
		case mark == 0:
			integers = integers || value != 0
		case thousands.MatchString(cell):
			grouped = cell
		case !c.comma && !c.point:
			c.comma, c.point = mark == ',', mark == '.'
		}
		falls, previous, first = falls || value < previous, value, min(first, value)
	}
	if integers && !c.comma && !c.point && strings.Contains(grouped, ",") && separator == ',' {
		return c, fmt.Errorf("%q in column %d may be thousands or decimals; save it with no thousands mark", grouped, place+1)
	}
	c.rises = !falls && previous > first
	c.precise = c.rises || c.clock || place < 2 || timeName.MatchString(table.Key(c.Name))
	return c, nil
}

// readSettings looks for a rate and units among the titles, and in cells beside the first samples.
func (l *layout) readSettings(titles, data [][]string) {
	for r, row := range slices.Concat(titles, data) {
		for place, cell := range row {
			if cell == "" || isValue(cell) || place > maxColumns {
				continue
			}
			name, value := cell, cellAt(row, place+1)
			if match := assignment.FindStringSubmatch(cell); match != nil {
				name, value = match[1], match[2]
			}
			l.stated.considerText(name, value, cellAt(row, place+2))
			if key := table.Key(name); key == "source" || horizontalUnitName.MatchString(key) || verticalUnitName.MatchString(key) {
				if r >= len(titles) {
					l.describeFrom(place, key, value, nil)
				} else {
					l.describeFrom(place, key, value, row)
				}
			}
		}
	}
}

// describeFrom gives a unit or name to the columns from a setting's place on. In a
// title each may have a cell of its own; title is nil for a setting beside the samples.
func (l *layout) describeFrom(place int, key, value string, title []string) {
	for i := range l.columns {
		c, own := &l.columns[i], value
		if c.cell > place {
			own = cmp.Or(cellAt(title, c.cell), value)
		}
		own = own[strings.IndexByte(own, ':')+1:]
		leads := i == 0 && len(l.columns) > 1 || i > 0 && l.columns[i-1].cell < c.cell-1
		isTime := timeName.MatchString(table.Key(c.Name)) || secondsIn(c.Unit) > 0 || c.Name == "" && c.rises && leads
		switch {
		case horizontalUnitName.MatchString(key) && isTime && c.Unit == "" && secondsIn(value) > 0:
			c.Unit = value
		case isTime || c.cell < place:
		case verticalUnitName.MatchString(key) && c.Unit == "" && !indexName.MatchString(table.Key(c.Name)) && !c.rises:
			c.Unit = own
		case key == "source" && (title == nil || c.Name == "" && len(l.columns) <= 2):
			c.Name = own
		}
	}
}
