package detect

import (
	"math"

	"github.com/viterin/vek/vek32"

	"panelwatch/engine/dsp"
	"panelwatch/engine/wave"
)

// clippedSpans finds the runs of samples at the converter's limit, or on a
// flat top where an amplifier ran out of range before it.
func clippedSpans(row []float32, offset, clipVolts float32) (spans []wave.Span) {
	highest, lowest := vek32.Max(row), vek32.Min(row)
	if max(highest, -lowest) > 1.02*clipVolts { // float samples, from a converter of wider range than was supposed
		clipVolts = math.MaxFloat32
	}
	high, low := clipVolts, -clipVolts
	if edge, found := flatTop(row, highest, offset); found {
		high = min(high, edge)
	}
	if edge, found := flatTop(row, lowest, offset); found {
		low = max(low, edge)
	}
	if highest < high && lowest > low {
		return nil
	}
	for i, v := range row {
		if v < high && v > low {
			continue
		}
		if last := len(spans) - 1; last >= 0 && spans[last].To == i {
			spans[last].To++
		} else {
			spans = append(spans, wave.Span{From: i, To: i + 1})
		}
	}
	return spans
}

// flatTop reports whether samples pile up at an extreme, and where the pile begins.
// Of the samples near a rounded peak, a quarter lie in the nearest sixteenth; at a rail, most do.
func flatTop(row []float32, extreme, offset float32) (edge float32, found bool) {
	const (
		thickness = 0.0025 // of the swing
		near      = 16
		leastPile = 4
	)
	swing := extreme - offset
	piledUp := func(within float32) bool {
		var at, around int
		for _, v := range row {
			if distance := abs(extreme - v); distance < near*within {
				around++
				if distance <= within {
					at++
				}
			}
		}
		return at >= leastPile && 3*at >= 2*around
	}
	within := thickness * abs(swing)
	if !piledUp(within) {
		return 0, false
	}
	// A coarse converter flattens every peak by one step.
	if step := dsp.SmallestStep(row, 1); abs(swing) < 2*near*step || step/2 > within && !piledUp(step/2) {
		return 0, false
	}
	return extreme - thickness*swing, true
}
