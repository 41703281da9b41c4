package match

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"panelwatch/engine/arrival"
	"panelwatch/engine/dsp"
	"panelwatch/engine/gauss"
	"panelwatch/engine/panel"
)

// Answer is where the waveforms put a hit. Its covariance is yet to be calibrated.
type Answer struct {
	gauss.Normal
	Misfit float64 // the share of the signal's power that the fit leaves
}

const (
	// hitLead leaves the causal filter room for a contact earlier than was guessed.
	hitLead = referenceLead + 3
	// stretchSpread is how much temperature changes the speed of the waves.
	stretchSpread = 0.05
	// ridge keeps the filter from amplifying what the references hardly hold.
	ridge = 1e-4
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

// trial is the best filter for one place and stretch.
type trial struct {
	at       panel.Point
	stretch  float64
	filter   []float64
	gram     *mat.Cholesky
	response []float64
	target   []float64 // weighted, and of unit length
	residual []float64
	misfit   float64
}

// Locate refines a first answer. It returns nil if too few sensors can be compared.
func (m *Matcher) Locate(signal *arrival.Signal, contactUS float64, first gauss.Normal) *Answer {
	s := &search{Matcher: m, hit: m.band(signal), contactUS: contactUS, weights: make([]float64, len(m.Gains)*m.samples())}
	for range m.samples() * 3 / 4 {
		s.columns = append(s.columns, make([]float64, len(s.weights)))
	}
	start := panel.PointAt(first.Mean)
	if s.weigh(start) < panel.MinSensors {
		return nil
	}
	best := s.try(start, 0)
	if best == nil {
		return nil
	}
	best, _ = s.descend(s.scan(best, first.Cov))
	s.reweigh(best)
	if best = s.try(best.at, best.stretch); best == nil {
		return nil
	}
	best, cov := s.descend(best)
	if !(cov.Det() > 0) {
		return nil
	}
	return &Answer{gauss.Normal{Mean: best.at.XY(), Cov: cov}, best.misfit}
}

// weigh trusts each sensor as far as the references cover its path from a
// point, and clipped samples little. It returns how many sensors count.
func (s *search) weigh(at panel.Point) (sensors int) {
	const clippedWeight = 0.2
	s.response(s.weights, at) // conditions the field
	clear(s.weights)
	n := s.samples()
	for j, variance := range s.field.Variance(at) {
		if s.hit.rows[j] == nil || s.Gains[j] == 0 {
			continue
		}
		sensors++
		weight := math.Pow(variance, -Tune("vpow", 0.5))
		for t := range n {
			s.weights[j*n+t] = weight
			// The band's filters carry a clipped sample's error on for about two more.
			from, to := s.hit.index(t-2, s.contactUS, s.lead(), 0), s.hit.index(t, s.contactUS, s.lead(), 0)
			for _, span := range s.hit.signal.Clipped[j] {
				if float64(span.From) <= to && float64(span.To) >= from {
					s.weights[j*n+t] = weight * Tune("clip", clippedWeight)
				}
			}
		}
	}
	s.freedom = float64(2 * sensors)
	return sensors
}

func (s *search) lead() float64 { return Tune("lead", hitLead) }

// reweigh trusts less the sensors, and the moments, that a fit explains worst.
func (s *search) reweigh(t *trial) {
	n := s.samples()
	bySensor, byTime := slices.Repeat([]float64{math.NaN()}, len(s.Gains)), make([]float64, n)
	for j := range bySensor {
		if run := t.residual[j*n:][:n]; s.weights[j*n] > 0 {
			bySensor[j] = floats.Dot(run, run)
			for i, r := range run {
				for near := max(i-2, 0); near <= min(i+2, n-1); near++ {
					byTime[near] += r * r
				}
			}
		}
	}
	usualSensor, usualTime := Tune("us", 2)*dsp.Median(bySensor)+1e-300, Tune("ut", 1)*floats.Sum(byTime)/float64(n)+1e-300
	for i, w := range s.weights {
		if w > 0 {
			s.weights[i] /= math.Sqrt((1 + bySensor[i/n]/usualSensor) * (1 + byTime[i%n]/usualTime))
		}
	}
}

// target returns the hit's weighted samples at a stretch, scaled to unit length.
func (s *search) target(stretch float64) []float64 {
	y := s.hit.cut(s.contactUS, s.lead(), stretch, s.Gains)
	floats.Mul(y, s.weights)
	floats.Scale(1/(floats.Norm(y, 2)+1e-300), y)
	return y
}

// delay fills the columns from a response.
func (s *search) delay(response []float64) {
	n := s.samples()
	for k, column := range s.columns {
		for from := 0; from < len(column); from += n {
			floats.MulTo(column[from+k:from+n], s.weights[from+k:from+n], response[from:from+n-k])
		}
	}
}

// filtered returns the sum of the columns, weighted by a filter.
func (s *search) filtered(filter []float64) []float64 {
	sum := make([]float64, len(s.weights))
	for k, column := range s.columns {
		floats.AddScaled(sum, filter[k], column)
	}
	return sum
}

// explain returns the filter that best gives y from the columns, and what it leaves of y.
func (s *search) explain(gram *mat.Cholesky, y []float64) (filter, rest []float64) {
	filter = make([]float64, len(s.columns))
	for k, column := range s.columns {
		filter[k] = floats.Dot(column, y)
	}
	v := mat.NewVecDense(len(filter), filter)
	_ = gram.SolveVecTo(v, v) // the ridge bounds the condition number
	rest = s.filtered(filter)
	return filter, floats.SubTo(rest, y, rest)
}

// try returns the best filter for a place and stretch, or nil where there is no response.
func (s *search) try(at panel.Point, stretch float64) *trial {
	t := &trial{at: at, stretch: stretch, gram: new(mat.Cholesky), response: s.response(make([]float64, len(s.weights)), at), target: s.target(stretch)}
	s.delay(t.response)
	gram := mat.NewSymDense(len(s.columns), nil)
	damping := Tune("ridge", ridge) * floats.Dot(s.columns[0], s.columns[0])
	for k, column := range s.columns {
		for l, other := range s.columns[:k] {
			gram.SetSym(l, k, floats.Dot(column, other))
		}
		gram.SetSym(k, k, floats.Dot(column, column)+damping)
	}
	if !t.gram.Factorize(gram) {
		return nil
	}
	t.filter, t.residual = s.explain(t.gram, t.target)
	if t.misfit = floats.Dot(t.residual, t.target); !(t.misfit > 0) {
		return nil
	}
	return t
}

// cost is the negative log probability of a trial, with the size of its errors unknown.
func (s *search) cost(t *trial) float64 {
	if t == nil {
		return math.Inf(1)
	}
	z := t.stretch / Tune("stretch", stretchSpread)
	return (s.freedom*math.Log(t.misfit) + z*z) / 2
}

// scan looks around a first answer that is vague enough to lie in the wrong hollow.
func (s *search) scan(best *trial, cov gauss.Sym) *trial {
	const rings, spokes = 2, 6
	centre := best.at
	major, _, _ := panel.EstimateOf(gauss.Normal{Cov: cov}).Ellipse90()
	stepMM := s.Data.StepMM * Tune("scan", 0.5)
	for ring := 1; ring <= rings && float64(ring)*stepMM < 2*major; ring++ {
		for spoke := range ring * spokes {
			sin, cos := math.Sincos(2 * math.Pi * float64(spoke) / float64(ring*spokes))
			at := panel.Point{XMM: centre.XMM + float64(ring)*stepMM*cos, YMM: centre.YMM + float64(ring)*stepMM*sin}
			if t := s.try(at, 0); s.cost(t) < s.cost(best) {
				best = t
			}
		}
	}
	return best
}

// descend finds the nearest minimum of the cost by Gauss–Newton steps.
func (s *search) descend(t *trial) (*trial, gauss.Sym) {
	const steps, halvings = 8, 3
	closeMM := s.Data.StepMM / 500
	var cov gauss.Sym
	for range steps {
		var step []float64
		if cov, step = s.step(t); step == nil || math.Hypot(step[0], step[1]) < closeMM {
			break
		}
		floats.Scale(min(1, s.Data.StepMM/2/math.Hypot(step[0], step[1])), step)
		from := t
		for range halvings {
			if next := s.try(panel.Point{XMM: t.at.XMM + step[0], YMM: t.at.YMM + step[1]}, t.stretch+step[2]); s.cost(next) < s.cost(t) {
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

// step returns the place's covariance, and the step along x, y and stretch.
// What a change of filter could do instead is projected out of each direction.
func (s *search) step(t *trial) (gauss.Sym, []float64) {
	const nudgeMM, nudge = 0.01, 1e-4
	var along, rest [3][]float64
	for axis, to := range []panel.Point{{XMM: t.at.XMM + nudgeMM, YMM: t.at.YMM}, {XMM: t.at.XMM, YMM: t.at.YMM + nudgeMM}} {
		slope := s.response(make([]float64, len(s.weights)), to)
		floats.Sub(slope, t.response)
		floats.Scale(1/nudgeMM, slope)
		s.delay(slope)
		along[axis] = s.filtered(t.filter)
	}
	along[2] = s.target(t.stretch + nudge)
	floats.Sub(along[2], t.target)
	floats.Scale(-1/nudge, along[2])

	s.delay(t.response)
	precision := s.freedom / t.misfit
	curvature, downhill := mat.NewSymDense(3, nil), mat.NewVecDense(3, nil)
	for a := range along {
		_, rest[a] = s.explain(t.gram, along[a])
		downhill.SetVec(a, precision*floats.Dot(along[a], t.residual))
		for b := range a + 1 {
			curvature.SetSym(b, a, precision*floats.Dot(along[a], rest[b]))
		}
	}
	spread := Tune("stretch", stretchSpread)
	curvature.SetSym(2, 2, curvature.At(2, 2)+1/(spread*spread))
	downhill.SetVec(2, downhill.AtVec(2)-t.stretch/(spread*spread))
	var cov mat.Dense
	if cov.Inverse(curvature) != nil {
		return gauss.Sym{}, nil
	}
	var step mat.VecDense
	step.MulVec(&cov, downhill)
	return gauss.Sym{XX: cov.At(0, 0), XY: cov.At(0, 1), YY: cov.At(1, 1)}, step.RawVector().Data
}
