package field

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/panel"
)

// MirrorImages groups the places that have the same distances to the sensors,
// in any order. On a symmetric panel they give the same signals, edge effects
// and all, so they are not independent evidence of how well a model fits.
// No group holds more than half the places, and each starts with its lowest.
func (l Layout) MirrorImages(places []panel.Point) (kinds [][]panel.Point) {
	sameMM := math.Hypot(l.Size.XMM, l.Size.YMM) / 200 // about how well a hit is aimed
	var known [][]float64
	for _, place := range slices.SortedStableFunc(slices.Values(places), func(a, b panel.Point) int { return cmp.Compare(a.XMM+a.YMM, b.XMM+b.YMM) }) {
		var distancesMM []float64
		for _, sensor := range l.Sensors {
			distancesMM = append(distancesMM, place.DistanceMM(sensor))
		}
		slices.Sort(distancesMM)
		kind := slices.IndexFunc(known, func(k []float64) bool { return floats.Distance(k, distancesMM, math.Inf(1)) < sameMM })
		if kind < 0 || 2*(len(kinds[kind])+1) > len(places) {
			kind, known, kinds = len(kinds), append(known, distancesMM), append(kinds, nil)
		}
		kinds[kind] = append(kinds[kind], place)
	}
	return kinds
}

// Distinct returns the data with one place from each group of mirror images.
func (d Data) Distinct() Data {
	at, kept := make([]panel.Point, len(d.Places)), map[panel.Point]bool{}
	for i, place := range d.Places {
		at[i] = place.At
	}
	for _, kind := range d.MirrorImages(at) {
		kept[kind[0]] = true
	}
	return d.Without(func(at panel.Point) bool { return !kept[at] })
}
