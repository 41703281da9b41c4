package classify

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/dsp/fourier"

	"panelwatch/engine/dsp"
	"panelwatch/engine/wave"
)

// The paper's features: 152 bins, 26.67 Hz apart, of a 37.5 ms window.
const (
	bins    = 152
	windowS = 0.0375
	leadS   = 0.0005 // how long before the trigger the window opens

	fftSize = 1024 // every sample rate is brought to this many points a window
)

// spectrum holds amplitudes in volt-milliseconds: the bins of one sensor after another.
type spectrum []float32

func (s spectrum) sensors() int { return len(s) / bins }

func (s spectrum) sensor(i int) []float32 { return s[i*bins : (i+1)*bins] }

// windowStart returns the index of the window's first sample.
func windowStart(c *wave.Capture) int { return max(c.Trigger-int(math.Round(leadS*c.RateHz)), 0) }

// heardS returns how much of the window the capture fills.
func heardS(c *wave.Capture) float64 { return min(float64(c.Len()-windowStart(c))/c.RateHz, windowS) }

type transform struct {
	fft          *fourier.FFT
	points       [fftSize]float64
	coefficients [fftSize/2 + 1]complex128
}

var transforms = sync.Pool{New: func() any { return &transform{fft: fourier.NewFFT(fftSize)} }}

// newSpectrum transforms the window's first lengthS, and takes the rest to be silent.
func newSpectrum(c *wave.Capture, lengthS float64) spectrum {
	t := transforms.Get().(*transform)
	defer transforms.Put(t)

	// Holding each sample for its period dulls the higher bins by a sinc, which gain undoes.
	var gain [bins]float64
	for bin := range gain {
		if angle := math.Pi * float64(bin) / windowS / c.RateHz; angle < math.Pi/2 {
			gain[bin] = 1000 / c.RateHz
			if bin > 0 {
				gain[bin] *= angle / math.Sin(angle)
			}
		}
	}
	from := windowStart(c)
	to := min(from+int(math.Round(lengthS*c.RateHz)), c.Len())
	out := make(spectrum, len(c.Volts)*bins)
	for sensor, volts := range c.Volts {
		dsp.Integrate(t.points[:], volts[from:to], windowS*c.RateHz/fftSize)
		for bin, z := range t.fft.Coefficients(t.coefficients[:], t.points[:])[:bins] {
			out.sensor(sensor)[bin] = float32(math.Sqrt(real(z)*real(z)+imag(z)*imag(z)) * gain[bin])
		}
	}
	return out
}

// fill gives each sensor that is not usable its typical spectrum, scaled bin by
// bin as the others are. A silent channel would read as a softer hit.
func (s spectrum) fill(typical spectrum, usable []bool) {
	for dead, ok := range usable {
		if ok {
			continue
		}
		for bin := range bins {
			var heard, expected float32
			for live, ok := range usable {
				if ok {
					heard += s.sensor(live)[bin]
					expected += typical.sensor(live)[bin]
				}
			}
			s.sensor(dead)[bin] = typical.sensor(dead)[bin] * heard / expected
		}
	}
}

// stretch sets each bin to what the source has at that frequency times a factor.
func (s spectrum) stretch(source spectrum, factor float32) {
	for bin := range bins {
		at := min(float32(bin)*factor, bins-1)
		below := min(int(at), bins-2)
		share := at - float32(below)
		for first := 0; first < len(s); first += bins {
			s[first+bin] = source[first+below]*(1-share) + source[first+below+1]*share
		}
	}
}
