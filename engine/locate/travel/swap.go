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

// Swap is two sensors whose leads may be exchanged, and the answer with them put back.
type Swap struct {
	Sensors [2]int
	*Answer
}

// Explains reports whether, by the arrivals alone, the swap turns a poor answer into a good one.
func (s Swap) Explains(poor *Answer) bool {
	return s.Misfit < goodMisfit && s.Misfit < poor.Misfit-decisive/s.arrivals
}

// decisive is a fall in cost, which is the log of the odds.
const decisive = 5

// IsPoor reports whether the arrivals fit badly enough for a swap to explain them.
func (a *Answer) IsPoor() bool { return a.Misfit > 2*goodMisfit }

// Swaps returns up to count exchanges under which the arrivals agree, the best first.
func (m *Map) Swaps(picks Picks, poor *Answer, count int) (swaps []Swap) {
	const suspects = 8
	s := m.newSearch(picks, 0)
	if s.arrivals < leastToSpare {
		return nil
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
		a, b int
		dip
	}
	var pairs []pair
	for i, a := range sensors {
		for _, b := range sensors[:i] {
			e.mm[a], e.mm[b] = e.mm[b], e.mm[a]
			least := dip{cost: math.Inf(1)}
			for node, expected := range m.mesh.expected {
				if cost := e.regress(expected, -1).cost; cost < least.cost {
					least = dip{m.mesh.nodes[node], cost}
				}
			}
			e.mm[a], e.mm[b] = e.mm[b], e.mm[a]
			pairs = append(pairs, pair{min(a, b), max(a, b), least})
		}
	}
	slices.SortStableFunc(pairs, func(p, q pair) int { return cmp.Compare(p.cost, q.cost) })
	for _, p := range pairs[:min(count, len(pairs))] {
		if a := m.newSearch(picks.Swapped(p.a, p.b), 0).settle([]dip{p.dip}); a.Sound && a.BadPick < 0 {
			swaps = append(swaps, Swap{[2]int{p.a, p.b}, a})
		}
	}
	slices.SortStableFunc(swaps, func(a, b Swap) int { return cmp.Compare(a.Misfit, b.Misfit) })
	return swaps
}
