// Package arrival finds when a hit reached each sensor: its dominant
// frequency, which sensors heard it, and picks by NSET and AIC.
package arrival

import (
	"math"
	"math/bits"

	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/dsp"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

// slowestMMPerS is below the flexural group speed of any panel in its working band.
const slowestMMPerS = 250e3

// crossingS is the longest that a wave can take to reach every sensor.
func crossingS(p *panel.Panel) float64 { return p.DiagonalMM() / slowestMMPerS }

// DominantHz returns the median frequency of the hit's rate of change, less
// the noise before it. The rate of change is what carries the arrival: a slow,
// large deflection does not count.
func DominantHz(c *wave.Capture, p *panel.Panel) float64 {
	quietEnd := c.Trigger * 2 / 3
	end := min(c.Trigger+int((crossingS(p)+1e-3)*c.RateHz)+16, c.Len())
	size := 1 << bits.Len(uint(end-quietEnd))
	fft := fourier.NewFFT(size)
	heard := loudest(c, quietEnd, end)
	hit := slopePower(fft, heard, quietEnd, end)
	noise := slopePower(fft, heard, max(quietEnd-size, 0), quietEnd)
	// A coarse converter is still before the hit, and adds its rounding noise only during it.
	var rounding float64
	for _, channel := range heard {
		step := float64(dsp.SmallestStep(channel[quietEnd:end], 1))
		rounding += step * step / 12
	}
	for bin := range noise {
		gain := 2 * math.Sin(math.Pi*float64(bin)/float64(size)) // of a first difference
		noise[bin] = max(noise[bin], rounding*gain*gain)
	}

	// Noise is taken off by quarter-octave, since single bins scatter too much.
	const noiseMargin = 3
	for from := 1; from < len(hit); {
		to := min(from+max(from/5, 1), len(hit))
		band := hit[from:to]
		if total := floats.Sum(band); total > 0 {
			floats.Scale(max(1-noiseMargin*floats.Sum(noise[from:to])/total, 1e-9), band)
		}
		from = to
	}
	hit[0] = 0
	below := floats.CumSum(hit, hit)
	half := below[len(below)-1] / 2
	bin := 1
	for bin < len(below)-1 && below[bin] < half {
		bin++
	}
	return float64(bin) * c.RateHz / float64(size)
}

// loudest returns the few channels that gained most signal between two sample indices.
func loudest(c *wave.Capture, from, to int) [][]float32 {
	const few = 3
	power := func(x []float32) float64 {
		if len(x) == 0 {
			return 0
		}
		return float64(vek32.Dot(x, x)) / float64(len(x))
	}
	losses, order := make([]float64, len(c.Volts)), make([]int, len(c.Volts))
	for j, channel := range c.Volts {
		losses[j] = 2*power(channel[:from]) - power(channel[from:to])
	}
	floats.ArgsortStable(losses, order)
	return dsp.Pick(c.Volts, order[:min(few, len(order))])
}

// slopePower returns the power spectrum of the first differences between two
// sample indices, summed over the channels.
func slopePower(fft *fourier.FFT, volts [][]float32, from, to int) []float64 {
	power := make([]float64, fft.Len()/2+1)
	count := to - from - 1
	if count < 8 {
		return power
	}
	taper := window.NewValues(window.Tukey{Alpha: 0.2}.Transform, count)
	slope, spectrum := make([]float64, fft.Len()), make([]complex128, len(power))
	for _, channel := range volts {
		for i, weight := range taper {
			slope[i] = weight * float64(channel[from+i+1]-channel[from+i])
		}
		for i, v := range fft.Coefficients(spectrum, slope) {
			power[i] += (real(v)*real(v) + imag(v)*imag(v)) / float64(count)
		}
	}
	return power
}
