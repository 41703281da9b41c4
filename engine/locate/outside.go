package locate

import (
	"math"
	"slices"

	"panelwatch/engine/panel"
)

// isOutside reports whether an estimate's whole ellipse lies beyond the places' convex hull.
// A hit on the hull's edge is not flagged for its scatter.
func isOutside(e panel.Estimate, places []panel.Point) bool {
	const directions, widest = 32, 0.05 // the margin is at most this share of the hull's width
	if len(places) == 0 {
		return false
	}
	along := make([]float64, len(places))
	for d := range directions {
		sin, cos := math.Sincos(2 * math.Pi * float64(d) / directions)
		for i, place := range places {
			along[i] = (e.XMM-place.XMM)*cos + (e.YMM-place.YMM)*sin
		}
		variance := e.CovMM2[0][0]*cos*cos + 2*e.CovMM2[0][1]*cos*sin + e.CovMM2[1][1]*sin*sin
		beyondMM, widthMM := slices.Min(along), slices.Max(along)-slices.Min(along)
		if beyondMM > min(3*math.Sqrt(variance), widest*widthMM) {
			return true
		}
	}
	return false
}
