package energy

import (
	"github.com/viterin/vek/vek32"

	"panelwatch/engine/wave"
)

// swells reports whether a capture grows louder after its onset. One blow rings down, so
// this is a second, too soon for the trigger to part them and too late for the fade to weigh.
func swells(c *wave.Capture, usable []bool) bool {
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
			return true
		}
		last = power
	}
	return false
}
