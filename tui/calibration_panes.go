package tui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"panelwatch/engine/guide"
	"panelwatch/engine/health"
	"panelwatch/internal/words"
	"panelwatch/tui/grid"
)

func drawCalibration(whole grid.Area, c *calibrator) {
	banner, body := whole.SplitY(bannerRows(whole))
	body, footer := body.SplitY(body.H - 1)
	drawInstruction(banner, c)
	drawCalibrationKeys(footer, c)

	tight := isTight(body)
	left, right := beside(body, max(body.W-max(34, body.W/3), 0), tight)
	plate, live := stack(left, left.H-2-liveRows(whole.Sub(0, 0, left.W, whole.H), len(c.Panel.Sensors))+overlap(tight), tight)
	drawTargets(plate, c)
	drawLive(live, &c.view)
	accuracy, notes := stack(right, min(right.H/2, 16), tight)
	drawAccuracy(pane(accuracy, "Expected error", ""), c)
	drawNotes(pane(notes, "Taps", ""), c)
	if c.dialog != nil {
		c.dialog.draw(body)
	}
}

// overlap is the number of rows that stacked panes share.
func overlap(tight bool) int {
	if tight {
		return 1
	}
	return 0
}

// drawInstruction says what to do now, or why a tap would go unheard.
func drawInstruction(a grid.Area, c *calibrator) {
	l, text := calmLook('✓', "DONE"), "press enter to finish, or d to add drops for energy"
	switch blind, cause := c.blindness(); {
	case c.Next == nil && len(c.Places) < guide.UsablePlaces:
		l, text = faultLook("TOO FEW PLACES"), "press u to go back to those that were skipped"
	case c.Next == nil:
		l.fill = inkFillSafe
	case blind != "":
		l, text = faultLook(blind), cause
	case c.Ended:
		l, text = calmLook('■', "ENDED"), "the source holds no more taps; press q"
	default:
		verb, rest, _ := strings.Cut(c.Next.String(), " ")
		l, text = calmLook('◎', strings.ToUpper(verb)), rest
		if isSetback(lastNote(c.Progress)) {
			l.word, l.fill = l.word+" AGAIN", inkFillWarning
		}
	}
	a.Fill(' ', l.fill)
	line := a.Row(a.H/2).Inset(min(a.H, 2), 0)
	done := len(slices.DeleteFunc(slices.Clone(c.Steps), func(s guide.Step) bool { return !s.Done }))
	if count := fmt.Sprintf("%d of %d done", done, len(c.Steps)); line.Text(0, 0, l.String()+" "+text, l.fill)+2+len(count) <= line.W {
		line.TextRight(0, count, l.fill)
	}
}

func drawCalibrationKeys(a grid.Area, c *calibrator) {
	hints := [][]span{keyUndo.hint(), keySkip.hint(), keyDrop.hint(), keyFinish.hint()}
	if c.CanKeep {
		hints = slices.Insert(hints, 0, keyKeep.hint())
	}
	a, _ = a.SplitX(drawItemsRight(a, hints...))
	drawItems(a, 1, 0, []span{{"CALIBRATING", inkKey}}, []span{{shortOrigin(c.Format.Origin), inkFaint}})
}

// drawTargets shows where to tap next, among the places done and to come.
func drawTargets(a grid.Area, c *calibrator) {
	inside := pane(a, fmt.Sprintf("Plate %g×%g mm", c.Panel.WidthMM, c.Panel.HeightMM), joined(", ", c.Panel.Name, c.Panel.Face))
	inside, legend := inside.SplitY(inside.H - 1)
	drawItems(legend, 0, 0,
		[]span{{"◎", inkKey}, {" next", inkFaint}}, []span{{"✓", inkSafe}, {" done", inkFaint}},
		[]span{{"· to come", inkFaint}}, []span{{"– skipped", inkFaint}}, []span{{"✕", inkWarning}, {" rejected", inkFaint}})

	m := drawPlate(inside, c.Panel, nil)
	var round guide.Drop // places are ticked off afresh for each drop
	if c.Next != nil {
		round = c.Next.Drop
	}
	for _, step := range c.Steps {
		switch {
		case step.Drop != round:
		case step.Done:
			m.mark(step.At, '✓', inkSafe)
		case step.Skipped:
			m.mark(step.At, '–', inkFaint)
		default:
			m.mark(step.At, '·', inkFaint)
		}
	}
	if c.Next != nil {
		m.mark(c.Next.At, '◎', inkSelected) // keeps the sensors' names off it
	}
	m.sensors(c.sensorInk)
	if heard := lastNote(c.Progress).Heard; heard != nil {
		m.pin(*heard, '✕', inkWarning)
	}
	if c.Next != nil {
		m.crosshair(c.Next.At, inkKey)
		m.mark(c.Next.At, '◎', inkSelected)
	}
}

// drawAccuracy shows the error falling as places are added, and whether the model is written.
func drawAccuracy(a grid.Area, c *calibrator) {
	status := span{fmt.Sprintf("usable after %s", words.Counted(guide.UsablePlaces-len(c.Places), "more place")), inkFaint}
	switch {
	case c.Saved != "":
		status = span{"✓ usable: " + filepath.Base(c.Saved) + " saved", inkSafe}
	case len(c.Places) >= guide.UsablePlaces && c.Fitting:
		status = span{"training…", inkText}
	case len(c.Places) >= guide.UsablePlaces:
		status = span{"the model is not saved", inkWarning}
	}
	a, last := a.SplitY(a.H - 1)
	drawSpans(last, 0, 0, status)
	if len(c.Errors) == 0 {
		placeholder(a, "known after a few places")
		return
	}
	rows, worst := min(a.H, len(c.Errors)), 0.0
	for _, e := range c.Errors {
		worst = max(worst, e.ErrorMM)
	}
	for y := range rows {
		// Rows are spread from the first figure to the latest.
		e := c.Errors[len(c.Errors)-1-(rows-1-y)*(len(c.Errors)-1)/max(rows-1, 1)]
		latest := y == rows-1
		x := a.Text(0, y, fmt.Sprintf("%2d places %5.1f mm ", e.Places, e.ErrorMM), inkIf(latest, inkStrong, inkFaint))
		drawBar(a.Sub(x, y, a.W, 1), e.ErrorMM/worst, inkIf(latest, inkSignal, inkFaint))
	}
}

// drawNotes lists sensor faults, then what has happened, newest first.
func drawNotes(a grid.Area, c *calibrator) {
	y := 0
	entry := func(symbol rune, text string, symbolInk, ink grid.Ink) {
		a.Set(0, y, symbol, symbolInk)
		y = a.Sub(2, 0, a.W, a.H).Paragraph(y, text, ink)
	}
	if i := slices.IndexFunc(c.Sensors, func(s health.Sensor) bool { return s.Fault != "" }); i >= 0 && !isSetback(lastNote(c.Progress)) {
		entry('■', fmt.Sprintf("%s is %s: %s", c.Sensors[i].Name, c.Sensors[i].Fault, c.Sensors[i].Detail), inkWarning, inkWarning)
	}
	for i, note := range slices.Backward(c.Notes) {
		ink := inkIf(i == len(c.Notes)-1, inkText, inkFaint)
		switch {
		case y >= a.H:
			return
		case isSetback(note):
			entry('✕', capitalised(note.String()), inkWarning, inkIf(ink == inkText, inkWarning, inkFaint))
		case note.Outcome == guide.Accepted:
			entry('✓', capitalised(note.Text), inkSafe, ink)
		default:
			entry('·', capitalised(note.Text), inkFaint, ink)
		}
	}
}
