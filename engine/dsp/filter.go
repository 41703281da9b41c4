// Package dsp holds the signal processing that the engine's steps share.
package dsp

import "math"

// Biquad is a second-order filter section:
// y[n] = B0·x[n] + B1·x[n−1] + B2·x[n−2] − A1·y[n−1] − A2·y[n−2].
type Biquad struct{ B0, B1, B2, A1, A2 float64 }

// LowPass returns a second-order Butterworth low-pass. The corner is kept below Nyquist.
func LowPass(cornerHz, rateHz float64) Biquad {
	k, f := butterworth(cornerHz, rateHz)
	f.B0 *= k * k
	f.B1, f.B2 = 2*f.B0, f.B0
	return f
}

// HighPass returns a second-order Butterworth high-pass. The corner is kept below Nyquist.
func HighPass(cornerHz, rateHz float64) Biquad {
	_, f := butterworth(cornerHz, rateHz)
	f.B1, f.B2 = -2*f.B0, f.B0
	return f
}

// butterworth returns the prewarped corner, and the poles with their gain in B0.
func butterworth(cornerHz, rateHz float64) (k float64, poles Biquad) {
	k = math.Tan(math.Pi * min(cornerHz/rateHz, 0.45))
	gain := 1 / (1 + math.Sqrt2*k + k*k)
	return k, Biquad{B0: gain, A1: 2 * (k*k - 1) * gain, A2: (1 - math.Sqrt2*k + k*k) * gain}
}

// Apply filters x in place, as if x[0] had always been there, so that an
// offset causes no transient.
func (f Biquad) Apply(x []float64) {
	if len(x) == 0 {
		return
	}
	settled := x[0] * (f.B0 + f.B1 + f.B2) / (1 + f.A1 + f.A2)
	s1, s2 := settled-f.B0*x[0], f.B2*x[0]-f.A2*settled
	for i, in := range x {
		out := f.B0*in + s1
		s1 = f.B1*in + s2 - f.A1*out
		s2 = f.B2*in - f.A2*out
		x[i] = out
	}
}

// Widen returns a float64 copy of x.
func Widen(x []float32) []float64 {
	wide := make([]float64, len(x))
	for i, v := range x {
		wide[i] = float64(v)
	}
	return wide
}
