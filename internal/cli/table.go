package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"panelwatch/engine/impact"
	"panelwatch/internal/plain"
	"panelwatch/internal/words"
)

// impactTable returns a function that prints a row an impact, under a heading.
// The columns have fixed widths, so that a live source's rows appear as they come.
func impactTable(w io.Writer, withFile bool) func(*impact.Impact) error {
	headed := false
	return func(hit *impact.Impact) error {
		const layout = "%5s  %10s  %7s  %7s  %6s  %-7s  %9s  "
		heading := fmt.Sprintf(layout, "#", "time_s", "x_mm", "y_mm", "90%_mm", "class", "normal_J")
		x, y, within, joules := "-", "-", "-", "-"
		if at := hit.Position; at != nil {
			major, _, _ := at.Ellipse90()
			x, y, within = fmt.Sprintf("%.1f", at.XMM), fmt.Sprintf("%.1f", at.YMM), fmt.Sprintf("%.1f", major)
		}
		if hit.Energy != nil {
			if joules = fmt.Sprintf("%.3g", hit.Energy.NormalJ); hit.Energy.AtLeast {
				joules = ">=" + joules
			}
		}
		row := fmt.Sprintf(layout, fmt.Sprint(hit.ID), fmt.Sprintf("%.5f", hit.TimeS), x, y, within, hit.Class, joules)
		if !hit.At.IsZero() {
			heading, row = fmt.Sprintf("%s%-20s  ", heading, "at"), row+hit.At.Format(time.RFC3339)+"  "
		}
		if withFile {
			file := plain.Line(hit.File)
			heading, row = fmt.Sprintf("%s%-*s  ", heading, len(file), "file"), row+file+"  "
		}
		row = strings.TrimRight(row+plain.Line(remarks(hit)), " ") + "\n"
		if !headed {
			row, headed = heading+"notes\n"+row, true
		}
		_, err := io.WriteString(w, row)
		return err
	}
}

// remarks lists an impact's flags, naming the sensors that were left out.
func remarks(hit *impact.Impact) string {
	cautions := words.Cautions(hit)
	if hit.Reason != "" && !slices.Contains(cautions, hit.Reason) {
		cautions = append(cautions, hit.Reason)
	}
	return strings.Join(cautions, ", ")
}
