package energy

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"panelwatch/engine/dsp"
)

// lowestOmega returns the plate's first resonance in the references, in radians a step of the window.
func lowestOmega(samples []sample, windowS float64) float64 {
	const (
		mostSamples = 24
		points      = 512 // over two windows, of which a capture may fill only a part
		padding     = 4
		mostFall    = 3.5 // in log power, below the strongest
		// A plate slower than this many cycles a window acts as an endless one.
		leastCycles = 0.7
	)
	fft, x := fourier.NewFFT(padding*points), make([]float64, padding*points)
	logPower, count := make([]float64, padding*points/4), min(len(samples), mostSamples)
	var coefficients []complex128
	for n := range count {
		c := samples[n*len(samples)/count].capture
		stride, power := 2*windowS*c.RateHz/points, make([]float64, len(logPower))
		for _, volts := range c.Volts {
			dsp.Integrate(x[:points], volts[c.Trigger:], stride)
			keepRinging(x[:min(int(float64(c.Len()-c.Trigger)/stride), points)])
			coefficients = fft.Coefficients(coefficients, x)
			for bin, z := range coefficients[:len(power)] {
				power[bin] += real(z)*real(z) + imag(z)*imag(z)
			}
		}
		for bin, p := range power {
			logPower[bin] += math.Log(p+tiny) / float64(count)
		}
	}
	cycles, strongest := leastCycles, slices.Max(logPower)
	for bin := range len(logPower) - 1 {
		if logPower[bin] >= logPower[bin+1] && logPower[bin] > strongest-mostFall {
			cycles = max(float64(bin)/(2*padding), leastCycles)
			break
		}
	}
	return 2 * math.Pi * cycles / steps
}

// keepRinging hides the blow at the start of x, and the amplifier's slow recovery from it.
func keepRinging(x []float64) {
	if len(x) < 16 {
		return
	}
	clear(x[:len(x)/16])
	x = x[len(x)/16:]
	times, weights := make([]float64, len(x)), window.Hann(slices.Repeat([]float64{1}, len(x)))
	floats.Span(times, 0, 1)
	start, slope := stat.LinearRegression(times, x, weights, false)
	for i, t := range times {
		x[i] = weights[i] * (x[i] - start - slope*t)
	}
}
