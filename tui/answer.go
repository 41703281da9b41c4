package tui

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/internal/words"
	"panelwatch/tui/grid"
)

// answerRows is the height at which the answer needs to leave nothing out.
const answerRows = 7

// answerLine is one line of the answer. Those of the highest rank go first when room is short.
type answerLine struct {
	rank    int
	label   string
	spans   []span
	levels  []float64 // drawn as a sparkline
	gauge   bool
	wrapped bool // it continues the line above
}

// drawAnswer says where the selected impact was, how sure that is, and how hard it was.
func drawAnswer(a grid.Area, v *view) {
	hit := v.hit
	if hit == nil {
		text := "No impact is selected."
		if v.ImpactCount == 0 {
			text = "No impacts yet."
		}
		if mm := v.Calibration.ExpectedErrorMM; mm > 0 {
			text += fmt.Sprintf("\nCalibrated at %s, to about %s mm.", words.Counted(len(v.Calibration.Places), "place"), words.Figure(mm))
		}
		placeholder(pane(a, "Impact", ""), text)
		return
	}
	title, class := fmt.Sprint("Impact ", hit.ID), classLook(hit.Class)
	inside := pane(a, title, "")
	top := a.Sub(len(title)+3, 0, a.W-len(title)-4, 1)
	if blind, _ := v.blindness(); blind != "" && hit.Class == impact.Safe {
		top.Text(0, 0, " from before "+blind+" ", inkFaint)
	} else if end := top.Text(0, 0, " "+class.String()+" ", class.ink); end+grid.Width(v.hitTime(hit))+3 <= top.W {
		top.TextRight(0, " "+v.hitTime(hit)+" ", inkFaint)
	}

	const labelWidth = 8
	y := 0
	for _, line := range fitted(answerLines(v, hit, inside.W-labelWidth), inside.H) {
		label, value := inside.Sub(0, y, inside.W, line.rows()).SplitX(labelWidth)
		label.Text(0, 0, line.label, inkFaint)
		x := 0
		for i, s := range line.spans { // the first is essential, the rest are asides
			if i == 0 || x+grid.Width(s.text) <= value.W {
				x = drawSpans(value, x, 0, s)
			}
		}
		drawSparkline(value.Sub(0, 0, len(line.levels), 1), line.levels, inkText)
		if line.gauge {
			drawGauge(value, hit, v.Calibration.Limits)
		}
		y += line.rows()
	}
}

func (l answerLine) rows() int {
	if l.gauge {
		return 2
	}
	return 1
}

// fitted leaves out the least important lines until the rest fit.
func fitted(lines []answerLine, height int) []answerLine {
	for {
		least, rows := 0, 0
		for i, line := range lines {
			if rows += line.rows(); line.rank >= lines[least].rank {
				least = i
			}
		}
		if rows <= height {
			return lines
		}
		if lines[least].wrapped { // the line above then overflows, and ends in an ellipsis
			lines[least-1].spans[0].text += " " + lines[least].spans[0].text
		}
		lines = slices.Delete(lines, least, least+1)
	}
}

func answerLines(v *view, hit *impact.Impact, width int) []answerLine {
	var lines []answerLine
	add := func(rank int, label string, spans ...span) {
		lines = append(lines, answerLine{rank: rank, label: label, spans: spans})
	}
	wrap := func(rank int, label, text string, ink grid.Ink) {
		for i, line := range grid.Wrap(text, width) {
			lines = append(lines, answerLine{rank: rank + 2*min(i, 1), label: label, spans: []span{{line, ink}}, wrapped: i > 0})
			label = ""
		}
	}
	add(9, "")
	add(0, "Where", span{words.Place(hit.Position), inkStrong}, span{"  " + hit.Method, inkFaint})
	if hit.BIMA != nil {
		add(2, "BIMA", span{words.Place(&hit.BIMA.Estimate), inkBIMA})
	}
	add(8, "")
	switch e := hit.Energy; {
	case e == nil && hit.Has(impact.EnergyUncalibrated):
		add(0, "Energy", span{"not known: no energy labels", inkText})
	case e == nil:
		add(0, "Energy", span{"not known", inkText})
	default:
		interval := fmt.Sprintf(" (%s to %s)", words.Figure(e.LowJ), words.Figure(e.HighJ))
		if e.AtLeast {
			interval = ""
		}
		add(0, "Energy", span{words.Joules(e), inkStrong}, span{interval, inkText}, span{"  normal part", inkFaint})
		if contact := contactText(e); contact != "" {
			add(3, "Contact", span{contact, inkText})
		}
		if len(e.ForceShape) > 0 && !e.AtLeast {
			lines = append(lines, answerLine{rank: 7, label: "Force", levels: e.ForceShape})
		}
		if limits := v.Calibration.Limits; limits.WarningJ > 0 || limits.DangerJ > 0 {
			lines = append(lines, answerLine{rank: 6, label: "Limits", gauge: true})
		}
	}
	add(9, "")
	wrap(1, "Note", strings.Join(words.Cautions(hit, impact.NotLocated), ", "), inkUnknown)
	if !slices.Contains(hit.Flags, impact.Flag(hit.Reason)) {
		wrap(4, "Why", hit.Reason, inkText)
	}
	if hit.File != "" && hit.File != v.Format.Origin && hit.At.IsZero() && v.hitTime(hit) != shortOrigin(hit.File) {
		add(5, "File", span{shortOrigin(hit.File), inkFaint})
	}
	return lines
}

func contactText(e *impact.Energy) string {
	var contact, force string
	if e.ContactMS != nil {
		contact = words.Figure(*e.ContactMS) + " ms"
	}
	if e.PeakForceN != nil {
		force = "peak force " + words.Quantity(*e.PeakForceN, "N")
		if e.AtLeast {
			force = "force at least " + words.Quantity(*e.PeakForceN, "N")
		}
	}
	return joined(", ", contact, force)
}

// drawGauge sets the energy and its interval against the class limits, on a logarithmic scale.
func drawGauge(a grid.Area, hit *impact.Impact, limits panel.Limits) {
	const margin = 4 // the scale runs this many times past each limit
	low, high := limits.WarningJ, max(limits.WarningJ, limits.DangerJ)
	if low == 0 {
		low = high
	}
	column := func(j float64) int {
		return int(math.Round(unit(math.Log(j*margin/low)/math.Log(high/low*margin*margin)) * float64(a.W-1)))
	}
	e, ink := hit.Energy, classLook(hit.Class).ink
	from, to := column(e.LowJ), column(e.HighJ)
	if e.AtLeast {
		to = a.W - 1
	}
	a.Row(0).Fill('─', inkBorder)
	a.Sub(from, 0, to-from+1, 1).Fill('━', ink)
	if limits.WarningJ > 0 {
		a.Set(column(low), 0, '┼', inkText)
		a.Sub(0, 1, column(low)+1, 1).TextRight(0, fmt.Sprintf("warning %.3g", low), inkFaint)
	}
	if limits.DangerJ > 0 {
		a.Set(column(high), 0, '┼', inkText)
		a.Text(max(column(high), column(low)+2), 1, fmt.Sprintf("danger %.3g", high), inkFaint)
	}
	a.Set(column(e.NormalJ), 0, '●', ink)
}
