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

// check is how one reference's energy comes out at a place left out.
type check struct{ logError, sigma, misfit float64 }

// learnPlaces sets the baseline and its scatter.
func (e *Estimator) learnPlaces(samples []sample, p *panel.Panel) []check {
	bySize, byTip := e.Library.slope(heavier), e.Library.slope(softer)

	// Places struck with different masses would differ for that alone, so each sample's mass is taken out.
	c, logMasses := crossCheck(samples, p), make([]float64, len(samples))
	for range 2 {
		for i, miss := range c.misses {
			logMasses[i] = floats.Dot(miss[:], bySize[:]) / (floats.Dot(bySize[:], bySize[:]) + tiny)
			samples[i].own = bands{}
			samples[i].own.add(logMasses[i], bySize)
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
	e.Between.loosen(len(c.Places))
	// An impactor a little heavier or softer must not bias the level, even if no reference was.
	const slack, bandSigma = 0.1, 0.02
	e.Within.along(slack*slack, bySize)
	e.Within.along(slack*slack, byTip)
	e.Within.apart(uniform(bandSigma * bandSigma))

	checks := make([]check, len(samples))
	for i, s := range samples {
		_, noise := s.levels(nil)
		scatter := e.Within
		scatter.add(c.doubts[s.place], &e.Between)
		scatter.apart(noise)
		level, variance, misfit := scatter.match(c.misses[i])
		checks[i] = check{2 * level, 2 * math.Sqrt(variance), misfit}
	}
	return checks
}

// dropDisagreeing leaves out references that are far louder or quieter than their labels.
func (e *Estimator) dropDisagreeing(samples []sample, checks []check) []sample {
	off := make([]float64, len(samples))
	for i, c := range checks {
		off[i] = math.Abs(c.logError)
	}
	limit := max(8*dsp.Median(off), math.Log(1.6))
	var agreeing []sample
	for i, s := range samples {
		if off[i] > limit {
			e.Disagreeing = append(e.Disagreeing, s.name)
		} else {
			agreeing = append(agreeing, s)
		}
	}
	return agreeing
}

// calibrate sets the intervals and the test of likeness so that they hold the references.
func (e *Estimator) calibrate(checks []check) {
	var errors, scores, misfits []float64
	for _, c := range checks {
		errors, scores, misfits = append(errors, math.Abs(math.Expm1(c.logError))), append(scores, math.Abs(c.logError)/c.sigma), append(misfits, c.misfit)
	}
	// The scatter was fitted to these same places, which flatters few of them.
	few := 1 + 4/float64(len(e.Baseline.Places))
	e.MedianError = dsp.Median(errors)
	e.Widen = few * max(dsp.Quantile(scores, 0.95)/z95, 0.5)
	e.MisfitLimit = few * max(dsp.Quantile(misfits, 0.99), 2*bandCount)
}
