package health

import (
	"cmp"
	"slices"

	"panelwatch/engine/panel"
)

// Monitor keeps the state of every sensor. It is not safe for concurrent use.
type Monitor struct {
	panel    *panel.Panel
	baseline Baseline
	channels []channel
	idle     idleWindow
	recent   []judgedHit // for TapCheck
}

// channel is the evidence about one sensor.
type channel struct {
	Sensor
	idle, weak, drowned, misfit, swapped suspicion
	partner                              int // the sensor that it last seemed swapped with
	stepVolts                            float64
	silent                               bool // nothing at all is heard between hits
	soundWhenSilent                      bool // it has answered a hit all the same
}

// suspicion gathers evidence of a fault, so that one odd hit or noisy moment
// neither raises the fault nor clears it.
type suspicion struct {
	weight int
	held   bool
	fault  Fault
	detail string
}

// proven is the weight of evidence that raises a fault. It lasts until none is left.
const proven = 12

func (s *suspicion) raise(weight int, fault Fault, detail string) {
	s.weight = min(s.weight+weight, proven)
	if s.weight == proven && (!s.held || fault != s.fault) {
		s.held, s.fault, s.detail = true, fault, detail
	}
}

func (s *suspicion) lower(weight int) {
	if s.weight -= weight; s.weight <= 0 {
		*s = suspicion{}
	}
}

// NewMonitor starts with every sensor sound.
func NewMonitor(p *panel.Panel, baseline Baseline) *Monitor {
	m := &Monitor{panel: p, baseline: baseline, channels: make([]channel, len(p.Sensors)), idle: newIdleWindow(len(p.Sensors))}
	for j, sensor := range p.Sensors {
		m.channels[j].Name = sensor.Name
		m.channels[j].soundWhenSilent = baseline.NoiseVolts != nil && baseline.NoiseVolts[j] == 0
	}
	return m
}

// Sensors returns the present state, in the panel's order.
func (m *Monitor) Sensors() []Sensor {
	sensors := make([]Sensor, len(m.channels))
	for j, c := range m.channels {
		sensors[j] = c.Sensor
	}
	return sensors
}

// settle gives each sensor its most telling fault, and reports whether any changed.
func (m *Monitor) settle() (changed bool) {
	for j := range m.channels {
		c := &m.channels[j]
		worst := cmp.Or(c.idle.ifHeld(), c.swapped.ifHeld(), c.drowned.ifHeld(), c.weak.ifHeld(), c.misfit.ifHeld())
		changed = changed || worst.fault != c.Fault
		c.Fault, c.Detail = worst.fault, worst.detail
	}
	return changed
}

func (s suspicion) ifHeld() suspicion {
	if !s.held {
		return suspicion{}
	}
	return s
}

// medianOf returns the lower median, sorting the values; it allocates nothing.
func medianOf(values []float64) float64 {
	slices.Sort(values)
	return values[(len(values)-1)/2]
}
