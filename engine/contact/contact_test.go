package contact

import (
	"math"
	"slices"
	"testing"

	"panelwatch/internal/expect"
)

func TestARigidWallGivesHertzsSolution(t *testing.T) {
	const step = 1e-3
	forces := Plate{Step: step}.Strike(Impactor{Mass: 2, Stiffness: 50, Speed: 3}, 10, 1e5)
	dent := math.Pow(1.25*2*3*3/50, 0.4)
	expect.Near(t, "the contact time", step*float64(len(forces)), 2.943*dent/3, 0.02)
	expect.Near(t, "the peak", slices.Max(forces), 50*math.Pow(dent, 1.5), 0.02)
}

func TestAHeavyMassOnAStiffTipFeelsOnlyThePlatesSpring(t *testing.T) {
	const step, omega, mass = 1e-3, 100, 400
	plate := Plate{Modes: []Mode{NewMode(omega, 0, 1, 1, step)}, Step: step}
	forces := plate.Strike(Impactor{Mass: mass, Stiffness: 1e12, Speed: 1}, 100, 1e5)
	var impulse float64
	for _, f := range forces {
		impulse += f * step
	}
	expect.Near(t, "the contact time", step*float64(len(forces)), math.Pi*math.Sqrt(mass)/omega, 0.02)
	expect.Near(t, "the impulse", impulse, 2*mass, 0.02)
}

func TestStrikeStopsAtItsLimit(t *testing.T) {
	if n := len(Plate{Step: 1}.Strike(Impactor{Mass: 1, Stiffness: 1e-9, Speed: 1}, 10, 50)); n != 50 {
		t.Errorf("%d steps, want 50", n)
	}
}
