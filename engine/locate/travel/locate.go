package travel

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/arrival"
	"panelwatch/engine/gauss"
	"panelwatch/engine/panel"
)

// Answer is where the arrivals put a hit. Its covariance is yet to be calibrated.
type Answer struct {
	gauss.Normal
	Misfit  float64 // about 0.5 for a hit like the references, whatever the number of sensors
	Sound   bool    // the arrivals are enough to check one another, and agree
	BadPick int     // the sensor that most pickers left out, or -1

	cost float64
}

// unlikeSpread widens SpeedSpread for a hit unlike the references, whose picks lag more with distance.
const unlikeSpread = 0.2

const (
	goodMisfit = 0.75 // about the most that a hit like the references has
	poorMisfit = 1    // beyond this, the arrivals contradict one another
)

// search is one hit's evidence against a map.
type search struct {
	*Map
	evidence []*evidence
	arrivals float64 // the mean number for a picker
}

// newSearch keeps the pickers that timed enough sensors, and nearly as many as any other did.
func (m *Map) newSearch(picks Picks, unlike float64) *search {
	m.prepare()
	s, most := &search{Map: m}, panel.MinSensors
	for k, term := range m.Terms {
		row := picks[term.Picker]
		e := &evidence{
			column: k, stride: len(m.Terms), mm: make([]float64, len(row)), weights: make([]float64, len(row)),
			varianceMM2: term.VarianceMM2, speedSpread: m.SpeedSpread + unlikeSpread*unlike,
		}
		for j, us := range arrival.TDOA(row) {
			if !math.IsNaN(us) {
				e.mm[j], e.weights[j] = us/term.SlownessUSPerMM, 1
				e.count++
			}
		}
		s.evidence, most = append(s.evidence, e), max(most, e.count)
	}
	s.evidence = slices.DeleteFunc(s.evidence, func(e *evidence) bool { return e.count < max(panel.MinSensors, most*2/3) })
	for _, e := range s.evidence {
		s.arrivals += float64(e.count) / float64(len(s.evidence))
	}
	return s
}

// Locate returns the best place on the plate, or nil if too few sensors have an arrival.
// unlike is the log of the factor between the hit's dominant frequency and the references'.
func (m *Map) Locate(picks Picks, unlike float64) *Answer {
	s := m.newSearch(picks, unlike)
	if len(s.evidence) == 0 {
		return nil
	}
	// The more sensors there are, the fewer pickers it takes to find the right hollow.
	const rivals, enoughArrivals = 3, 24
	few := *s
	few.evidence = s.evidence[:min(len(s.evidence), max(2, enoughArrivals/int(s.arrivals)))]
	return s.settle(m.mesh.dips(few.cost, rivals))
}

// settle descends from some dips, the deepest first, and weighs where they lead.
func (s *search) settle(dips []dip) *Answer {
	const hopeless = 8 // a cost, so odds of about 3000 to 1
	if len(dips) == 0 {
		return nil
	}
	s.trustAt(dips[0].at)
	var modes []gauss.Normal
	var logWeights []float64
	for _, d := range dips {
		if d.cost > dips[0].cost+hopeless {
			break
		}
		mode, cost := s.descend(d.at)
		if !slices.ContainsFunc(modes, func(known gauss.Normal) bool { return known.Mahalanobis2(mode.Mean) < 1 }) {
			modes, logWeights = append(modes, mode), append(logWeights, math.Log(mode.Cov.Det())/2-cost)
		}
	}
	best := floats.MaxIdx(logWeights)
	a := &Answer{Normal: gauss.Normal{Mean: modes[best].Mean}, cost: s.meanCost(s.expected(panel.PointAt(modes[best].Mean)))}
	// Where another place explains the arrivals too, the ellipse reaches towards it.
	a.Cov = gauss.SpreadAbout(a.Mean, gauss.Weights(logWeights), modes)
	a.Misfit = misfitOf(a.cost, s.arrivals)
	a.Sound = s.arrivals >= leastToSpare && a.Misfit < poorMisfit
	a.BadPick = s.badPick(panel.PointAt(a.Mean))
	return a
}

// trustAt weighs each sensor by how well the references cover its path from a point.
func (s *search) trustAt(at panel.Point) {
	if s.field == nil {
		return
	}
	usual := s.usualVariance()
	for j, variance := range s.field.Variance(at) {
		for _, e := range s.evidence {
			e.weights[j] *= usual / variance
		}
	}
}

// usualVariance is the field's relative variance that a Term's stands for.
func (m *Map) usualVariance() float64 { return m.Data.Noise + m.Data.Local/10 }

// plate is where a hit may be with no evidence at all. It keeps vague evidence from running to an edge.
func (m *Map) plate() gauss.Normal {
	size := m.Data.Size
	return gauss.Normal{Mean: [2]float64{size.XMM / 2, size.YMM / 2}, Cov: gauss.Sym{XX: size.XMM * size.XMM / 8, YY: size.YMM * size.YMM / 8}}
}

func (s *search) cost(at panel.Point, expected []float64) float64 {
	return s.meanCost(expected) + s.plate().Mahalanobis2(at.XY())/2
}

// meanCost is the mean over the pickers, not the sum, since they all read the same signal.
func (s *search) meanCost(expected []float64) (sum float64) {
	for _, e := range s.evidence {
		sum += e.fit(expected).cost
	}
	return sum / float64(len(s.evidence))
}

// descend finds the nearest minimum of the cost by Gauss–Newton steps.
func (s *search) descend(at panel.Point) (gauss.Normal, float64) {
	const steps, halvings = 20, 5
	closeMM := s.diagonalMM() / 1e4
	expected := s.expected(at)
	cost := s.cost(at, expected)
	var cov gauss.Sym
	for range steps {
		var step [2]float64
		cov, step = s.step(at, expected)
		from := at
		for range halvings {
			next := s.Data.Step(at, step[:])
			there := s.expected(next)
			if c := s.cost(next, there); c < cost {
				at, expected, cost = next, there, c
				break
			}
			floats.Scale(0.5, step[:])
		}
		if at.DistanceMM(from) < closeMM {
			break
		}
	}
	return gauss.Normal{Mean: at.XY(), Cov: cov}, cost
}

// step returns the covariance at a point, and the Gauss–Newton step from it.
func (s *search) step(at panel.Point, expected []float64) (cov gauss.Sym, step [2]float64) {
	const nudgeMM = 0.01
	along := [2][]float64{s.expected(panel.Point{XMM: at.XMM + nudgeMM, YMM: at.YMM}), s.expected(panel.Point{XMM: at.XMM, YMM: at.YMM + nudgeMM})}
	for _, slope := range along {
		floats.Sub(slope, expected)
		floats.Scale(1/nudgeMM, slope)
	}
	plate := s.plate()
	curvature := plate.Cov.Inverse()
	downhill := curvature.Times(gauss.Normal{Mean: at.XY()}.Offset(plate.Mean))
	share := 1 / float64(len(s.evidence))
	for _, e := range s.evidence {
		c, d := e.pull(e.fit(expected), expected, along)
		curvature = curvature.Plus(c.Scaled(share))
		floats.AddScaled(downhill[:], share, d[:])
	}
	cov = curvature.Inverse()
	return cov, cov.Times(downhill)
}

// badPick returns the sensor that most pickers leave out at a point, or -1.
func (s *search) badPick(at panel.Point) int {
	expected, votes := s.expected(at), make([]int, len(s.Data.Sensors))
	for _, e := range s.evidence {
		// Only if the rest agree: a hit that no picker suits says nothing against a sensor.
		if l := e.fit(expected); l.skipped >= 0 && misfitOf(l.cost-blunder, float64(e.count-1)) < goodMisfit {
			j := l.skipped
			if votes[j]++; 2*votes[j] > len(s.evidence) {
				return j
			}
		}
	}
	return -1
}
