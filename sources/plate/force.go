package plate

import (
	"math"
	"slices"

	"panelwatch/engine/contact"
)

// Force is the history of the contact force.
type Force struct {
	Newtons []float64
	RateHz  float64
}

// PeakN returns the greatest force.
func (f Force) PeakN() float64 { return slices.Max(f.Newtons) }

// ContactMS returns the time from first touch to the last parting.
func (f Force) ContactMS() float64 { return 1000 * float64(len(f.Newtons)) / f.RateHz }

// Force returns the true force of a hit, to check estimates against.
func (p *Plate) Force(h Hit) Force {
	h = h.withDefaults()
	return Force{Newtons: strike(h, p.feltBy(h, solverHz), 0), RateHz: solverHz}
}

const (
	longestContactS = 0.1
	clearOfPlateS   = 0.001
)

// feltBy returns the plate at a hit's place and temperature.
func (p *Plate) feltBy(h Hit, rateHz float64) contact.Plate {
	felt := contact.Plate{Step: 1 / rateHz}
	for _, m := range p.modes {
		omega := m.omega * speedScale(h)
		felt.Modes = append(felt.Modes, contact.NewMode(omega, decayHz(omega), p.modalMassKG(), m.shape(h.At), felt.Step))
	}
	return felt
}

// strike returns the force in newtons at each step. The tip touches lateSteps after step 0.
func strike(h Hit, felt contact.Plate, lateSteps float64) []float64 {
	by := contact.Impactor{Mass: h.MassKG, Stiffness: float64(h.Tip), Speed: math.Sqrt(2 * h.Label().NormalJ() / h.MassKG), LateSteps: lateSteps}
	return felt.Strike(by, int(clearOfPlateS/felt.Step), int(longestContactS/felt.Step))
}
