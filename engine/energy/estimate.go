package energy

import (
	"math"
	"slices"

	"panelwatch/engine/dsp"
	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

// interval is a log energy, and how far its 95% interval reaches each way.
type interval struct{ logJ, below, above float64 }

const z95 = 1.96

// widened adds an independent error of some standard deviation.
func (i interval) widened(sigma float64) interval {
	return interval{i.logJ, math.Hypot(i.below, z95*sigma), math.Hypot(i.above, z95*sigma)}
}

// Standard deviations of log energy that no reference can show.
const (
	driftSigma     = 0.05 // temperature, ageing
	surrogateSigma = 0.05 // for each unit by which the impactor is strange
	anywhereSigma  = 0.5  // a hit that was not located
	ringDownSigma  = 0.2
)

// enoughSteps is the least of the window that a whole estimate needs. The fade has then fallen to 5%.
const enoughSteps = 3 * fadeSteps

// comparison is a hit's log amplitudes less the baseline's, and their variance from noise.
type comparison struct{ excess, noise bands }

func (e *Estimator) compare(s *spectrum, weights []float64, use []bool) comparison {
	var c comparison
	c.excess, c.noise = s.levels(use)
	c.excess.add(-1, e.Baseline.predict(weights, use))
	c.noise.add(1, e.Noise)
	return c
}

// loudness is the log energy that most bands suggest, whatever the impactor.
func (c comparison) loudness() float64 {
	heard := c.excess[:1]
	for band, noise := range c.noise {
		if noise < unheard {
			heard = c.excess[:band+1]
		}
	}
	return 2 * dsp.Median(heard)
}

// estimate is the physical answer, before any class.
type estimate struct {
	interval
	contactMS       float64
	peakN           float64 // 0 if not known
	loudness        float64
	unfamiliar      bool
	hidden          string // what may hide a harder blow
	strange, misfit float64
	lib, fam        interval
}

func (e *Estimator) estimate(c *wave.Capture, at *panel.Estimate, usable []bool) estimate {
	s := newSpectrum(c, e.WindowS)
	var place *panel.Point
	var weights []float64
	doubt, placeSigma := 4.0, anywhereSigma
	if at != nil {
		place = &at.Point
		weights, doubt = e.Baseline.weights(at.Point)
		doubt, placeSigma = max(doubt, 1), 0
	}
	table := e.Library.blend(e.Library.shares(place))
	est := e.weigh(e.compare(s, weights, usable), table, doubt)
	if clear := unclipped(c, usable); clear != nil {
		if other := e.weigh(e.compare(s, weights, clear), table, doubt); other.logJ > est.logJ {
			other.loudness = max(other.loudness, est.loudness)
			est = other
		}
	}
	est.interval = est.widened(placeSigma)
	if c.InRingDown {
		est.interval = est.widened(ringDownSigma)
	}
	switch {
	case c.IsClipped():
		est.hidden = "the signal clipped"
	case c.CutShort || s.heardSteps < enoughSteps:
		est.hidden = "the capture was cut short"
	}
	return est
}

// unclipped returns the usable sensors that did not clip, or nil if that is all or too few of them.
func unclipped(c *wave.Capture, usable []bool) []bool {
	clear, count := make([]bool, len(usable)), 0
	for sensor, ok := range usable {
		if clear[sensor] = ok && len(c.Clipped[sensor]) == 0; clear[sensor] {
			count++
		}
	}
	if count < 2 || slices.Equal(clear, usable) {
		return nil
	}
	return clear
}

// weigh trusts the references as far as the hit is like them, and the library beyond that.
func (e *Estimator) weigh(c comparison, table *Table, doubt float64) estimate {
	level, variance, misfit := e.Scatter.match(c.excess, c.noise, doubt)
	like := interval{logJ: 2 * level}.widened(2 * e.Widen * math.Sqrt(variance))

	other := e.Library.explain(table, c.excess, c.noise)
	unlike := other.energy.widened(surrogateSigma * other.strange)

	share := min(max(misfit/e.MisfitLimit-1, 0), 1)
	blend := func(a, b float64) float64 { return a + share*(b-a) }
	est := estimate{
		interval:  interval{blend(like.logJ, unlike.logJ), blend(like.below, unlike.below), blend(like.above, unlike.above)}.widened(driftSigma),
		contactMS: 1000 * other.contact * e.WindowS / steps, loudness: c.loudness(), unfamiliar: share > 0,
		strange: other.strange, misfit: misfit, lib: other.energy, fam: like,
	}
	// A force is √(mass·energy) over time, in any units.
	est.peakN = other.peak * math.Sqrt(e.ModalMassKG*math.Exp(est.logJ)) * steps / e.WindowS
	return est
}

func (est estimate) published() *impact.Energy {
	energy := &impact.Energy{
		NormalJ: math.Exp(est.logJ), LowJ: math.Exp(est.logJ - est.below), HighJ: math.Exp(est.logJ + est.above),
		AtLeast: est.hidden != "", ContactMS: &est.contactMS,
	}
	if est.peakN > 0 {
		energy.PeakForceN = &est.peakN
	}
	return energy
}
