// Package contact solves a blow: a mass on a Hertz spring, against a plate
// given as a sum of damped modes. Any consistent units will do.
package contact

import "math"

// Mode is one standing wave, stepped as next = A1·now − A2·before + B·force.
type Mode struct {
	A1, A2, B float64
	Shape     float64 // its value at the place struck
}

// NewMode returns a mode of angular frequency omega whose amplitude falls as exp(−decay·t).
func NewMode(omega, decay, modalMass, shape, step float64) Mode {
	sin, cos := math.Sincos(omega * step)
	r := math.Exp(-decay * step)
	return Mode{A1: 2 * r * cos, A2: r * r, B: r * sin * step / (omega * modalMass) * shape, Shape: shape}
}

// Plate is a plate as felt at one place.
type Plate struct {
	Modes []Mode
	Step  float64 // the time step that Modes were made for
}

// Impactor is a mass whose tip pushes back with Stiffness·dent^1.5.
type Impactor struct {
	Mass, Stiffness, Speed float64
	LateSteps              float64 // how long after step 0 the tip touches
}

// Strike returns the force at each step, up to the last parting or maxSteps.
// A rebounding impactor that has been clear for clearSteps has gone.
func (p Plate) Strike(by Impactor, clearSteps, maxSteps int) []float64 {
	tip := -by.LateSteps * by.Speed * p.Step
	tipBefore := tip - by.Speed*p.Step
	recoil := p.Step * p.Step / by.Mass
	give := recoil // how far a unit force, for one step, parts tip and plate
	for _, m := range p.Modes {
		give += m.B * m.Shape
	}

	now, before := make([]float64, len(p.Modes)), make([]float64, len(p.Modes))
	var forces []float64
	var force float64
	dent, dentBefore, touched := tip, tipBefore, 0
	for step := range maxSteps {
		if tip < tipBefore && step-touched > clearSteps {
			break
		}
		var surface float64
		for i := range p.Modes {
			m := &p.Modes[i]
			amplitude := now[i] + m.B*force // the last step's force, added late to save a pass
			now[i], before[i] = m.A1*amplitude-m.A2*before[i], amplitude
			surface += now[i] * m.Shape
		}
		tip, tipBefore = 2*tip-tipBefore, tip
		force = hertz(by.Stiffness, dentBefore, tip-surface, give)
		dent, dentBefore = tip-surface-give*force, dent
		tip -= force * recoil
		forces = append(forces, force)
		if force > 0 {
			touched = step
		}
	}
	return forces[:touched+1]
}

// hertz returns the mean force as the dent goes from before to free − give·force.
// Its work is then exactly the change in the tip's energy, which keeps the stiffest tip stable.
func hertz(stiffness, before, free, give float64) float64 {
	if before <= 0 && free <= 0 {
		return 0
	}
	spring := func(dent float64) (force, energy float64) {
		dent = max(dent, 0)
		force = stiffness * dent * math.Sqrt(dent)
		return force, force * dent / 2.5
	}
	forceBefore, energyBefore := spring(before)
	// Newton's method falls straight to the root, as the mean force is convex in the dent.
	for dent := free; ; {
		mean, slope := forceBefore, 0.75*stiffness*math.Sqrt(max(before, 0))
		if moved := dent - before; math.Abs(moved) > 1e-6*math.Abs(before) {
			now, energy := spring(dent)
			mean = (energy - energyBefore) / moved
			slope = (now - mean) / moved
		}
		change := (dent - free + give*mean) / (1 + give*slope)
		dent -= change
		if !(change > 1e-4*math.Abs(dent)) { // what remains is of the order of its square
			return (free - dent) / give
		}
	}
}
