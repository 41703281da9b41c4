// Package text lays out an evaluation for a person to read.
package text

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"panelwatch/engine/panel"
	"panelwatch/internal/evaluate"
	"panelwatch/internal/plain"
	"panelwatch/tui"
)

// Page lays out the results on one panel.
type Page struct {
	Panel   *panel.Panel
	Figures tui.Figures
	Network string // the kind that answers as evaluate.Classifier
}

// Result returns the scores, with their charts.
func (p Page) Result(r *evaluate.Result) string {
	var out strings.Builder
	if len(r.Missed) > 0 {
		const mostNamed = 5
		names := strings.Join(r.Missed[:min(len(r.Missed), mostNamed)], ", ")
		if len(r.Missed) > mostNamed {
			names += ", ..."
		}
		fmt.Fprintf(&out, "MISSED %d of %d, which count against every score: %s\n", len(r.Missed), r.Hits, plain.Line(names))
	}
	if r.AtReferences > 0 {
		fmt.Fprintf(&out, "%d of %d are at the references' own places, where errors are smallest.\n", r.AtReferences, r.Hits)
	}
	p.location(&out, r)
	if r.Energy != nil {
		p.energy(&out, r)
	}
	return out.String()
}

// Study returns a study's cases, a row each.
func (p Page) Study(s evaluate.Study, cases []evaluate.Case) string {
	var out strings.Builder
	fmt.Fprintf(&out, "\nSTUDY %s: %s\n", s.Name, s.Title)
	var done []evaluate.Case
	for _, c := range cases {
		if c.Result != nil {
			done = append(done, c)
		}
	}
	switch {
	case len(done) == 0:
	case s.OfEnergy:
		energyStudy(&out, done)
	default:
		locationStudy(&out, done)
	}
	for _, c := range cases {
		if c.Result == nil {
			fmt.Fprintf(&out, "%s: %s\n", c.Name, plain.Line(c.Failure))
		}
	}
	return out.String()
}

// method is how a key of the results is shown.
type method struct {
	key, name string
	symbol    rune // in the chart
}

var known = []method{
	{evaluate.Product, "panelwatch", '●'}, {evaluate.Paper, "BIMA", '+'}, {"bma", "BMA", 'b'},
	{"cos", "COS", 'c'}, {"rbf", "RBF", 'r'}, {"comp", "COMP", 'm'}, {"transformer", "Transformer", 't'},
}

// methodsOf returns the methods that any of the scores has, the usual ones first.
func methodsOf[Score any](scores ...map[string]Score) (methods []method) {
	all := map[string]Score{}
	for _, s := range scores {
		maps.Copy(all, s)
	}
	for _, m := range known {
		if _, ok := all[m.key]; ok {
			methods = append(methods, m)
			delete(all, m.key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		methods = append(methods, method{key, strings.ToUpper(key), rune(key[0])})
	}
	return methods
}

// table writes rows under a heading: the first column to the left, the rest to the right.
func table(out *strings.Builder, rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], len(cell))
		}
	}
	out.WriteString("\n")
	for _, row := range rows {
		line := fmt.Appendf(nil, "%-*s", widths[0], row[0])
		for i, cell := range row[1:] {
			line = fmt.Appendf(line, "  %*s", widths[i+1], cell)
		}
		out.WriteString(strings.TrimRight(string(line), " ") + "\n")
	}
}

// orDash formats a value that may not be known.
func orDash(format string, value *float64, scale float64) string {
	if value == nil {
		return "-"
	}
	return fmt.Sprintf(format, scale**value)
}
