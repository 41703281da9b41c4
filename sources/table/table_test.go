package table_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"panelwatch/sources/table"
)

func TestScanner(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\r\n\r\n1, 2 ,\r3,4": `1["a" "b"] 3["1" "2"] 4["3" "4"]`,
		"0,5;1,5\n":              `1["0,5" "1,5"]`,
		"0,5\t1,5\n":             `1["0,5" "1,5"]`,
		" 0,5  1,5 2,5\n":        `1["0,5" "1,5" "2,5"]`,
		"run 1 of 2\n1\t\t2\n":   `1["run 1 of 2"] 2["1" "" "2"]`,
		"\"a,\"\"b\"\"\",\"c\nd\",1\n2,5\" disc\n": `1["a,\"b\"" "c\nd" "1"] 3["2" "5\" disc"]`,
		"\xff\xfe1\x00;\x002\x00":                  `1["1" "2"]`,
	} {
		var rows []string
		for s := table.NewScanner(iotest.OneByteReader(strings.NewReader(text))); s.Next(); {
			rows = append(rows, fmt.Sprintf("%d%q", s.Line, s.Strings()))
		}
		if got := strings.Join(rows, " "); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

// FuzzNumber holds Number to strconv, but for the spellings that only one of them takes.
func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"", "-", "1", "-0.5", "+.5e-3", "1,5", "−2", "1e", "1e+", "1.2.3", "1E400", "1e-400", "0x10", "inf", "12345678901234567890123", "-402.01005E-06"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := table.Number([]byte(text))
		want, err := strconv.ParseFloat(strings.NewReplacer(",", ".", "−", "-").Replace(text), 64)
		if ok && (err != nil || math.IsInf(got, 0) || math.Abs(got-want) > 1e-15*math.Abs(want)) {
			t.Errorf("%q: got %g, want %g, %v", text, got, want, err)
		}
		if !ok && err == nil && strings.Trim(text, "0123456789.+-") == "" {
			t.Errorf("%q is refused", text)
		}
	})
}
