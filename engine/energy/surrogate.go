package energy

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/contact"
	"panelwatch/engine/dsp"
	"panelwatch/engine/panel"
)

// surrogate is a simply supported plate of the panel's shape and lowest
// frequency, as felt at one place. It only has to say how the force changes
// from one impactor to another; the references supply the rest. Time is in
// steps of the window, and mass in modal masses, a quarter of the plate's.
type surrogate struct {
	felt     contact.Plate
	response fine // the strain energy in each bin, for a unit force
}

const (
	substeps     = 2
	topOmega     = 3.0 // radians a step
	singleModes  = 12  // higher ones are lumped
	lumpWidth    = 1.4
	dampingRatio = 0.015
	clearSteps   = 40
)

// newSurrogate takes the place as fractions of the panel's width and height.
func newSurrogate(p *panel.Panel, lowestOmega, u, v float64) *surrogate {
	type mode struct{ omega, shape2, heard2 float64 }
	aspect2 := p.WidthMM * p.WidthMM / (p.HeightMM * p.HeightMM)
	omega := func(m, n float64) float64 { return lowestOmega * (m*m + n*n*aspect2) / (1 + aspect2) }
	var modes []mode
	for m := 1.0; omega(m, 1) < topOmega; m++ {
		for n := 1.0; omega(m, n) < topOmega; n++ {
			next := mode{omega: omega(m, n), shape2: shape2(m*u, n*v)}
			for _, s := range p.Sensors {
				next.heard2 += shape2(m*s.XMM/p.WidthMM, n*s.YMM/p.HeightMM)
			}
			modes = append(modes, next)
		}
	}
	slices.SortStableFunc(modes, func(a, b mode) int { return cmp.Compare(a.omega, b.omega) })

	s := &surrogate{felt: contact.Plate{Step: 1.0 / substeps}}
	for i := 0; i < len(modes); {
		lump, damping, first := modes[i], dampingRatio, i
		for i++; first >= singleModes && i < len(modes) && modes[i].omega < lumpWidth*modes[first].omega; i++ {
			lump.omega += (modes[i].omega - lump.omega) / float64(i-first+1)
			lump.shape2 += modes[i].shape2
			damping = (lumpWidth - 1) / 2 // stands for its modes falling out of step
		}
		s.felt.Modes = append(s.felt.Modes, contact.NewMode(lump.omega, damping*lump.omega, 1, math.Sqrt(lump.shape2), s.felt.Step))
	}
	for _, m := range modes {
		decay := 1/fadeSteps + dampingRatio*m.omega
		for bin := range s.response {
			w := 2 * math.Pi * float64(bin) / steps
			re, im := m.omega*m.omega+decay*decay-w*w, 2*decay*w
			s.response[bin] += m.shape2 * m.heard2 * m.omega * m.omega / (re*re + im*im)
		}
	}
	return s
}

// Blow is what one impactor does with a unit of energy.
type Blow struct {
	Level      bands // log amplitudes
	LogContact float64
	LogPeak    float64 // of the force
}

// history is a force over its contact, as a share of its mean.
type history [16]float64

// strike drops an impactor. Against a rigid wall it would stay for dwell steps.
func (s *surrogate) strike(mass, dwell float64) (Blow, history) {
	speed := math.Sqrt(2 / mass)
	dent := dwell * speed / 2.943 // Hertz's solution
	force := s.felt.Strike(contact.Impactor{Mass: mass, Speed: speed, Stiffness: 2.5 / math.Pow(dent, 2.5)}, clearSteps*substeps, steps*substeps)

	t := transforms.Get().(*transform)
	defer transforms.Put(t)
	narrow := make([]float32, len(force))
	for i, f := range force {
		narrow[i] = float32(f)
	}
	dsp.Integrate(t.points[:], narrow, substeps)
	taper(t.points[:])
	power := t.power()
	for bin, response := range s.response {
		power[bin] *= response
	}
	var h history
	dsp.Integrate(h[:], narrow, float64(len(narrow))/float64(len(h)))
	floats.Scale(float64(len(h))/(floats.Sum(h[:])+tiny), h[:])
	return Blow{logOf(power.amplitudes()), math.Log(float64(len(force)) / substeps), math.Log(peak(force))}, h
}

// peak returns the greatest force that lasts: the bands say nothing of briefer spikes.
func peak(force []float64) (most float64) {
	const span = 5 * substeps
	var sum float64
	for i, f := range force {
		if sum += f; i >= span {
			sum -= force[i-span]
		}
		most = max(most, sum/span)
	}
	return most
}

// shape2 is the square of the first mode's shape. Higher modes take multiples of u and v.
func shape2(u, v float64) float64 {
	shape := math.Sin(math.Pi*u) * math.Sin(math.Pi*v)
	return shape * shape
}
