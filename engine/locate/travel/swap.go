package travel

import (
	"cmp"
	"math"
	"slices"

	"panelwatch/engine/arrival"
	"panelwatch/engine/panel"
)

// Swapped returns the picks with two sensors exchanged.
func (p Picks) Swapped(a, b int) Picks {
	swapped := make(Picks, len(p))
	for k, row := range p {
		if row != nil {
			swapped[k] = arrival.Exchange(row, a, b)
		}
	}
	return swapped
}

// FindSwap returns two sensors whose exchange turns a poor answer into a good
// one, with that answer; or nil.
func (m *Map) FindSwap(picks Picks, poor *Answer) ([]int, *Answer) {
	const (
		decisive = 5 // in cost, which is the log of the odds
		suspects = 8
	)
	s := m.newSearch(picks, 0)
	if s.arrivals < leastToSpare || poor.Misfit*s.arrivals < decisive {
		return nil, nil
	}
	e, expected := s.evidence[0], m.expected(panel.PointAt(poor.Mean))
	l := e.fit(expected)
	off := func(j int) float64 { _, residual := e.split(l, expected, j); return e.weights[j] * math.Abs(residual) }
	var sensors []int
	for j, w := range e.weights {
		if w > 0 {
			sensors = append(sensors, j)
		}
	}
	slices.SortStableFunc(sensors, func(a, b int) int { return cmp.Compare(off(b), off(a)) })
	sensors = sensors[:min(suspects, len(sensors))]

	// The mesh is coarse, so it only shortlists.
	type pair struct {
		a, b    int
		squares float64
	}
	var pairs []pair
	for i, a := range sensors {
		for _, b := range sensors[:i] {
			e.mm[a], e.mm[b] = e.mm[b], e.mm[a]
			least := math.Inf(1)
			for _, expected := range m.mesh.expected {
				least = min(least, e.regress(expected, -1).squares)
			}
			e.mm[a], e.mm[b] = e.mm[b], e.mm[a]
			pairs = append(pairs, pair{min(a, b), max(a, b), least})
		}
	}
	slices.SortStableFunc(pairs, func(p, q pair) int { return cmp.Compare(p.squares, q.squares) })
	var swap []int
	best := &Answer{Misfit: min(goodMisfit, poor.Misfit-decisive/s.arrivals)}
	for _, p := range pairs[:min(3, len(pairs))] {
		if a := m.Locate(picks.Swapped(p.a, p.b), 0); a != nil && a.BadPick < 0 && a.Misfit < best.Misfit {
			swap, best = []int{p.a, p.b}, a
		}
	}
	if swap == nil {
		return nil, nil
	}
	return swap, best
}
