package locate

import (
	"cmp"
	"math"
	"slices"

	"panelwatch/engine/arrival"
	"panelwatch/engine/impact"
	"panelwatch/engine/locate/travel"
	"panelwatch/engine/wave"
)

// octave is how unlike the references a hit is whose spectrum lies elsewhere.
const octave = math.Ln2

// hit is what the stages work from.
type hit struct {
	signal *arrival.Signal // nil for a row of arrival times
	picks  travel.Picks
	unlike float64 // the log of the factor between its dominant frequency and the references'
	// ownBandUS is what the paper picks where a hit's spectrum lies elsewhere. The other stages need the references' band.
	ownBandUS []float64
}

// tabled returns a hit known only by its arrival times, which stand in for every picker's.
func tabled(arrivalUS []float64) hit {
	return hit{picks: slices.Repeat(travel.Picks{arrivalUS}, len(arrival.Pickers))}
}

// hear picks a capture's arrivals with the pickers wanted.
func (l *Locator) hear(c *wave.Capture, dominantHz float64, wanted func(picker int) bool) hit {
	bandHz := cmp.Or(l.BandHz, dominantHz)
	h := hit{signal: arrival.Prepare(c, l.Panel, bandHz), picks: make(travel.Picks, len(arrival.Pickers)), unlike: math.Abs(math.Log(dominantHz / bandHz))}
	for k, picker := range arrival.Pickers {
		if wanted(k) {
			h.picks[k] = h.signal.Pick(picker)
		}
	}
	return h
}

// doubt scales every stage's covariance. A softer hit has less detail, so more
// of a model's error passes for a shift.
func (h hit) doubt() float64 { return 1 + 2*h.unlike*h.unlike }

// bandHz returns the band that the hit was heard at, or a usual one for a row of arrival times.
func (h hit) bandHz() float64 {
	if h.signal == nil {
		return 1e4
	}
	return h.signal.BandHz
}

// leftOut says, for each sensor, why it played no part.
func (h hit) leftOut(picker int, mapped *travel.Answer) []impact.LeftOut {
	leftOut := make([]impact.LeftOut, len(h.picks[picker]))
	if h.signal != nil {
		copy(leftOut, h.signal.LeftOut)
	}
	for j, us := range h.picks[picker] {
		if leftOut[j] == "" && (math.IsNaN(us) || mapped != nil && mapped.BadPick == j) {
			leftOut[j] = impact.BadPick
		}
	}
	return leftOut
}
