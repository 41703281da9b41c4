package table

import (
	"bytes"
	"math"
	"strconv"
)

// Number reads a finite decimal number whose mark is a point or a comma.
func Number(cell []byte) (float64, bool) {
	i, negative := 0, false
	switch {
	case len(cell) == 0:
		return 0, false
	case cell[0] == '-' || cell[0] == '+':
		i, negative = 1, cell[0] == '-'
	case cell[0] == "−"[0] && bytes.HasPrefix(cell, []byte("−")):
		i, negative = len("−"), true
	}
	start := i
	var mantissa uint64
	for ; i < len(cell) && cell[i]-'0' <= 9; i++ {
		mantissa = mantissa*10 + uint64(cell[i]-'0')
	}
	digits, exponent := i-start, 0
	if i+1 < len(cell) && cell[i] == ',' || i < len(cell) && cell[i] == '.' {
		for i++; i < len(cell) && cell[i]-'0' <= 9; i++ {
			mantissa = mantissa*10 + uint64(cell[i]-'0')
			exponent--
		}
		digits -= exponent
	}
	if digits == 0 {
		return 0, false
	}
	if i < len(cell) {
		power, err := strconv.Atoi(string(cell[i+1:]))
		if cell[i]|0x20 != 'e' || err != nil || power < -999 || power > 999 {
			return 0, false
		}
		exponent += power
	}

	var value float64
	switch {
	case digits > 19 || exponent < -44 || exponent > 22:
		var err error
		if value, err = strconv.ParseFloat(string(bytes.Replace(cell[start:], []byte{','}, []byte{'.'}, 1)), 64); err != nil {
			return 0, false
		}
	// These are exact up to 15 digits, and within a rounding or two beyond.
	case exponent < 0:
		value = float64(mantissa) / math.Pow10(-exponent)
	default:
		value = float64(mantissa) * math.Pow10(exponent)
	}
	if negative {
		value = -value
	}
	return value, true
}
