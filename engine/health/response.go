package health

import (
	"math"
	"slices"

	"panelwatch/engine/dsp"
	"panelwatch/engine/wave"
)

// response returns the log of how strongly each sensor rang in a hit, less
// that of the median sensor. It is NaN for a channel that clipped, and nil if
// the hit is too faint or too muddled to judge a sensor by.
func response(c *wave.Capture) []float64 {
	const (
		windowS = 5e-3
		lagS    = 50e-6 // differencing takes out hum and vibration
		clearly = 8     // times the noise, so that a sensor at an eighth still shows
	)
	if c == nil || c.InRingDown || c.CutShort {
		return nil
	}
	lag := max(1, int(math.Round(lagS*c.RateHz)))
	end := min(c.Trigger+max(int(windowS*c.RateHz), 32), c.Len())
	levels, noises := make([]float64, len(c.Volts)), make([]float64, len(c.Volts))
	for j, row := range c.Volts {
		noises[j] = swing(row[:c.Trigger*2/3], lag)
		levels[j] = swing(row[max(c.Trigger-lag, 0):end], lag)
	}
	usual := dsp.Median(levels)
	if !(usual > 0) || usual < clearly*dsp.Median(noises) {
		return nil
	}
	for j, level := range levels {
		levels[j] = math.Log(max(level/usual, 1e-4))
		// Brief clipping takes little from the whole ring.
		if j < len(c.Clipped) && clippedSamples(c.Clipped[j]) > (end-c.Trigger)/20 {
			levels[j] = math.NaN()
		}
	}
	if clipped := len(levels) - len(slices.DeleteFunc(slices.Clone(levels), math.IsNaN)); 2*clipped >= len(levels) {
		return nil
	}
	return levels
}

// swing returns the RMS change over a lag; NaN if there are too few samples.
func swing(x []float32, lag int) float64 {
	if len(x) <= lag {
		return math.NaN()
	}
	var squares float64
	for i, v := range x[lag:] {
		change := float64(v - x[i])
		squares += change * change
	}
	return math.Sqrt(squares / float64(len(x)-lag))
}

func clippedSamples(spans []wave.Span) (count int) {
	for _, span := range spans {
		count += span.To - span.From
	}
	return count
}

// centre subtracts the median, since how hard the hit was says nothing of a sensor.
func centre(logs []float64) []float64 {
	median := dsp.Median(logs)
	for j := range logs {
		logs[j] -= median
	}
	return logs
}
