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
	return s.Misfit < goodMisfit && s.cost < poor.cost-decisive
}

// decisive is a fall in cost, which is the log of the odds.
const decisive = 5

// IsPoor reports whether the arrivals fit badly enough for a swap to explain them.
func (a *Answer) IsPoor() bool { return a.Misfit > poorMisfit }

// Swaps returns up to count exchanges under which the arrivals agree, the best first.
func (m *Map) Swaps(picks Picks, poor *Answer, count int) (swaps []Swap) {
	s := m.newSearch(picks, 0)
	if s.arrivals < leastToSpare {
		return nil
	}
	// The mesh is coarse, so it only shortlists, and the best picker alone will do.
	type pair struct {
		a, b int
		dip
	}
	var pairs []pair
	best := s.evidence[0]
	suspects := best.suspects(m.expected(panel.PointAt(poor.Mean)))
	for i, a := range suspects {
		for _, b := range suspects[:i] {
			swapped := *best
			swapped.mm = arrival.Exchange(best.mm, a, b)
			pairs = append(pairs, pair{min(a, b), max(a, b), m.mesh.deepest(&swapped)})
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

// suspects returns the sensors that fit worst, few enough for every pair of them to be tried.
func (e *evidence) suspects(expected []float64) (sensors []int) {
	const most = 8
	l := e.fit(expected)
	off := func(j int) float64 { _, residual := e.split(l, expected, j); return e.weights[j] * math.Abs(residual) }
	for j, w := range e.weights {
		if w > 0 {
			sensors = append(sensors, j)
		}
	}
	slices.SortStableFunc(sensors, func(a, b int) int { return cmp.Compare(off(b), off(a)) })
	return sensors[:min(most, len(sensors))]
}
