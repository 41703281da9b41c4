package field

import "panelwatch/engine/panel"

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
