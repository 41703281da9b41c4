package plate

import (
	"math"
	"slices"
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
	return Force{Newtons: p.contact(h, p.oscillators(h, solverHz), solverHz, 0), RateHz: solverHz}
}

const (
	longestContactS = 0.1
	clearOfPlateS   = 0.001 // a rebounding impactor that has been clear this long has gone
)

// contact solves the impactor against the plate and returns the force at each
// step. The tip touches lateSteps after step 0.
func (p *Plate) contact(h Hit, oscillators []oscillator, rateHz, lateSteps float64) []float64 {
	dt := 1 / rateHz
	speed := math.Sqrt(2 * h.Label().NormalJ() / h.MassKG)
	tip := -lateSteps * speed * dt
	tipBefore := tip - speed*dt

	shapes, now, before := make([]float64, len(p.modes)), make([]float64, len(p.modes)), make([]float64, len(p.modes))
	give := dt * dt / h.MassKG // how far one newton, for one step, parts tip and plate
	for i, m := range p.modes {
		shapes[i] = m.shape(h.At)
		give += oscillators[i].b * shapes[i]
	}

	var newtons []float64
	var force float64
	dent, dentBefore, touched := tip, tipBefore, 0
	for step := range int(longestContactS * rateHz) {
		if tip < tipBefore && float64(step-touched) > clearOfPlateS*rateHz {
			break
		}
		var surface float64
		for i, o := range oscillators {
			amplitude := now[i] + o.b*force // the last step's force, added late to save a pass
			now[i], before[i] = o.a1*amplitude-o.a2*before[i], amplitude
			surface += now[i] * shapes[i]
		}
		tip, tipBefore = 2*tip-tipBefore, tip
		// Averaging the dent over three steps keeps the stiffest tip stable.
		force = hertz(float64(h.Tip), (tip-surface+2*dent+dentBefore)/4, give/4)
		dent, dentBefore = tip-surface-give*force, dent
		tip -= force * dt * dt / h.MassKG
		newtons = append(newtons, force)
		if force > 0 {
			touched = step
		}
	}
	return newtons[:touched+1]
}

// hertz solves force = stiffness·(dent − give·force)^1.5 by Newton's method.
func hertz(stiffness, dent, give float64) float64 {
	if dent <= 0 {
		return 0
	}
	left := dent
	for range 8 {
		slope := give * stiffness * math.Sqrt(left)
		left -= (left + slope*left - dent) / (1 + 1.5*slope)
	}
	return stiffness * left * math.Sqrt(left)
}
