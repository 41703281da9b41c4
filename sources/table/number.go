package table

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// IsMissing reports whether a cell is empty, or says that its value is not known.
func IsMissing(cell string) bool {
	return slices.Contains([]string{"", "-", "--", "---", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"}, strings.ToLower(cell))
}

var spreadsheetError = regexp.MustCompile(`^#([A-Z/0]+[!?]|N/A)$`)

// IsComment reports whether a row's first cell starts a comment, and is not a spreadsheet's error such as #DIV/0!.
func IsComment(cell []byte) bool {
	return len(cell) > 0 && cell[0] == '#' && !spreadsheetError.Match(cell)
}

// Number reads a finite decimal number whose mark is a point or a comma.
func Number(cell []byte) (float64, bool) {
	value, _, ok := MarkedNumber(cell)
	return value, ok
}

var powersOfTen = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
	1e17, 1e18, 1e19, 1e20, 1e21, 1e22, 1e23, 1e24, 1e25, 1e26, 1e27, 1e28, 1e29, 1e30, 1e31,
}

var signs = [2]float64{1, -1}

// MarkedNumber is Number, and also returns the decimal mark, or 0 if there is none.
func MarkedNumber(cell []byte) (value float64, mark byte, ok bool) {
	if len(cell) == 0 {
		return 0, 0, false
	}
	// The sign of a noisy signal cannot be predicted, so it is taken without a branch.
	negative := 0
	if cell[0] == '-' {
		negative = 1
	}
	i := negative
	if cell[0] == '+' {
		i = 1
	} else if cell[0] == "−"[0] && bytes.HasPrefix(cell, []byte("−")) {
		i, negative = len("−"), 1
	}
	start := i
	var mantissa uint64
	for ; i < len(cell) && cell[i]-'0' <= 9; i++ {
		mantissa = mantissa*10 + uint64(cell[i]-'0')
	}
	digits, exponent := i-start, 0
	if i < len(cell) && (cell[i] == '.' || cell[i] == ',' && i+1 < len(cell)) {
		mark, exponent = cell[i], i+1
		for i++; i < len(cell) && cell[i]-'0' <= 9; i++ {
			mantissa = mantissa*10 + uint64(cell[i]-'0')
		}
		exponent -= i
		digits -= exponent
	}
	if digits == 0 {
		return 0, 0, false
	}
	if i < len(cell) {
		power, ok := powerOfTen(cell[i:])
		if !ok {
			return 0, 0, false
		}
		exponent += power
	}

	switch {
	case digits > 19 || exponent <= -len(powersOfTen) || exponent >= len(powersOfTen):
		var err error
		if value, err = strconv.ParseFloat(strings.Replace(string(cell[start:]), ",", ".", 1), 64); err != nil {
			return 0, 0, false
		}
	// These are exact up to 15 digits, and within a rounding or two beyond.
	case exponent < 0:
		value = float64(mantissa) / powersOfTen[-exponent]
	default:
		value = float64(mantissa) * powersOfTen[exponent]
	}
	return value * signs[negative], mark, true
}

// powerOfTen reads an exponent such as e-03.
func powerOfTen(text []byte) (power int, ok bool) {
	if len(text) < 2 || len(text) > 6 || text[0]|0x20 != 'e' {
		return 0, false
	}
	digits := text[1:]
	if text[1] == '-' || text[1] == '+' {
		digits = text[2:]
	}
	for _, digit := range digits {
		if digit-'0' > 9 {
			return 0, false
		}
		power = power*10 + int(digit-'0')
	}
	if text[1] == '-' {
		power = -power
	}
	return power, len(digits) > 0
}
