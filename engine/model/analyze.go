package model

import (
	"math"
	"slices"

	"github.com/viterin/vek/vek32"

	"panelwatch/engine/arrival"
	"panelwatch/engine/gp"
	"panelwatch/engine/impact"
	"panelwatch/engine/locate"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

// Analyze locates and classes a hit. The caller gives the impact its ID.
func (m *Model) Analyze(c *wave.Capture) *impact.Impact {
	fix := m.Locator.Locate(c)
	hit := m.describe(fix)
	contact := contactIndex(c, fix.ArrivalUS)
	hit.File, hit.At, hit.TimeS = c.Origin, c.At.UTC(), c.TimeS(contact)

	for j, volts := range c.Volts {
		reading := &hit.Sensors[j]
		reading.PeakVolts = float64(max(vek32.Max(volts), -vek32.Min(volts)))
		reading.Clipped = len(c.Clipped[j]) > 0
		if us := fix.ArrivalUS[j]; !math.IsNaN(us) {
			reading.ArrivalS = new(c.TimeS(0) + us/1e6)
		}
	}
	usable := hit.Usable()
	if swap := fix.Swapped; swap != nil {
		rewired := *c
		rewired.Volts, rewired.Clipped = arrival.Exchange(c.Volts, swap[0], swap[1]), arrival.Exchange(c.Clipped, swap[0], swap[1])
		c = &rewired
	}
	if m.Classifier != nil {
		hit.Classifier = m.Classifier.Classify(c, usable)
	}
	verdict := m.Energy.Assess(c, hit.Position, usable, hit.Classifier)
	hit.Energy, hit.Class, hit.Reason = verdict.Energy, verdict.Class, verdict.Reason
	if fix.PoorFit && hit.Class == impact.Safe {
		hit.Class, hit.Reason = impact.Unknown, "it fits no place well; check the sensors and their order"
	}
	if fix.Rotated {
		hit.Reason = "restart the device, or check the order of the leads"
	}
	flag(hit, impact.EnergyUncalibrated, !m.Energy.Classes())
	flag(hit, impact.Unfamiliar, verdict.Unfamiliar)
	flag(hit, impact.Clipped, c.IsClipped())
	flag(hit, impact.CutShort, c.CutShort)
	flag(hit, impact.InRingDown, c.InRingDown)
	return hit
}

// AnalyzeArrivals locates a hit from a row of a table of arrival times.
func (m *Model) AnalyzeArrivals(arrivalUS []float64) *impact.Impact {
	return m.describe(m.Locator.LocateArrivals(arrivalUS))
}

// contactIndex returns the first arrival as a fractional sample index.
func contactIndex(c *wave.Capture, arrivalUS []float64) float64 {
	if first := arrival.Earliest(arrivalUS); !math.IsInf(first, 0) {
		return first / 1e6 * c.RateHz
	}
	return float64(c.Trigger)
}

// describe returns an impact of unknown class with all that a fix says.
func (m *Model) describe(fix locate.Fix) *impact.Impact {
	hit := &impact.Impact{Model: m.ID, Position: fix.Position, Method: fix.Method, BIMA: paperEstimate(fix.Paper), Class: impact.Unknown}
	hit.TDOAUS = make([]*float64, len(fix.ArrivalUS))
	for j, us := range arrival.TDOA(fix.ArrivalUS) {
		if !math.IsNaN(us) {
			hit.TDOAUS[j] = &us
		}
		hit.Sensors = append(hit.Sensors, impact.Reading{Name: m.Panel.Sensors[j].Name, LeftOut: fix.LeftOut[j]})
	}
	for _, j := range fix.Swapped {
		hit.Swapped = append(hit.Swapped, m.Panel.Sensors[j].Name)
	}
	flag(hit, impact.NotLocated, fix.Position == nil)
	flag(hit, impact.PoorFit, fix.PoorFit)
	flag(hit, impact.Rotated, fix.Rotated)
	flag(hit, impact.Uncalibrated, len(m.Places()) == 0)
	flag(hit, impact.OutsideGrid, fix.Outside)
	flag(hit, impact.SensorLeftOut, slices.ContainsFunc(fix.LeftOut, func(why impact.LeftOut) bool { return why != "" }))
	return hit
}

func paperEstimate(p *gp.Prediction) *impact.BIMA {
	if p == nil {
		return nil
	}
	paper := &impact.BIMA{
		Estimate: panel.EstimateOf(p.BIMA), Weights: map[string]float64{},
		Rivals: map[string]panel.Estimate{"bma": panel.EstimateOf(p.BMA)},
	}
	for k, kernel := range gp.Kernels[:len(p.Weights)] { // a model may be older than the last kernels
		paper.Weights[kernel.Name], paper.Rivals[kernel.Name] = p.Weights[k], panel.EstimateOf(p.Each[k])
	}
	return paper
}

func flag(hit *impact.Impact, flag impact.Flag, raised bool) {
	if raised {
		hit.Flags = append(hit.Flags, flag)
	}
}
