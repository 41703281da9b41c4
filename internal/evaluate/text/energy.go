package text

import (
	"fmt"
	"strconv"
	"strings"

	"panelwatch/engine/impact"
	"panelwatch/internal/evaluate"
	"panelwatch/tui"
)

func (p Page) energy(out *strings.Builder, r *evaluate.Result) {
	product := r.Energy[evaluate.Product]
	if product.F1 != nil {
		p.classes(out, r)
	}
	if j := product.Joules; j != nil {
		fmt.Fprintf(out, "\nJOULES of the blow's normal component, over %d hits\n", j.Hits)
		fmt.Fprintf(out, "The median error is %.1f%% (%.2g J), and nine in ten are within %.1f%%.\n", 100*j.Median, j.MedianJ, 100*j.P90)
		fmt.Fprintf(out, "The stated interval holds the truth for %.0f%% of them.\n", 100*j.InInterval)
	} else if product.F1 == nil {
		out.WriteString("\nEnergy is not scored: the model has no energy calibration.\n")
	}
}

func (p Page) classes(out *strings.Builder, r *evaluate.Result) {
	methods := methodsOf(r.Energy)
	rows := [][]string{{"CLASS", "macro F1", "downgraded", "with no alert"}}
	for i, m := range methods {
		if m.key == evaluate.Classifier {
			methods[i].name = p.Network + " alone"
		}
		s := r.Energy[m.key]
		rows = append(rows, []string{methods[i].name, orDash("%.3f", s.F1, 1), strconv.Itoa(s.Downgraded), strconv.Itoa(s.WronglySafe)})
	}
	table(out, rows)
	for _, m := range methods {
		confusion(out, m.name, r.Energy[m.key])
	}
	out.WriteString("Rows are the truth. Downgrades are in [brackets]; unknown alerts as \"inspect\".\n")
	for _, m := range methods {
		var spots []tui.Spot
		wrong := 0
		for _, place := range r.Places {
			spot := tui.Spot{At: place.Point}
			if count := place.Misclassified[m.key]; count > 0 {
				spot.Text, spot.Weight, spot.Stressed = strconv.Itoa(count), float64(count), true
				wrong += count
			}
			spots = append(spots, spot)
		}
		if wrong > 0 {
			fmt.Fprintf(out, "\nHits misclassified by %s at each place, %d in all\n%s", m.name, wrong, p.Figures.Plate(p.Panel, spots))
		}
	}
}

func confusion(out *strings.Builder, name string, s *evaluate.EnergyScore) {
	rows := [][]string{{fmt.Sprintf("%-17s", name)}}
	for _, answer := range evaluate.Answers {
		rows[0] = append(rows[0], fmt.Sprintf("%7s ", answer))
	}
	for i, truth := range impact.Graded {
		row := []string{string(truth)}
		for j, count := range s.Confusion[i] {
			format := "%d "
			if count > 0 && evaluate.IsDowngrade(truth, evaluate.Answers[j]) {
				format = "[%d]"
			}
			row = append(row, fmt.Sprintf(format, count))
		}
		rows = append(rows, row)
	}
	table(out, rows)
}

func energyStudy(out *strings.Builder, cases []evaluate.Case) {
	methods := methodsOf(cases[0].Energy)
	rows := [][]string{{"F1 [downgraded]", "train", "test"}}
	for _, m := range methods {
		rows[0] = append(rows[0], m.name)
	}
	for _, c := range cases {
		row := []string{c.Name, strconv.Itoa(c.References), strconv.Itoa(c.Hits)}
		for _, m := range methods {
			cell := "-"
			if s := c.Energy[m.key]; s != nil {
				cell = fmt.Sprintf("%s %5s", orDash("%.3f", s.F1, 1), fmt.Sprintf("[%d]", s.Downgraded))
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	table(out, rows)
}
