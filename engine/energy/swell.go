package energy

import (
	"github.com/viterin/vek/vek32"

	"panelwatch/engine/wave"
)

// swell returns the sample at which a capture grows louder after its onset, or 0. One blow rings
// down, so this is a second, too soon for the trigger to part them and too late for the fade to weigh.
func swell(c *wave.Capture, usable []bool) int {
	const (
		onsetS = 4e-3
		lagS   = 100e-6 // differencing takes out hum, and the slow bend of a soft blow
		louder = 1.25   // in power
	)
	half, lag := max(int(onsetS*c.RateHz/2), 8), max(int(lagS*c.RateHz), 1)
	var onset, last float64
	for n, from := 0, max(c.Trigger, lag); from+half <= c.Len(); n, from = n+1, from+half {
		var power float64
		for sensor, volts := range c.Volts {
			if usable[sensor] {
				distance := float64(vek32.Distance(volts[from:from+half], volts[from-lag:][:half]))
				power += distance * distance
			}
		}
		if n == 1 {
			onset = last + power
		}
		if n > 1 && last+power > louder*onset {
			return from
		}
		last = power
	}
	return 0
}

// withSecondBlow raises an interval to that of the blow which made a capture swell at some
// sample. Where that blow landed is not known, and when only to a millisecond or two.
func (e *Estimator) withSecondBlow(first interval, c *wave.Capture, swelled int, usable []bool) interval {
	hardest, late := first, *c
	for _, ms := range []float64{-2, -1, 0, 1} {
		late.Trigger = swelled + int(ms*c.RateHz/1e3)
		if second := e.weigh(e.compare(newSpectrum(&late, e.WindowS), nil, usable)); second.logJ > hardest.logJ {
			hardest = second.widened(anywhereSigma)
		}
	}
	hardest.below = min(hardest.below, hardest.logJ-first.logJ+first.below) // no less than the first alone
	return hardest
}
