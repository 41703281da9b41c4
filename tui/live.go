package tui

import (
	"fmt"
	"math"

	"panelwatch/engine"
	"panelwatch/internal/words"
	"panelwatch/tui/grid"
)

// leastTraceWidth is the narrowest that a live trace is worth drawing, with its name.
const leastTraceWidth = 14

// traceS is about how far back a live trace goes, whatever its width.
const traceS = 10

// liveRows returns the rows that the live traces take across a roomy screen.
// They are few, since each is sent again whenever a trace moves.
func liveRows(a grid.Area, sensors int) int {
	perRow := max(a.W/28, 1)
	if sensors > 3*perRow {
		perRow = max(a.W/(leastTraceWidth+3), 1)
	}
	return min(max((sensors+perRow-1)/perRow, 2), a.H/6)
}

// drawLive shows each sensor's level over the last seconds, or that there is none to show.
func drawLive(a grid.Area, v *view) {
	sensors, rows := len(v.Panel.Sensors), max(a.H-2, 1)
	columns := max(min((sensors+rows-1)/rows, (a.W-2)/(leastTraceWidth+2)), 1)
	note := ""
	if rows*columns < sensors {
		note = fmt.Sprintf("%d of %d", rows*columns, sensors)
	}
	inside := pane(a, "Live", note)
	if v.isSilent() {
		_, cause := v.blindness()
		lines, state := grid.Wrap(cause, inside.W), v.sourceState()
		_, inside = inside.SplitY(max(inside.H-1-len(lines), 0) / 2)
		inside.TextCentre(0, state.text, state.ink)
		for y, line := range lines {
			inside.TextCentre(1+y, line, inkText)
		}
		return
	}
	width, nameWidth := (inside.W+2)/columns, v.nameWidth()
	for sensor := range min(sensors, rows*columns) {
		name, trace := inside.Sub(sensor/rows*width, sensor%rows, width-2, 1).SplitX(nameWidth)
		_, trace = trace.SplitX(1)
		name.Text(0, 0, v.Panel.Sensors[sensor].Name, inkText)
		if sensor < len(v.Sensors) && v.Sensors[sensor].Fault != "" {
			_, trace = trace.SplitX(trace.Text(0, 0, string(v.Sensors[sensor].Fault), inkWarning) + 1)
		}
		drawTrace(trace, v, sensor)
	}
}

// drawTrace draws a level on a fixed logarithmic scale that starts just under
// the trigger level: noise lies flat and sends nothing, and no spike rescales it.
func drawTrace(a grid.Area, v *view, sensor int) {
	if sensor >= len(v.Traces) || a.Empty() {
		return
	}
	const decades = 3
	floor := v.Panel.FullScaleVolts / math.Pow(10, decades)
	if sensor < len(v.Sensors) && v.Sensors[sensor].TriggerVolts > 0 {
		floor = words.RoundStep(v.Sensors[sensor].TriggerVolts / 3)
	}
	// Columns are cut by the sample clock, so each keeps its height as it moves left.
	peaks, levels := v.Traces[sensor].PeakVolts, make([]float64, a.W)
	perColumn := max(int(math.Round(traceS/engine.TraceStepS/float64(a.W))), 1)
	unfilled := perColumn - 1 - max(int(math.Round(v.TimeS/engine.TraceStepS))-1, 0)%perColumn
	for i, peak := range peaks {
		if x := a.W - 1 - (len(peaks)-1-i+unfilled)/perColumn; x >= 0 && float64(peak) > floor {
			levels[x] = max(levels[x], rowGap*unit(math.Log10(float64(peak)/floor)/decades))
		}
	}
	drawSparkline(a, levels, v.sensorInk(sensor))
}
