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

	bandCount = 12
	kneeBin   = 4.0 // bands are evenly spaced in log(bin + kneeBin)
)

// bands holds a value for each band, lowest first.
type bands [bandCount]float64

// fine holds a power for each bin.
type fine [bins]float64

var (
	bandStep = math.Log(1+bins/kneeBin) / bandCount
	// bandOf is each bin's place among the bands. It is shared between the two nearest.
	bandOf = func() (place fine) {
		for bin := range place {
			place[bin] = math.Log(1+float64(bin)/kneeBin) / bandStep
		}
		return place
	}()
	fade = func() (weights [steps]float64) {
		for i := range weights {
			weights[i] = math.Exp(-float64(i-leadSteps) / fadeSteps)
		}
		return weights
	}()
)

// topBin returns where a band ends.
func topBin(band int) float64 { return kneeBin * math.Expm1(float64(band+1)*bandStep) }

func (f *fine) bands() (b bands) {
	for bin, power := range f {
		band := int(bandOf[bin])
		share := bandOf[bin] - float64(band)
		b[band] += (1 - share) * power
		if band+1 < bandCount {
			b[band+1] += share * power
		}
	}
	return b
}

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

// spectrum is what the sensors heard of a hit. Powers are in V²·s².
type spectrum struct {
	signal, noise []bands // one a sensor
	fine          fine    // summed over the sensors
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
			s.fine[bin] += power[bin]
		}
		s.signal = append(s.signal, power.bands())
		s.noise = append(s.noise, noisePower(volts[:from], stride, c.RateHz))
	}
	return s
}

// taper rounds off the end of what was heard, which would otherwise splash into the high bands.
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
	return white.bands(), drift.bands()
}()

// noisePower judges the noise from the samples before a hit.
func noisePower(quiet []float32, stride, rateHz float64) (noise bands) {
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
		noise[band] = (white*stride*whiteBands[band] + drift*stride*stride*driftBands[band]) / (rateHz * rateHz)
	}
	return noise
}

// sum adds up the sensors in use. A nil use means all.
func sum(sensors []bands, use []bool) (total bands) {
	for sensor, b := range sensors {
		if use == nil || use[sensor] {
			for band, power := range b {
				total[band] += power
			}
		}
	}
	return total
}

// logAmplitude returns the log of the square root of each power.
func logAmplitude(power bands) bands {
	for band, p := range power {
		power[band] = math.Log(p+1e-300) / 2
	}
	return power
}

// levels returns the log amplitude of each band over the sensors in use, and
// the variance that noise adds to it.
func (s *spectrum) levels(use []bool) (level, variance bands) {
	power, noise := sum(s.signal, use), sum(s.noise, use)
	for band := range power {
		power[band] = max(power[band]-noise[band], noise[band]/4, 1e-300)
		share := noise[band] / power[band]
		variance[band] = share/8 + share*share
		if band >= s.heardBands {
			variance[band] = unheard
		}
	}
	return logAmplitude(power), variance
}

// unheard is the variance of a band that says nothing.
const unheard = 1e6
