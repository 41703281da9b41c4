package tui

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"panelwatch/engine/health"
	"panelwatch/engine/impact"
	"panelwatch/internal/words"
	"panelwatch/tui/grid"
)

var sensorsScreen = screen{
	name: "Sensors", draw: drawSensorsScreen,
	hints: []*action{keyTapCheck, keyMove},
	list: list{
		length: func(v *view) int { return len(v.Sensors) },
		row:    func(v *view, index int) (int64, *impact.Impact) { return int64(index), v.latest() },
	},
	badge: func(v *view) span {
		if faulty := v.faultySensors(); faulty > 0 {
			return span{strconv.Itoa(faulty), inkWarning}
		}
		return span{}
	},
}

// drawSensorsScreen shows each channel's noise against its trigger level, and where to find it.
func drawSensorsScreen(a grid.Area, v *view) {
	tight := isTight(a)
	table, below := stack(a, min(len(v.Sensors)+3, max(a.H*2/3, 4)), tight)
	drawSensorTable(pane(table, "Sensors", ""), v)
	plate, detail := beside(below, a.W/2, tight)
	if len(v.Sensors) == 0 {
		return
	}
	m := drawPlate(pane(plate, "Plate", ""), v.Panel, nil)
	m.sensors(func(i int) grid.Ink { return inkIf(i == v.cursor.index, inkSelected, v.sensorInk(i)) })

	s, wired := v.Sensors[v.cursor.index], v.Panel.Sensors[v.cursor.index]
	inside := pane(detail, s.Name, "")
	y := 0
	if s.Fault != "" {
		y = inside.Paragraph(y, joined(": ", capitalised(string(s.Fault)), s.Detail), inkWarning) + 1
	}
	y = inside.Paragraph(y, fmt.Sprintf("At x %.0f, y %.0f mm, on channel %s.", wired.XMM, wired.YMM, cmp.Or(wired.Channel, strconv.Itoa(v.cursor.index+1))), inkText)
	if v.hit != nil {
		read := reading(v.hit, v.cursor.index)
		text := fmt.Sprintf("It peaked at %s in impact %d", words.Quantity(read.PeakVolts, "V"), v.hit.ID)
		if read.LeftOut != "" {
			text += ", and was left out: " + string(read.LeftOut)
		}
		y = inside.Paragraph(y, text+".", inkText)
	}
	inside.Paragraph(y+1, "Press t to compare the sensors with their state at calibration.", inkFaint)
}

func drawSensorTable(a grid.Area, v *view) {
	barWidth := max(a.W/6, 12)
	state := 2 + v.nameWidth() + 2
	noise, bar := state+10, state+18
	trigger := bar + barWidth + 2
	trace := trigger + 9
	for _, heading := range []struct {
		x    int
		text string
	}{{state, "state"}, {noise, "noise"}, {trigger, "trigger"}, {trace, "live"}} {
		a.Text(heading.x, 0, heading.text, inkFaint)
	}
	_, rows := a.SplitY(1)
	first := firstVisible(v.cursor.index, len(v.Sensors), rows.H)
	for i := first; i < min(first+rows.H, len(v.Sensors)); i++ {
		s, row := v.Sensors[i], rows.Row(i-first)
		if i == v.cursor.index {
			row.Set(0, 0, '▸', inkKey)
		}
		row.Sub(0, 0, state-2, 1).Text(2, 0, s.Name, inkIf(i == v.cursor.index, inkStrong, inkText))
		drawSpans(row, state, 0, sensorState(s, v.isSilent() || s.TriggerVolts == 0 && v.hit == nil))
		if v.isSilent() || s.TriggerVolts == 0 {
			continue
		}
		row.Text(noise, 0, words.Quantity(s.NoiseVolts, "V"), inkText)
		drawMeter(row.Sub(bar, 0, barWidth, 1), s.NoiseVolts/s.TriggerVolts, v.sensorInk(i))
		row.Set(bar+barWidth, 0, '┤', inkText)
		row.Text(trigger, 0, words.Quantity(s.TriggerVolts, "V"), inkText)
		drawTrace(row.Sub(trace, 0, row.W, 1), v, i)
	}
}

// sensorState never calls a sensor sound while nothing is heard from it.
func sensorState(s health.Sensor, unheard bool) span {
	switch {
	case s.Fault != "":
		return span{strings.ToUpper(string(s.Fault)), inkWarning}
	case unheard:
		return span{"unknown", inkFaint}
	}
	return span{"ok", inkText}
}
