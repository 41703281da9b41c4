package health

import (
	"fmt"
	"math"

	"panelwatch/engine/detect"
)

// idleWindow adds up levels until there are enough to judge.
type idleWindow struct {
	cells           int
	squares, railed []float64
	ratios          []float64 // scratch
	judged          bool      // a whole window has been seen
}

// windowCells is a quarter of a second, at all but the lowest rates.
const windowCells = 250

func newIdleWindow(sensors int) idleWindow {
	return idleWindow{squares: make([]float64, sensors), railed: make([]float64, sensors), ratios: make([]float64, 0, sensors)}
}

// Idle takes the latest levels, and reports whether a fault came or went.
func (m *Monitor) Idle(levels []detect.Level) (changed bool) {
	w := &m.idle
	cells := levels[0].IdleCells
	if cells == 0 {
		return false
	}
	w.cells += cells
	for j, level := range levels {
		w.squares[j] += level.NoiseVolts * level.NoiseVolts * float64(cells)
		w.railed[j] += level.Railed * float64(cells)
		c := &m.channels[j]
		c.TriggerVolts, c.stepVolts = level.TriggerVolts, level.StepVolts
		if w.cells >= windowCells || !w.judged {
			c.NoiseVolts = math.Sqrt(w.squares[j] / float64(w.cells))
		}
	}
	if w.cells < windowCells {
		return false
	}
	for j, level := range levels {
		m.judgeIdle(j, w.railed[j]/float64(w.cells), level.Deaf)
	}
	w.cells, w.judged = 0, true
	clear(w.squares)
	clear(w.railed)
	return m.settle()
}

func (m *Monitor) judgeIdle(j int, railed float64, deaf bool) {
	const (
		mostRailed = 0.05
		noisier    = 6 // times what is expected of it
		quieter    = 10
		seen       = proven / 3 // three windows raise a fault, and twelve clear it
	)
	c := &m.channels[j]
	c.silent = c.NoiseVolts == 0
	c.soundWhenSilent = c.soundWhenSilent && c.NoiseVolts < c.stepVolts
	expected := m.expectedNoise(j)
	// Within a step of the converter, noise says nothing of what lies behind it.
	resolved := max(expected, c.stepVolts/2)
	suspect := func(fault Fault, detail func() string) {
		if !c.idle.held || c.idle.fault != fault {
			c.idle.raise(seen, fault, detail())
		} else {
			c.idle.weight = proven
		}
	}
	switch {
	case railed > mostRailed:
		suspect(Saturated, func() string {
			return fmt.Sprintf("at the converter's limit for %.0f%% of the time between hits; check its amplifier's offset, gain and ground", 100*railed)
		})
	case c.silent && !c.soundWhenSilent:
		suspect(Flat, func() string {
			return "no signal at all, not even noise; check its lead and amplifier, then tap the panel"
		})
	case c.NoiseVolts < expected/quieter && expected > 2*c.stepVolts && !c.soundWhenSilent:
		suspect(Flat, func() string {
			return fmt.Sprintf("only %s of noise where %s is expected; check its lead and amplifier", volts(c.NoiseVolts), volts(expected))
		})
	case c.NoiseVolts > noisier*resolved:
		suspect(Noisy, func() string {
			return fmt.Sprintf("%s of noise where %s is expected; check its lead, shield and ground", volts(c.NoiseVolts), volts(resolved))
		})
	case deaf:
		suspect(Noisy, func() string {
			return fmt.Sprintf("noise has raised its trigger level to %s, so light hits go unseen; stop the vibration or check the ground", volts(c.TriggerVolts))
		})
	default:
		c.idle.lower(1)
	}
}

// expectedNoise returns what all the sensors suggest that one's noise should
// be, allowing for how they differed at calibration.
func (m *Monitor) expectedNoise(j int) float64 {
	usual := func(k int) float64 {
		if m.baseline.NoiseVolts == nil || math.IsNaN(m.baseline.NoiseVolts[k]) {
			return 1
		}
		return max(m.baseline.NoiseVolts[k], m.channels[k].stepVolts/2)
	}
	ratios := m.idle.ratios[:0]
	for k, c := range m.channels {
		// A dead channel must not make the living seem noisy.
		if c.NoiseVolts > 0 {
			ratios = append(ratios, c.NoiseVolts/usual(k))
		}
	}
	if len(ratios) == 0 {
		return 0
	}
	return medianOf(ratios) * usual(j)
}

func volts(v float64) string {
	switch {
	case v < 1e-3:
		return fmt.Sprintf("%.3g µV", v*1e6)
	case v < 1:
		return fmt.Sprintf("%.3g mV", v*1e3)
	}
	return fmt.Sprintf("%.3g V", v)
}
