package text

import (
	"fmt"
	"strconv"
	"strings"

	"panelwatch/internal/evaluate"
	"panelwatch/internal/plain"
	"panelwatch/tui"
)

func coverage(s *evaluate.LocationScore) string { return orDash("%.0f%%", s.Coverage90, 100) }

func (p Page) location(out *strings.Builder, r *evaluate.Result) {
	rows := [][]string{{"LOCATION", "mean mm", "90% PoD mm", "worst mm", "in 90% ellipse", "not located"}}
	var curves []tui.Curve
	unlocated := false
	for _, m := range methodsOf(r.Location) {
		s := r.Location[m.key]
		rows = append(rows, []string{
			m.name, fmt.Sprintf("%.2f", s.MeanMM), fmt.Sprintf("%.1f", s.P90MM), fmt.Sprintf("%.1f", s.MaxMM), coverage(s), strconv.Itoa(s.Unlocated),
		})
		curves, unlocated = append(curves, tui.Curve{Name: m.name, Symbol: m.symbol, ErrorsMM: s.ErrorsMM}), unlocated || s.Unlocated > 0
	}
	table(out, rows)
	if unlocated {
		out.WriteString("A hit that is not located counts as off by the panel's diagonal.\n")
	}
	out.WriteString("\nShare of hits within each error\n" + p.Figures.CDF(curves))

	var spots []tui.Spot
	for _, place := range r.Places {
		text := fmt.Sprintf("%.1f", place.MeanMM)
		if len(text) > 3 {
			text = fmt.Sprintf("%.0f", place.MeanMM)
		}
		spots = append(spots, tui.Spot{At: place.Point, Text: text, Weight: place.MeanMM, Stressed: place.MeanMM > r.Location[evaluate.Product].P90MM})
	}
	out.WriteString("\nMean error of panelwatch at each place, in mm\n" + p.Figures.Plate(p.Panel, spots))
}

func locationStudy(out *strings.Builder, cases []evaluate.Case) {
	var scores []map[string]*evaluate.LocationScore
	for _, c := range cases {
		scores = append(scores, c.Location)
	}
	methods := methodsOf(scores...)
	for _, measure := range []struct {
		title string
		of    func(*evaluate.LocationScore) string
	}{
		{"mean mm", func(s *evaluate.LocationScore) string { return fmt.Sprintf("%.1f", s.MeanMM) }},
		{"90% PoD mm", func(s *evaluate.LocationScore) string { return fmt.Sprintf("%.1f", s.P90MM) }},
		{"in 90% ellipse", coverage},
	} {
		rows := [][]string{{fmt.Sprintf("%-14s", measure.title)}}
		for _, m := range methods {
			rows[0] = append(rows[0], fmt.Sprintf("%5s", m.name))
		}
		for _, c := range cases {
			row := []string{c.Name}
			for _, m := range methods {
				cell := "-"
				if s := c.Location[m.key]; s != nil {
					cell = measure.of(s)
				}
				row = append(row, cell)
			}
			rows = append(rows, row)
		}
		table(out, rows)
	}
	for _, c := range cases {
		if c.Sensors != cases[0].Sensors {
			fmt.Fprintf(out, "%s: %s\n", c.Name, plain.Line(c.Sensors))
		}
	}
}
