package energy

import (
	"math"
	"slices"

	"panelwatch/engine/dsp"
	"panelwatch/engine/panel"
)

// comparison is a hit's log amplitudes less the baseline's: its force against
// that of one joule of the references.
type comparison struct {
	excess bands
	noise  bands   // the variance of excess from noise
	place  Scatter // its covariance from how little is known of the place
}

// compare takes the sensors in use; nil means all. at is nil for a hit that was not located.
func (e *Estimator) compare(s *spectrum, at *panel.Estimate, use []bool) (c comparison) {
	c.excess, c.noise = s.levels(use)
	c.noise.add(1, e.Noise)
	baseline := e.Baseline.over(use)
	if at == nil {
		c.excess.add(-1, baseline.mean)
		c.place.add(1, &e.Between)
		for _, above := range baseline.above {
			c.place.along(1/float64(len(baseline.above)), above)
		}
		return c
	}
	weights, doubt := e.Baseline.weights(at.Point)
	level := baseline.blend(weights)
	c.excess.add(-1, level)
	c.place.add(doubt, &e.Between)

	major, minor, angle := at.Ellipse90()
	sin, cos := math.Sincos(angle)
	for _, axis := range [][2]float64{{major * cos, major * sin}, {-minor * sin, minor * cos}} {
		weights, _ := e.Baseline.weights(panel.Point{XMM: at.XMM + axis[0], YMM: at.YMM + axis[1]})
		change := baseline.blend(weights)
		change.add(-1, level)
		c.place.along(1/panel.ChiSquared90, change)
	}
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

// withoutWeak leaves out sensors that heard much less than the others did,
// against the references. One coming unstuck would pass for a softer hit.
// It also reports whether one sensor alone heard far more, so that all the rest may be weak.
func (e *Estimator) withoutWeak(s *spectrum, at *panel.Estimate, usable []bool) (sound []bool, disputed bool) {
	const weak, farMore = 0.65, 2.5
	var weights []float64
	if at != nil {
		weights, _ = e.Baseline.weights(at.Point)
	}
	gains := make([]float64, len(usable))
	for sensor, ok := range usable {
		if gains[sensor] = math.NaN(); ok {
			alone := make([]bool, len(usable))
			alone[sensor] = true
			var c comparison
			c.excess, c.noise = s.levels(alone)
			c.excess.add(-1, e.Baseline.over(alone).blend(weights))
			gains[sensor] = c.loudness() / 2
		}
	}
	// Sensors fail weak, and several may at once, so two that agree on more outvote the rest.
	ranked := slices.DeleteFunc(slices.Sorted(slices.Values(gains)), math.IsNaN)
	if len(ranked) == 0 {
		return usable, false
	}
	least := max(dsp.Median(ranked), ranked[max(len(ranked)-2, 0)]) + math.Log(weak)
	for _, gain := range gains {
		sound = append(sound, gain >= least)
	}
	return sound, ranked[len(ranked)-1] > least+math.Log(farMore/weak)
}
