package field

import (
	"math/rand/v2"
	"slices"

	"panelwatch/engine/panel"
)

// Pool averages the hits at each position, in order of first appearance.
func Pool(at []panel.Point, values [][]float64) []Place {
	var places []Place
	index := map[panel.Point]int{}
	for i, point := range at {
		p, known := index[point]
		if !known {
			p, index[point] = len(places), len(places)
			places = append(places, Place{At: point, Values: make([]float64, len(values[i]))})
		}
		place := &places[p]
		place.Hits++
		for c, v := range values[i] {
			place.Values[c] += (v - place.Values[c]) / float64(place.Hits)
		}
	}
	return places
}

// Spread returns at most limit of the indices below count, in order. They are
// drawn with a fixed seed, since a stride could pick one column of a grid.
func Spread(count, limit int) []int {
	indices := rand.New(rand.NewPCG(1, 1)).Perm(count)[:min(count, limit)]
	slices.Sort(indices)
	return indices
}
