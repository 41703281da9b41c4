package energy

import (
	"math"
	"slices"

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

func (i interval) joules() (low, middle, high float64) {
	return math.Exp(i.logJ - i.below), math.Exp(i.logJ), math.Exp(i.logJ + i.above)
}

// Standard deviations of log energy that no reference can show.
const (
	leastSigma    = 0.1 // a panel 45 °C off its calibration reads about a fifth off
	anywhereSigma = 0.5 // a hit that was not located
	ringDownSigma = 0.2
)

// enoughSteps is the least of the window that a whole estimate needs. The fade has then fallen to 5%.
const enoughSteps = 3 * fadeSteps

// longestContact is in steps. The fade hides the rest of a longer one, and how long it was.
const longestContact = 2 * fadeSteps

// estimate is the physical answer, before any class.
type estimate struct {
	interval
	contactMS  float64
	peakN      float64 // 0 if not known
	history    history
	loudness   float64
	unfamiliar bool
	located    bool
	hidden     string // what may hide a harder blow
}

func (e *Estimator) estimate(c *wave.Capture, at *panel.Estimate, usable []bool) estimate {
	s := newSpectrum(c, e.WindowS)
	if at != nil {
		s.heardFrom(e.Panel, at.Point, e.Spreading)
	}
	usable, disputed := e.withoutWeak(s, at, usable)
	est := e.weigh(e.compare(s, at, usable))
	if whole := unclipped(c, usable); whole != nil {
		if other := e.weigh(e.compare(s, at, whole)); other.logJ > est.logJ {
			other.loudness = max(other.loudness, est.loudness)
			est = other
		}
	}
	if est.located = at != nil; est.located {
		est.above += e.nearEdge(at.Point)
	} else {
		est.interval = est.widened(anywhereSigma)
	}
	if c.InRingDown {
		est.interval = est.widened(ringDownSigma)
	}
	second := swell(c, usable)
	// A soft tip's own release swells too.
	if afterMS := 1e3 * float64(second-c.Trigger) / c.RateHz; second > 0 && (!est.unfamiliar || afterMS > 1.5*est.contactMS) {
		est.interval = e.withSecondBlow(est.interval, c, second, usable)
	}
	switch {
	case c.IsClipped():
		est.hidden = "the signal clipped"
	case c.CutShort || s.heardSteps < enoughSteps:
		est.hidden = "the capture was cut short"
	case disputed:
		est.hidden = "one sensor heard far more than the rest"
	case second > 0:
		est.hidden = "a second blow may have followed"
	}
	return est
}

// nearEdge returns how much log energy may go unheard because a hit is nearer
// the supports than any reference, where the plate gives less.
func (e *Estimator) nearEdge(at panel.Point) float64 {
	least := 1.0
	for _, place := range e.Baseline.Places {
		least = min(least, openness(e.Panel, place.At))
	}
	return max(math.Log(least/max(openness(e.Panel, at), 1e-4))/2, 0)
}

// unclipped returns the usable sensors that did not clip, or nil if that is all or too few of them.
func unclipped(c *wave.Capture, usable []bool) []bool {
	whole, count := make([]bool, len(usable)), 0
	for sensor, ok := range usable {
		if whole[sensor] = ok && len(c.Clipped[sensor]) == 0; whole[sensor] {
			count++
		}
	}
	if count < 2 || slices.Equal(whole, usable) {
		return nil
	}
	return whole
}

// weigh trusts the references as far as the hit is like them, and the library beyond that.
func (e *Estimator) weigh(c comparison) estimate {
	scatter := c.place
	scatter.add(1, &e.Within)
	scatter.apart(c.noise)
	level, variance, misfit := scatter.match(c.excess)
	like := interval{logJ: 2 * level}.widened(2 * e.Widen * math.Sqrt(variance))

	// The library takes bands to be independent, so errors of place count on its level as well.
	variances := c.noise
	variances.add(0.5, c.place.variances())
	unlike := e.Library.explain(c.excess, variances)
	unlike.interval = unlike.widened(2 * math.Sqrt(c.place.common()))

	// Each test of likeness hands over between its limit and twice that.
	const strangeLimit = 0.4
	share := min(max(misfit/e.MisfitLimit, unlike.strange/(strangeLimit-e.Library.Lighter), 1), 2) - 1
	blend := func(a, b float64) float64 { return a + share*(b-a) }
	est := estimate{contactMS: 1000 * unlike.contact * e.WindowS / steps, history: unlike.history, loudness: c.loudness(), unfamiliar: share > 0.5}
	est.logJ = blend(like.logJ, unlike.logJ)
	est.below = max(blend(like.below, unlike.below), z95*leastSigma)
	est.above = max(blend(like.above, unlike.above), z95*leastSigma, unlike.logJ-est.logJ)
	switch {
	case slices.Min(c.noise[:]) > 1:
		est.hidden = "nothing stood above the noise"
	case est.unfamiliar && unlike.contact > longestContact:
		est.hidden = "the contact outlasted what was heard"
	}
	// A force is √(mass·energy) over time, in any units.
	est.peakN = unlike.peak * math.Sqrt(e.ModalMassKG*math.Exp(est.logJ)) * steps / e.WindowS
	return est
}

func (est estimate) published() *impact.Energy {
	energy := &impact.Energy{AtLeast: est.hidden != "", ContactMS: &est.contactMS}
	energy.LowJ, energy.NormalJ, energy.HighJ = est.joules()
	top := slices.Max(est.history[:])
	for _, force := range est.history {
		energy.ForceShape = append(energy.ForceShape, math.Round(100*force/top)/100)
	}
	if est.peakN > 0 {
		energy.PeakForceN = &est.peakN
	}
	return energy
}
