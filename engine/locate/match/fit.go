package match

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/arrival"
	"panelwatch/engine/dsp"
	"panelwatch/engine/locate/field"
	"panelwatch/engine/panel"
)

// Example is a reference's place and signal, with a first guess at its moment of contact.
type Example struct {
	At        panel.Point
	Signal    *arrival.Signal
	ContactUS float64
}

// referenceLead is how many samples of a reference come before its contact.
const referenceLead = 1

// reference is an example as it is brought into line with the others.
type reference struct {
	banded
	at        panel.Point
	contactUS float64
	values    []float64
}

// Fit learns the response from references made with much the same impactor.
// They differ in strength and timing, and sensors in gain, so all three are
// fitted against the part of the response that depends on the path alone.
func Fit(layout field.Layout, slownessUSPerMM float64, w Window, examples []Example) *Matcher {
	// The anisotropy is refined once the references roughly agree, and the hyperparameters with a round to spare.
	const rounds, steerAfter, tuneAfter = 5, 1, 3
	m := &Matcher{Window: w, Gains: make([]float64, len(layout.Sensors)), Data: field.Data{Layout: layout}}
	references := make([]*reference, len(examples))
	for i, e := range examples {
		references[i] = &reference{banded: w.band(e.Signal), at: e.At, contactUS: e.ContactUS}
		for j, row := range references[i].rows {
			if row != nil {
				m.Gains[j]++
			}
		}
	}
	// A sensor starts at 1 if most references heard it, and otherwise plays no part.
	for j, heard := range m.Gains {
		m.Gains[j] = math.Round(heard / float64(len(examples)))
	}
	for _, r := range references {
		r.values = r.cut(r.contactUS, referenceLead, 0, m.Gains)
		floats.Scale(1/norm(r.values), r.values)
	}
	m.pool(references)
	m.Data.Hyper = m.Data.Guess()
	// On a large plate, the response changes with every sample's worth of path.
	const samplesPerStep, mostFiner = 0.8, 3 // finer steps cost more knots
	m.Data.StepMM = min(m.Data.StepMM, max(samplesPerStep*1e6/(w.RateHz*slownessUSPerMM), m.Data.StepMM/mostFiner))
	for round := range rounds {
		m.align(references)
		switch round {
		case steerAfter:
			m.Data.Anisotropy = m.Data.Steer()
		case tuneAfter:
			m.Data.Hyper = m.Data.Tune()
		}
	}
	return m
}

func (m *Matcher) pool(references []*reference) {
	at, values := make([]panel.Point, len(references)), make([][]float64, len(references))
	for i, r := range references {
		at[i], values[i] = r.at, r.values
	}
	m.Data.Places = field.Pool(at, values)
}

// align moves each reference, then each sensor's gain, a step towards the shared response.
func (m *Matcher) align(references []*reference) {
	f, n := m.Data.Condition(), m.samples()
	cross, power := make([]float64, len(m.Gains)), make([]float64, len(m.Gains))
	for _, r := range references {
		shared := make([]float64, len(r.values))
		f.Shared(shared, r.at)
		r.alignTo(shared, m.Gains)
		for j, row := range r.rows {
			got, want := r.values[j*n:][:n], shared[j*n:][:n]
			if row == nil || m.Gains[j] == 0 {
				copy(got, want)
				continue
			}
			cross[j] += floats.Dot(got, want)
			power[j] += floats.Dot(want, want)
		}
	}
	floats.Div(cross, power)
	usual := dsp.Median(cross)
	for j, gain := range cross {
		if gain /= usual; math.Abs(gain) > 0.05 { // not NaN, nor too faint to divide by
			m.Gains[j] *= gain
			for _, r := range references {
				floats.Scale(1/gain, r.values[j*n:][:n])
			}
		}
	}
	m.pool(references)
}

// alignTo shifts and scales a reference to fit a target best.
func (r *reference) alignTo(target, gains []float64) {
	n, stepUS := r.samples(), 0.25e6/r.RateHz // a quarter of a sample
	target = slices.Clone(target)
	for j, row := range r.rows {
		if row == nil || gains[j] == 0 {
			clear(target[j*n:][:n])
		}
	}
	var likeness [3]float64
	for i := range likeness {
		values := r.cut(r.contactUS+float64(i-1)*stepUS, referenceLead, 0, gains)
		likeness[i] = floats.Dot(values, target) / norm(values)
	}
	// Go to the peak of the parabola through the three, or uphill if it has none.
	const mostSteps = 4
	steps := math.Copysign(mostSteps, likeness[2]-likeness[0])
	if bend := 2*likeness[1] - likeness[0] - likeness[2]; bend > 0 {
		steps = min(max((likeness[2]-likeness[0])/(2*bend), -mostSteps), mostSteps)
	}
	r.contactUS += steps * stepUS
	r.values = r.cut(r.contactUS, referenceLead, 0, gains)
	floats.Scale(math.Copysign(floats.Norm(target, 2), floats.Dot(r.values, target))/norm(r.values), r.values)
}
