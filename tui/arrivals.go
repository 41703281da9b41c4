package tui

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"panelwatch/engine/impact"
	"panelwatch/internal/words"
	"panelwatch/tui/grid"
)

var wavesScreen = screen{name: "Waves", draw: drawWavesScreen, list: impactList, hints: []*action{keyMove, keyZoom}}

// drawWavesScreen gives the whole screen to the waveforms, in columns if there are many.
func drawWavesScreen(a grid.Area, v *view) {
	sensors := len(v.Panel.Sensors)
	if a.H-2 >= sensors || a.H < 3 {
		drawArrivals(a, v, max(a.W/6, 18), isTight(a))
		return
	}
	columns := (sensors + a.H - 3) / (a.H - 2)
	all := newSensorRows(v, sensors)
	for i := range columns {
		rows := all
		rows.sensors = all.sensors[i*sensors/columns : (i+1)*sensors/columns]
		drawWaveforms(a.Sub(i*a.W/columns, 0, a.W/columns, a.H), v, rows)
	}
}

// sensorRows is which sensors are shown, and how tall each is, so that panes side by side agree.
type sensorRows struct {
	sensors      []int
	height       int
	nameWidth    int
	note         string
	axisInBorder bool // no other pane shares the bottom border
}

// newSensorRows shows every sensor or, where they do not fit, those that heard the hit first.
func newSensorRows(v *view, height int) sensorRows {
	count := len(v.Panel.Sensors)
	rows := sensorRows{sensors: make([]int, count), height: max(height/max(count, 1), 1), nameWidth: v.nameWidth()}
	for i := range rows.sensors {
		rows.sensors[i] = i
	}
	if count > height && v.hit != nil {
		slices.SortStableFunc(rows.sensors, func(i, j int) int { return cmp.Compare(tdoaUS(v.hit, i), tdoaUS(v.hit, j)) })
		rows.sensors = rows.sensors[:max(height, 0)]
		rows.note = fmt.Sprintf("first %d of %d", height, count)
	}
	return rows
}

func (r sensorRows) area(a grid.Area, index int) grid.Area {
	return a.Sub(0, index*r.height, a.W, r.height)
}

func (v *view) nameWidth() (width int) {
	const most = 10
	for _, s := range v.Panel.Sensors {
		width = max(width, grid.Width(s.Name))
	}
	return min(width, most)
}

// tdoaUS is infinite for a sensor that has none.
func tdoaUS(hit *impact.Impact, sensor int) float64 {
	if sensor >= len(hit.TDOAUS) || hit.TDOAUS[sensor] == nil || math.IsNaN(*hit.TDOAUS[sensor]) {
		return math.Inf(1)
	}
	return *hit.TDOAUS[sensor]
}

func reading(hit *impact.Impact, sensor int) impact.Reading {
	if sensor >= len(hit.Sensors) {
		return impact.Reading{}
	}
	return hit.Sensors[sensor]
}

// drawWaveforms shows what each sensor recorded of the selected impact, with its arrival marked.
func drawWaveforms(a grid.Area, v *view, rows sensorRows) {
	w := v.waves
	if v.hit == nil || w == nil {
		pane(a, "Waveforms", "")
		return
	}
	// In a flood these may be an impact behind, so the title says whose they are.
	hit, s, title := w.hit, &w.onset, fmt.Sprint("Waveforms ", w.hit.ID)
	if v.wholeCapture {
		s = &w.whole
	}
	if len(s.ranges) != len(v.Panel.Sensors) {
		text := "The waveforms were not kept."
		if w.err != nil {
			text = capitalised(w.err.Error())
		}
		placeholder(pane(a, title, ""), text)
		return
	}
	inside := pane(a, title, cmp.Or(rows.note, "╎ arrival; "+words.Quantity(s.lengthS, "s")))
	const peakWidth = 8
	plots := inside.Sub(rows.nameWidth+1, 0, inside.W-rows.nameWidth-1-peakWidth, inside.H)
	strongest := slices.Max(s.peaks)
	for i, sensor := range rows.sensors {
		row, plot, read := rows.area(inside, i), rows.area(plots, i), reading(hit, sensor)
		middle, ink := (rows.height-1)/2, inkIf(read.LeftOut == "", inkSignal, inkFaint)
		row.Sub(0, middle, rows.nameWidth, 1).Text(0, 0, v.Panel.Sensors[sensor].Name, inkText)
		// Each has its own scale, within a limit that keeps a dead sensor's noise flat.
		drawWaveform(plot, s, sensor, max(s.peaks[sensor], strongest/10, math.SmallestNonzeroFloat32), ink)
		if read.ArrivalS != nil {
			plot.Sub(whole((*read.ArrivalS-s.fromS)/s.lengthS*float64(plot.W)), 0, 1, plot.H).Fill('╎', inkStrong)
		}
		if read.Clipped {
			row.TextRight(middle, "clipped", inkUnknown)
		} else {
			row.TextRight(middle, words.Quantity(cmp.Or(read.PeakVolts, float64(w.whole.peaks[sensor])), "V"), inkFaint)
		}
	}
	if y := 1 + len(rows.sensors)*rows.height; y < a.H-1 || rows.axisInBorder {
		drawTimeAxis(a.Sub(rows.nameWidth+3, y, plots.W+peakWidth, 1), plots.W, s.fromS-hit.TimeS, s.lengthS)
	}
}

// drawWaveform draws the wave itself, or in a single row its size.
func drawWaveform(a grid.Area, s *sketch, sensor int, fullScale float32, ink grid.Ink) {
	if a.H == 1 {
		levels := make([]float64, a.W)
		for x := range levels {
			r := s.swingAt(sensor, x, a.W)
			levels[x] = rowGap * unit(float64(max(-r.low, r.high)/fullScale))
		}
		drawSparkline(a, levels, ink)
		return
	}
	sheet := newDots(a)
	dot := func(volts float32) int {
		// A little above the middle, so that noise about zero stays on one row of dots.
		return int(unit(0.5-float64(volts/fullScale)/2)*float64(sheet.height-1) + 0.2)
	}
	for x := range sheet.width {
		r := s.swingAt(sensor, x, sheet.width)
		for y, bottom := dot(r.high), dot(r.low); y <= bottom; y++ {
			sheet.set(x, y)
		}
	}
	sheet.draw(ink)
}

// drawTimeAxis marks the time since the first arrival, under plots of the given width.
func drawTimeAxis(a grid.Area, width int, fromS, lengthS float64) {
	if a.Empty() || width == 0 || !(math.Abs(fromS) < 2*lengthS) {
		return
	}
	step := words.RoundStep(lengthS * 8 / float64(width))
	for i := math.Ceil(fromS / step); i*step < fromS+lengthS; i++ {
		text := "0"
		if i != 0 {
			text = words.Quantity(i*step, "s")
		}
		if x := whole((i*step - fromS) / lengthS * float64(width)); x+grid.Width(text)+2 <= a.W {
			a.Text(x, 0, "╵"+text+" ", inkFaint)
		}
	}
}

// drawTDOA shows how long after the first each sensor heard the hit, level with its waveform.
func drawTDOA(a grid.Area, v *view, rows sensorRows) {
	inside := pane(a, "TDOA µs", "")
	if v.hit == nil {
		return
	}
	longest := 0.0
	for _, sensor := range rows.sensors {
		if us := tdoaUS(v.hit, sensor); !math.IsInf(us, 0) && reading(v.hit, sensor).LeftOut == "" {
			longest = max(longest, us)
		}
	}
	for i, sensor := range rows.sensors {
		row, us := rows.area(inside, i).Row((rows.height-1)/2), tdoaUS(v.hit, sensor)
		switch leftOut := reading(v.hit, sensor).LeftOut; {
		case leftOut != "":
			row.Text(0, 0, "out: "+string(leftOut), inkUnknown)
		case math.IsInf(us, 0):
			row.Text(0, 0, "no arrival", inkFaint)
		default:
			row.TextRight(0, fmt.Sprintf("%.0f", us), inkText)
			drawBar(row.Sub(0, 0, row.W-5, 1), us/longest, inkSignal)
		}
	}
}
