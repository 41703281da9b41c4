package tui

import (
	"io"
	"strings"
	"testing"

	"panelwatch/engine/panel"
)

func TestCDFPutsEachTenthAtItsError(t *testing.T) {
	chart := NewFigures(io.Discard, Options{ASCII: true}).CDF([]Curve{
		{"even", '*', []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 1e9}},
		{"exact", '+', []float64{0}},
	})
	lines := strings.Split(chart, "\n")
	if strings.ContainsFunc(chart, func(r rune) bool { return r > '~' || r == '\x1b' }) || !strings.Contains(chart, "* even  + exact") {
		t.Errorf("not plain, or no legend:\n%s", chart)
	}
	for row, label := range map[int]string{2: " 8 ", 6: " 4 "} { // 80% and 40%
		if strings.IndexByte(lines[row], '*') != strings.Index(lines[11], label)+1 {
			t.Errorf("row %d is not above%s:\n%s", row, label, chart)
		}
	}
}

func TestPlateFigureShowsTheHeaviestOfCrowdedSpots(t *testing.T) {
	figure := NewFigures(io.Discard, Options{}).Plate(panel.Layout(300, 200, 4), []Spot{
		{At: panel.Point{XMM: 150, YMM: 100}, Text: "1.1", Weight: 1.1},
		{At: panel.Point{XMM: 153, YMM: 100}, Text: "7.7", Weight: 7.7},
		{At: panel.Point{XMM: 150, YMM: 60}, Text: "2.2", Weight: 2.2},
		{At: panel.Point{XMM: 300, YMM: 130}, Text: "3.3", Weight: 3.3},
	})
	for text, want := range map[string]bool{"7.7": true, "2.2": true, "3.3": true, "S4": true, "1.1": false} {
		if strings.Contains(figure, text) != want {
			t.Errorf("%s shown: %t\n%s", text, !want, figure)
		}
	}
}
