package tui

import (
	"fmt"
	"strconv"
	"strings"

	"panelwatch/engine/impact"
	"panelwatch/internal/words"
	"panelwatch/tui/grid"
)

// impactList has the newest impact on top.
var impactList = list{
	latest: true,
	length: func(v *view) int { return len(v.Impacts) },
	row: func(v *view, index int) (int64, *impact.Impact) {
		hit := v.Impacts[len(v.Impacts)-1-index]
		return hit.ID, hit
	},
}

func drawImpacts(a grid.Area, v *view) {
	note := fmt.Sprint(v.ImpactCount, " in all")
	if !v.following() {
		note = "held; esc for the latest"
	}
	drawImpactRows(pane(a, "Impacts", note), v)
}

// drawImpactRows lists the impacts of the screen's list.
func drawImpactRows(a grid.Area, v *view) {
	drawTable(a, v, 2, func(index int) []span {
		_, hit := v.screen.list.row(v, index)
		class, energy, where := classLook(hit.Class), "", "not located"
		if e := hit.Energy; e != nil {
			if energy = words.Figure(e.NormalJ) + " J"; e.AtLeast {
				energy = "≥" + energy
			}
		}
		if p := hit.Position; p != nil {
			where = fmt.Sprintf("%3.0f,%4.0f", p.XMM, p.YMM)
		}
		when := v.hitTime(hit)
		if a.W < 36 || a.W < 48 && v.Calibration.Energy {
			when = ""
		}
		return []span{
			{strconv.FormatInt(hit.ID, 10), inkFaint}, {when, inkFaint}, {class.String(), class.ink},
			{energy, inkText}, {where, inkText}, {strings.Join(words.Cautions(hit, impact.NotLocated, impact.Uncalibrated, impact.EnergyUncalibrated), ", "), inkFaint},
		}
	})
}

// drawTable draws the rows of the screen's list that are around the cursor, in
// columns, the first few of which are numbers and line up on the right.
func drawTable(a grid.Area, v *view, numbers int, cells func(index int) []span) {
	count := v.screen.list.length(v)
	first := firstVisible(v.cursor.index, count, a.H)
	var rows [][]span
	var widths []int
	for index := first; index < min(first+a.H, count); index++ {
		row := cells(index)
		rows = append(rows, row)
		widths = append(widths, make([]int, len(row)-len(widths))...)
		for i, cell := range row {
			widths[i] = max(widths[i], grid.Width(cell.text))
		}
	}
	for y, row := range rows {
		if first+y == v.cursor.index {
			a.Set(0, y, '▸', inkKey)
		}
		x := 2
		for i, cell := range row {
			if first+y == v.cursor.index && (cell.ink == inkText || cell.ink == inkFaint) {
				cell.ink = inkStrong
			}
			if widths[i] > 0 && x+min(widths[i], 5) <= a.W {
				indent := 0
				if i < numbers {
					indent = widths[i] - grid.Width(cell.text)
				}
				drawSpans(a, x+indent, y, cell)
				x += widths[i] + 2
			}
		}
	}
}
