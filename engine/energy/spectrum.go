package energy

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/dsp/fourier"

	"panelwatch/engine/dsp"
	"panelwatch/engine/wave"
)

// Every hit is brought to the same number of steps a window, and faded by an
// exponential. Under that window a response is still force times plate, bin by
// bin, so the ratio of two hits at one place is the ratio of their forces.
const (
	fullWindowS = 0.0256
	steps       = 1024
	leadSteps   = 20 // before the trigger
	fadeSteps   = 200.0
	bins        = 340
)

var fade = func() (weights [steps]float64) {
	for i := range weights {
		weights[i] = math.Exp(-float64(i-leadSteps) / fadeSteps)
	}
	return weights
}()

type transform struct {
	fft          *fourier.FFT
	points       [steps]float64
	coefficients [steps/2 + 1]complex128
}

var transforms = sync.Pool{New: func() any { return &transform{fft: fourier.NewFFT(steps)} }}

// power fades and transforms the points.
func (t *transform) power() (f fine) {
	for i, weight := range &fade {
		t.points[i] *= weight
	}
	for bin, z := range t.fft.Coefficients(t.coefficients[:], t.points[:])[:bins] {
		f[bin] = real(z)*real(z) + imag(z)*imag(z)
	}
	return f
}

// spectrum is what the sensors heard of a hit. Amplitudes are in volt-seconds.
type spectrum struct {
	signal, noise []bands // one a sensor
	heardBands    int     // how many lie well below the sample rate
	heardSteps    float64
}

func newSpectrum(c *wave.Capture, windowS float64) *spectrum {
	t := transforms.Get().(*transform)
	defer transforms.Put(t)
	trigger := float64(c.Trigger)
	stride, rateBin := windowS*c.RateHz/steps, windowS*c.RateHz
	s := &spectrum{heardSteps: min((float64(c.Len())-trigger)/stride+leadSteps, steps)}
	for s.heardBands < bandCount && topBin(s.heardBands) < 0.3*rateBin {
		s.heardBands++
	}
	// Holding each sample for its period dulls the higher bins by a sinc, which gain undoes.
	var gain fine
	for bin := range gain {
		angle := min(math.Pi*(float64(bin)+1e-9)/rateBin, math.Pi/2)
		gain[bin] = math.Pow(angle/math.Sin(angle)/c.RateHz, 2)
	}
	// A capture with little before the hit starts late in the window.
	late := max(int(math.Ceil(leadSteps-trigger/stride)), 0)
	from := min(max(int(math.Round(trigger-float64(leadSteps-late)*stride)), 0), c.Len())
	for _, volts := range c.Volts {
		clear(t.points[:late])
		dsp.Integrate(t.points[late:], volts[from:], stride)
		taper(t.points[:max(int(s.heardSteps), 0)])
		power := t.power()
		for bin := range power {
			power[bin] *= gain[bin]
		}
		s.signal = append(s.signal, power.amplitudes())
		s.noise = append(s.noise, noiseIn(volts[:from], stride, c.RateHz))
	}
	return s
}

// taper rounds off the end of what was heard, which would otherwise splash into other bins.
func taper(points []float64) {
	length := len(points) / 4
	for i := range length {
		x := float64(i) / float64(length)
		points[len(points)-1-i] *= x * x * (3 - 2*x)
	}
}

// whiteBands and driftBands are the spectra of unit noise in each step, and of
// a unit of hum or vibration, which is taken to lie in the lowest bins.
var whiteBands, driftBands = func() (bands, bands) {
	const driftBins = 12
	var white, drift fine
	for bin := range white {
		white[bin] = fadeSteps / 2
		drift[bin] = fadeSteps / 2 * steps / driftBins / (1 + math.Pow(float64(bin)/driftBins, 2))
	}
	return white.amplitudes(), drift.amplitudes()
}()

// noiseIn judges the noise from the samples before a hit.
func noiseIn(quiet []float32, stride, rateHz float64) (noise bands) {
	if len(quiet) < 4 {
		return noise
	}
	var total, rough float64
	for i, v := range quiet[1:] {
		total += float64(v * v)
		rough += float64((v - quiet[i]) * (v - quiet[i]))
	}
	n := float64(len(quiet) - 1)
	white := rough / 2 / n
	drift := max(total/n-1.3*white, 0) + white/n/2 // the offset that was taken out is itself noisy
	for band := range noise {
		noise[band] = math.Hypot(math.Sqrt(white*stride)*whiteBands[band], math.Sqrt(drift)*stride*driftBands[band]) / rateHz
	}
	return noise
}

// levels returns the log amplitude of each band over the sensors in use, and
// the variance that noise adds to it.
func (s *spectrum) levels(use []bool) (level, variance bands) {
	signal, noise := sum(s.signal, use), sum(s.noise, use)
	for band := range signal {
		power := max(signal[band]*signal[band]-noise[band]*noise[band], noise[band]*noise[band]/4, tiny)
		share := noise[band] * noise[band] / power
		level[band], variance[band] = math.Log(power)/2, share/8+share*share
		if band >= s.heardBands || power == tiny {
			variance[band] = unheard
		}
	}
	return level, variance
}

// unheard is the variance of a band that says nothing.
const unheard = 1e6
