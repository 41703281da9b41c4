package energy

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/dsp"
	"panelwatch/engine/panel"
)

// crossChecked is a baseline, and how each place and sample fares when its place is left out.
type crossChecked struct {
	surface
	placeMisses []bands
	doubts      []float64 // one a place
	misses      []bands   // one a sample
}

func crossCheck(samples []sample, p *panel.Panel) crossChecked {
	c := crossChecked{surface: fitBaseline(pool(samples, p), p).over(nil)}
	for place := range c.Places {
		miss, doubt := c.leftOut(place)
		c.placeMisses, c.doubts = append(c.placeMisses, miss), append(c.doubts, doubt)
	}
	for _, s := range samples {
		miss := s.perJoule(sum(s.signal, nil))
		miss.add(-1, c.mean)
		miss.add(-1, c.above[s.place])
		miss.add(1, c.placeMisses[s.place])
		c.misses = append(c.misses, miss)
	}
	return c
}

// logMasses returns how much heavier than the typical one each sample's
// impactor seems. What a whole place shares counts only as far as the spread
// within places makes chance a likely cause; the rest is the plate's doing.
func (c crossChecked) logMasses(samples []sample, bySize bands) []float64 {
	own, shared := make([]float64, len(samples)), make([]float64, len(c.Places))
	for i, s := range samples {
		own[i] = floats.Dot(c.misses[i][:], bySize[:]) / (floats.Dot(bySize[:], bySize[:]) + tiny)
		shared[s.place] += own[i] / float64(c.Places[s.place].Hits)
	}
	var within, between float64
	for i, s := range samples {
		own[i] -= shared[s.place]
		within += own[i] * own[i] / float64(max(len(samples)-len(c.Places), 1))
	}
	for place, v := range shared {
		between += (v*v - within/float64(c.Places[place].Hits)) / float64(len(shared))
	}
	for i, s := range samples {
		chance := within / float64(c.Places[s.place].Hits)
		own[i] += shared[s.place] * chance / (chance + max(between, 0) + tiny)
	}
	return own
}

// check is how one reference's energy comes out at a place left out.
type check struct{ logError, sigma, misfit float64 }

// learnPlaces sets the baseline and its scatter.
func (e *Estimator) learnPlaces(samples []sample, p *panel.Panel) []check {
	bySize, byTip := e.Library.slope(moreMass), e.Library.slope(moreDwell)

	// Places struck with different masses would differ for that alone, so each sample's mass is taken out.
	c := crossCheck(samples, p)
	var logMasses []float64
	for range 2 {
		logMasses = c.logMasses(samples, bySize)
		for i, logMass := range logMasses {
			samples[i].own = bands{}
			samples[i].own.add(logMass, bySize)
		}
		c = crossCheck(samples, p)
	}
	e.Baseline, e.Library.Lighter = c.Baseline, min(dsp.Quantile(logMasses, 0.25), 0)

	e.Within, e.Between = Scatter{}, Scatter{}
	for i, s := range samples {
		within := c.misses[i]
		within.add(-1, c.placeMisses[s.place])
		e.Within.along(1/float64(len(samples)), within)
	}
	for place, miss := range c.placeMisses {
		e.Between.along(1/c.doubts[place]/float64(len(c.Places)), miss)
	}
	e.Within.loosen(len(samples))
	between := e.Between
	e.Between.loosen(len(c.Places))
	// A few places cannot show how much a plate varies, so a typical plate counts as two more.
	const levelSigma, shapeSigma = 0.2, 0.35
	typical := 2 / float64(1+len(c.Places))
	e.Between.along(typical*levelSigma*levelSigma, uniform(1))
	e.Between.apart(uniform(typical * shapeSigma * shapeSigma))
	// An impactor a little heavier or softer must not bias the level, even if no reference was.
	const slack, bandSigma = 0.1, 0.02
	e.Within.along(slack*slack, bySize)
	e.Within.along(slack*slack, byTip)
	e.Within.apart(uniform(bandSigma * bandSigma))

	checks := make([]check, len(samples))
	for i, s := range samples {
		_, noise := s.levels(nil)
		scatter := e.Within
		// The scatter must not have seen this place either.
		others, n := between, float64(len(c.Places))
		others.along(-1/c.doubts[s.place]/n, c.placeMisses[s.place])
		others.loosen(len(c.Places))
		scatter.add(c.doubts[s.place]*n/max(n-1, 1), &others)
		scatter.apart(noise)
		level, variance, misfit := scatter.match(c.misses[i])
		checks[i] = check{2 * level, 2 * math.Sqrt(variance), misfit}
	}
	return checks
}

// disagreeing finds, and names in Disagreeing, references that are far louder or quieter than
// their labels. A place may truly differ from its neighbours, so it takes much
// more to condemn a hit that has no others beside it.
func (e *Estimator) disagreeing(samples []sample, checks []check) map[*spectrum]bool {
	const amongRepeats, alone = 1.6, 8 // ratios of energy
	byPlace := make([][]float64, len(e.Baseline.Places))
	for i, s := range samples {
		byPlace[s.place] = append(byPlace[s.place], checks[i].logError)
	}
	off := make([]float64, len(samples)) // as a share of what is allowed
	for i, s := range samples {
		if off[i] = math.Abs(checks[i].logError) / math.Log(alone); len(byPlace[s.place]) >= 3 {
			off[i] = math.Abs(checks[i].logError-dsp.Median(byPlace[s.place])) / math.Log(amongRepeats)
		}
	}
	limit := max(8*dsp.Median(off), 1)
	wrong := map[*spectrum]bool{}
	for i, s := range samples {
		if off[i] > limit {
			e.Disagreeing = append(e.Disagreeing, s.name)
			wrong[s.spectrum] = true
		}
	}
	return wrong
}

// calibrate sets the intervals and the test of likeness so that they hold the references.
func (e *Estimator) calibrate(checks []check) {
	var errors, scores, misfits []float64
	for _, c := range checks {
		errors, scores, misfits = append(errors, math.Abs(math.Expm1(c.logError))), append(scores, math.Abs(c.logError)/c.sigma), append(misfits, c.misfit)
	}
	e.MedianError = dsp.Median(errors)
	e.Widen = max(dsp.Quantile(scores, 0.95)/z95, 1)
	e.MisfitLimit = max(dsp.Quantile(misfits, 0.99), 2*bandCount)
}
