package match

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/arrival"
	"panelwatch/engine/gauss"
	"panelwatch/engine/locate/field"
	"panelwatch/engine/panel"
)

// Answer is where the waveforms put a hit. Its covariance is yet to be calibrated.
type Answer struct {
	gauss.Normal
	Misfit float64 // the share of the signal's power that the fit leaves
}

// hitLead leaves the causal filter room for a contact earlier than was guessed.
const hitLead = referenceLead + 3

// What a misfit says of the place.
const (
	convincing = 0.01 // no other place would fit as well
	dubious    = 0.1  // a wrong place might fit as well
)

// search is one hit against a matcher.
type search struct {
	*Matcher
	hit       banded
	contactUS float64
	weights   []float64   // one for each sample of each sensor
	columns   [][]float64 // the weighted response at each delay of the filter
	freedom   float64     // about how many independent errors a residual holds
}

// Locate refines a first answer. If that fits poorly and widely is set, it looks
// over the rest of the plate too. It returns nil if too few sensors can be compared.
func (m *Matcher) Locate(signal *arrival.Signal, contactUS float64, first gauss.Normal, widely bool) *Answer {
	m.prepare()
	s := &search{Matcher: m, hit: m.band(signal), contactUS: contactUS, weights: make([]float64, len(m.Gains)*m.samples())}
	for range m.samples() * 3 / 4 { // a filter as long as the window could make any one sensor fit
		s.columns = append(s.columns, make([]float64, len(s.weights)))
	}
	start := panel.PointAt(first.Mean)
	if s.weigh(start) < panel.MinSensors {
		return nil
	}
	best, _ := s.descend(s.try(start, 0))
	if best != nil && widely && best.misfit > convincing {
		best = s.scan(best, first)
	}
	if best == nil {
		return nil
	}
	misfit := best.misfit // before reweighing excuses the sensors that fit worst
	s.reweigh(best)
	best, cov := s.descend(s.try(best.at, best.stretch))
	if !(cov.Det() > 0) {
		return nil
	}
	// The curvature is local: it knows nothing of false hollows, and overrates its sharpest direction.
	cov = cov.Plus(gauss.Round((cov.XX + cov.YY) / 20)).Scaled(1 + best.misfit*best.misfit/(dubious*dubious))
	return &Answer{gauss.Normal{Mean: best.at.XY(), Cov: cov}, misfit}
}

// scan tries a mesh over the plate, as much of it near the first answer as it
// can afford. It returns the best that the deepest hollows lead to, if that clearly beats a trial.
func (s *search) scan(near *trial, first gauss.Normal) *trial {
	const (
		mostNodes, leastNodes = 120, 20
		affordable            = 6e6 // multiplications, over all the nodes
		hollows               = 3
		clearly               = 3 // a fall in cost, which is the log of the odds
	)
	size := s.Data.Size
	stepMM := max(s.Data.StepMM, math.Sqrt(size.XMM*size.YMM/mostNodes))
	nodes, _ := field.Mesh(size, stepMM)
	slices.SortStableFunc(nodes, func(a, b panel.Point) int { return cmp.Compare(a.DistanceMM(near.at), b.DistanceMM(near.at)) })
	count := max(affordable/(len(s.weights)*len(s.columns)*len(s.columns)), leastNodes)

	// The first answer is a t distribution, so it only tips a close balance.
	cost := func(t *trial) float64 { return s.cost(t) + 2*math.Log1p(first.Mahalanobis2(t.at.XY())/10) }
	// The first answer may be far off, so no sensor is trusted for its sake.
	s.weigh(panel.Point{XMM: size.XMM / 2, YMM: size.YMM / 2})
	best := s.try(near.at, near.stretch)
	if best == nil {
		return nil
	}
	var trials []*trial
	target := s.target(0)
	for _, at := range nodes[:min(count, len(nodes))] {
		if t := s.fit(at, 0, target); t != nil && at.DistanceMM(near.at) > stepMM {
			trials = append(trials, t)
		}
	}
	slices.SortStableFunc(trials, func(a, b *trial) int { return cmp.Compare(cost(a), cost(b)) })
	least := cost(best) - clearly
	for hollow := 0; hollow < hollows && len(trials) > 0; hollow++ {
		start := trials[0].at
		if t, _ := s.descend(trials[0]); cost(t) < least {
			best, least = t, cost(t)
		}
		trials = slices.DeleteFunc(trials, func(t *trial) bool { return t.at.DistanceMM(start) < 1.5*stepMM })
	}
	s.weigh(best.at)
	return s.try(best.at, best.stretch)
}

// descend finds the nearest minimum of the cost by Gauss–Newton steps.
func (s *search) descend(t *trial) (*trial, gauss.Sym) {
	const steps, halvings = 8, 3
	closeMM := s.Data.StepMM / 500
	var cov gauss.Sym
	for i := 0; i < steps && t != nil; i++ {
		var step []float64
		if cov, step = s.step(t); step == nil || math.Hypot(step[0], step[1]) < closeMM {
			break
		}
		floats.Scale(min(1, s.Data.StepMM/2/math.Hypot(step[0], step[1])), step)
		from := t
		for range halvings {
			if next := s.try(s.Data.Step(t.at, step), t.stretch+step[2]); s.cost(next) < s.cost(t) {
				t = next
				break
			}
			floats.Scale(0.5, step)
		}
		if t == from {
			break
		}
	}
	return t, cov
}
