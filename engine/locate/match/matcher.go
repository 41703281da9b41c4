// Package match locates a hit by its waveforms.
//
// The plate is linear, so any hit at x is the references' response at x passed
// through one unknown causal filter, its force relative to theirs, which is the
// same for every sensor. The place where such a filter fits best is the answer.
// Signals are weighted by a decaying exponential, which favours the direct wave
// over reflections and, unlike any other window, commutes with filtering.
package match

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/arrival"
	"panelwatch/engine/dsp"
	"panelwatch/engine/locate/field"
	"panelwatch/engine/panel"
)

// Window says which part of a hit is compared, and in what band.
type Window struct {
	RateHz float64 // the band is from 1/60 to 1/4 of this
	TaperS float64 // the exponential's time constant
}

// Windows returns a coarse and a fine window for hits of a dominant frequency,
// whose waves take a mean time to reach the sensors. The coarse one has few
// false hollows and hears soft hits; the fine one is sharper.
func Windows(dominantHz, crossingS float64) (coarse, fine Window) {
	const (
		crossings, periods = 1.3, 0.4 // the taper lets the direct wave reach far sensors, and swing once
		samplesPerPeriod   = 10       // so the band ends at 2.5 times the dominant frequency
		mostTaperSamples   = 7        // bounds the cost of a fit
	)
	taperS := max(crossings*crossingS, periods/dominantHz)
	fine = Window{min(samplesPerPeriod*dominantHz, mostTaperSamples/taperS), taperS}
	return Window{fine.RateHz / 2, 2 * taperS}, fine
}

// samples is how many it takes for the taper to fall to 1/400.
func (w Window) samples() int { return int(math.Ceil(6 * w.TaperS * w.RateHz)) }

// tiny keeps a division by the size of a silent signal finite.
const tiny = 1e-300

// norm returns a length that is safe to divide by.
func norm(x []float64) float64 { return floats.Norm(x, 2) + tiny }

// Matcher holds the references' response over the plate. It is safe for concurrent use.
type Matcher struct {
	Window
	Gains []float64 // each sensor's sensitivity; 0 for one that the references did not hear
	Data  field.Data

	once  sync.Once
	field *field.Field
}

// Without returns the matcher less some places, with all else as it was fitted.
func (m *Matcher) Without(drop func(panel.Point) bool) *Matcher {
	return &Matcher{Window: m.Window, Gains: m.Gains, Data: m.Data.Without(drop)}
}

func (m *Matcher) prepare() { m.once.Do(func() { m.field = m.Data.Condition() }) }

// response returns the references' samples at a point, sensor after sensor.
func (m *Matcher) response(at panel.Point) []float64 {
	samples := make([]float64, len(m.Gains)*m.field.Columns)
	m.field.At(samples, at)
	return samples
}

// banded is a hit's signal in a window's band. Rows are nil for sensors left out.
type banded struct {
	Window
	signal *arrival.Signal
	rows   [][]float64
}

func (w Window) band(s *arrival.Signal) banded {
	b := banded{w, s, make([][]float64, len(s.Volts))}
	for j := range b.rows {
		if s.LeftOut[j] == "" {
			b.rows[j] = s.Band(j, w.RateHz/60, w.RateHz/4)
		}
	}
	return b
}

// index returns where a window's sample lies in the signal. The window starts
// some samples before the contact, and time runs slower by a stretch.
func (b banded) index(sample int, contactUS, lead, stretch float64) float64 {
	return ((contactUS-b.signal.StartUS)/1e6 + (float64(sample)-lead)*(1+stretch)/b.RateHz) * b.signal.RateHz
}

// cut returns the tapered samples, sensor after sensor, each divided by its gain.
// Beyond the ends of the signal they are zero.
func (b banded) cut(contactUS, lead, stretch float64, gains []float64) []float64 {
	n := b.samples()
	samples := make([]float64, len(b.rows)*n)
	for t := range n {
		at, taper := b.index(t, contactUS, lead, stretch), math.Exp(-float64(t)/(b.TaperS*b.RateHz))
		for j, row := range b.rows {
			if row != nil && gains[j] != 0 && at >= 1 && at < float64(len(row)-2) {
				samples[j*n+t] = taper * dsp.Cubic(row, at) / gains[j]
			}
		}
	}
	return samples
}
