package match

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/dsp"
	"panelwatch/engine/panel"
)

// weigh trusts each sensor as far as the references cover its path from a
// point, and clipped samples little. It returns how many sensors count.
func (s *search) weigh(at panel.Point) (sensors int) {
	const clippedWeight = 0.2
	clear(s.weights)
	n := s.samples()
	for j, variance := range s.field.Variance(at) {
		if s.hit.rows[j] == nil || s.Gains[j] == 0 {
			continue
		}
		sensors++
		weight := 1 / math.Sqrt(variance)
		for t := range n {
			s.weights[j*n+t] = weight
			// The band's filters carry a clipped sample's error on for about two more.
			from, to := s.hit.index(t-2, s.contactUS, hitLead, 0), s.hit.index(t, s.contactUS, hitLead, 0)
			for _, span := range s.hit.signal.Clipped[j] {
				if float64(span.From) <= to && float64(span.To) >= from {
					s.weights[j*n+t] = weight * clippedWeight
				}
			}
		}
	}
	s.freedom = float64(2 * sensors) // a sensor's errors are mostly one in timing and one in gain
	return sensors
}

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
	usualSensor, usualTime := 2*dsp.Median(bySensor)+tiny, floats.Sum(byTime)/float64(n)+tiny
	for i, w := range s.weights {
		if w > 0 {
			s.weights[i] /= math.Sqrt((1 + bySensor[i/n]/usualSensor) * (1 + byTime[i%n]/usualTime))
		}
	}
}
