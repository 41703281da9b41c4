package files

import (
	"bytes"
	"math"
	"regexp"
	"strings"

	"panelwatch/sources/table"
)

// overRangeMarks are what instruments write, in lower case and without a sign, for a sample beyond their range.
var overRangeMarks = map[string]bool{
	"∞": true, "inf": true, "infinity": true, "1.#inf": true, "#inf": true, "unendlich": true, "infini": true, "infinito": true, "oneindig": true,
	"ol": true, "over": true, "ovr": true, "ovld": true, "overload": true, "overflow": true, "overrange": true, "over range": true,
}

// markValue reads a cell that stands for a sample which is over range or missing.
func markValue(cell []byte) (float64, bool) {
	if len(cell) > 12 {
		return 0, false
	}
	text := strings.ToLower(string(cell))
	switch word := strings.TrimLeft(text, "+-−"); {
	case overRangeMarks[word] && (word == text || text[0] == '+'):
		return math.Inf(1), true
	case overRangeMarks[word]:
		return math.Inf(-1), true
	case table.IsMissing(text), word == "nan", word == "1.#qnan", word == "1.#ind":
		return math.NaN(), true
	}
	return 0, false
}

func cellValue(cell []byte) (float64, bool) {
	if value, ok := table.Number(cell); ok {
		return value, true
	}
	return markValue(cell)
}

func isNumber(cell []byte) bool {
	_, ok := table.Number(cell)
	return ok
}

// isValue reports whether a cell may stand in a column of numbers, and is not empty.
func isValue(cell string) bool {
	if cell == "" || isNumber([]byte(cell)) {
		return cell != ""
	}
	_, isSample := markValue([]byte(cell))
	_, isTime := timeOfDay([]byte(cell))
	_, unit := valueWithUnit([]byte(cell))
	return isSample || isTime || unit != ""
}

// valueWithUnit reads a cell such as 1.5mV in volts, or 20 us in seconds. The unit is empty if it is neither.
func valueWithUnit(cell []byte) (value float64, unit string) {
	end := bytes.LastIndexAny(cell, "0123456789") + 1
	value, ok := table.Number(cell[:end])
	if !ok || end == len(cell) {
		return 0, ""
	}
	if volts := voltsIn(string(cell[end:])); volts > 0 {
		return value * volts, "V"
	} else if seconds := secondsIn(string(cell[end:])); seconds > 0 {
		return value * seconds, "s"
	}
	return 0, ""
}

// timeOfDay returns the seconds since midnight of hh:mm:ss.f, with or without a date before it and a zone after.
func timeOfDay(cell []byte) (float64, bool) {
	colon := bytes.IndexByte(cell, ':')
	if colon < 1 || len(cell) < colon+6 || cell[colon+3] != ':' || cell[0]-'0' > 9 {
		return 0, false
	}
	from, to := colon-1, colon+4
	if from > 0 && cell[from-1]-'0' <= 9 {
		from--
	}
	for to < len(cell) && (cell[to]-'0' <= 9 || cell[to] == '.' || cell[to] == ',') {
		to++
	}
	hours, hasHours := table.Number(cell[from:colon])
	minutes, hasMinutes := table.Number(cell[colon+1 : colon+3])
	seconds, hasSeconds := table.Number(cell[colon+4 : to])
	if half := bytes.TrimSpace(cell[to:]); len(half) == 2 && half[1]|0x20 == 'm' {
		if hours = math.Mod(hours, 12); half[0]|0x20 == 'p' {
			hours += 12
		}
	}
	return hours*3600 + minutes*60 + seconds, hasHours && hasMinutes && hasSeconds
}

var (
	// quantity is a setting's value, such as "1e+08Hz" or "CH1:2.5 MSa/s".
	quantity = regexp.MustCompile(`^(?:\w+:)?\s*([-+]?[\d.,]+(?:[eE][-+]?\d+)?)\s*([^\d\s]*)$`)
	// assignment is a setting in one cell, such as "#Sample rate: 1e+08Hz".
	assignment = regexp.MustCompile(`^([^:=]+)[:=]\s*(.+)$`)
	// accountants is a negative number as in (1.5) or 1.5-, which is refused and not taken for text.
	accountants = regexp.MustCompile(`^(\([\d.,]+\)|[\d.,]+-)$`)
	// thousands is a number whose marks may group its digits.
	thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)

	verticalUnitName   = regexp.MustCompile(`^(|vertical|y)(unit|units|unitlabel)$`)
	horizontalUnitName = regexp.MustCompile(`^(horizontal|x|time)(unit|units|unitlabel)$`)
)

// considerText takes a setting whose value is text, with any unit in it or in the next cell.
func (s *statedRate) considerText(name, text, next string) {
	match := quantity.FindStringSubmatch(text)
	if match == nil || thousands.MatchString(match[1]) && strings.Contains(match[1], ",") {
		return
	}
	if match[2] == "" && (secondsIn(next) > 0 || hertzIn(next) > 0) {
		match[2] = next
	}
	if value, ok := table.Number([]byte(match[1])); ok {
		s.consider(name, value, match[2])
	}
}
