package report

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"panelwatch/engine/wave"
	"panelwatch/internal/journal"
	"panelwatch/internal/words"
)

const (
	traceWidth  = 240
	traceHeight = 22
)

// waveform is the start of a hit on every sensor, on one scale.
type waveform struct {
	journal.Entry
	Missing string // why there are no traces
	Traces  []trace
	Span    string
	Height  int
}

type trace struct {
	Y          int
	Name, Note string
	Points     string
	Arrival    float64 // its x; 0 if it is not known
}

func newWaveform(from *journal.Reader, e journal.Entry) waveform {
	c, err := from.Capture(e.ID)
	switch {
	case errors.Is(err, journal.ErrNoWaveform) || err == nil && (len(c.Volts) == 0 || c.Len() == 0):
		return waveform{Entry: e, Missing: journal.ErrNoWaveform.Error()}
	case err != nil: // one damaged capture is no reason to withhold the report
		return waveform{Entry: e, Missing: err.Error()}
	}
	span := shownSpan(c)
	samples, peak := span.To-span.From, float32(1e-9)
	for _, row := range c.Volts {
		peak = max(peak, slices.Max(row[span.From:span.To]), -slices.Min(row[span.From:span.To]))
	}
	w := waveform{Entry: e, Span: words.Quantity(float64(samples)/c.RateHz, "s"), Height: len(c.Volts) * traceHeight}
	for s, row := range c.Volts[:min(len(c.Volts), len(e.Sensors))] {
		reading := e.Sensors[s]
		t := trace{Y: s*traceHeight + traceHeight/2, Name: reading.Name, Note: words.Quantity(reading.PeakVolts, "V"), Points: points(row[span.From:span.To], peak)}
		if reading.LeftOut != "" {
			t.Note = string(reading.LeftOut)
		} else if reading.Clipped {
			t.Note = "clipped"
		}
		if reading.ArrivalS != nil {
			share := (*reading.ArrivalS - c.TimeS(float64(span.From))) * c.RateHz / float64(samples)
			if share > 0 && share < 1 {
				t.Arrival = tenths(share * traceWidth)
			}
		}
		w.Traces = append(w.Traces, t)
	}
	return w
}

// shownSpan runs from a little before the trigger to well past where most sensors peak.
func shownSpan(c *wave.Capture) wave.Span {
	const leastSamples = 100
	trigger := min(max(c.Trigger, 0), c.Len()-1)
	var peaks []int
	for _, row := range c.Volts {
		row = row[trigger:]
		nearPeak := 0.7 * max(slices.Max(row), -slices.Min(row))
		peaks = append(peaks, slices.IndexFunc(row, func(v float32) bool { return max(v, -v) >= nearPeak }))
	}
	slices.Sort(peaks)
	length := max(6*peaks[len(peaks)/2], leastSamples)
	return wave.Span{From: max(trigger-length/8, 0), To: min(trigger+length, c.Len())}
}

// points draws each column's lowest and highest sample, so that no peak is lost.
func points(volts []float32, peak float32) string {
	var b strings.Builder
	step := int(math.Ceil(float64(len(volts)) / traceWidth))
	for i := 0; i < len(volts); i += step {
		column := volts[i:min(i+step, len(volts))]
		for _, v := range slices.Compact([]float32{slices.Min(column), slices.Max(column)}) {
			fmt.Fprintf(&b, "%.1f,%.1f ", float64(i)*traceWidth/float64(len(volts)), -v/peak*traceHeight/2)
		}
	}
	return b.String()
}
