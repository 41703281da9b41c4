package arrival

import (
	"math"
	"slices"

	"github.com/viterin/vek"
	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/dsp"
	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

// Signal is the start of a hit, at a sample rate set by its band and not by
// its source, so that sources of any rate are picked alike.
type Signal struct {
	BandHz  float64 // the frequency that the pickers' corners are multiples of
	RateHz  float64
	StartUS float64     // the first sample, from the start of the capture
	Volts   [][]float64 // a row a sensor, with clipped peaks restored
	Clipped [][]wave.Span
	LeftOut []impact.LeftOut

	quietEnd int // samples before this hold only noise
}

// Prepare cuts out the start of a hit and finds the sensors that did not hear it.
func Prepare(c *wave.Capture, p *panel.Panel, bandHz float64) *Signal {
	const samplesPerPeriod, samplesWanted = 32, 2000
	periodsS := 6 / bandHz
	from := max(c.Trigger-int((periodsS+crossingS(p)/4)*c.RateHz), 0)
	to := min(c.Trigger+int((periodsS+crossingS(p))*c.RateHz)+1, c.Len())
	affordableHz := samplesWanted * c.RateHz / float64(to-from)
	rateHz := min(samplesPerPeriod*bandHz, max(affordableHz, min(c.RateHz, 8*bandHz)))
	step := c.RateHz / rateHz

	s := &Signal{BandHz: bandHz, RateHz: rateHz, StartUS: float64(from) / c.RateHz * 1e6, Clipped: make([][]wave.Span, len(c.Volts))}
	// A trigger fires late on a slow onset, by up to about a period.
	trigger := float64(c.Trigger-from) / step
	s.quietEnd = int(max(trigger-1.5*rateHz/bandHz, trigger/2))
	restored := slices.Clone(c.Volts)
	for j := range restored {
		if j < len(c.Clipped) && len(c.Clipped[j]) > 0 {
			restored[j] = slices.Clone(restored[j])
			for _, span := range c.Clipped[j] {
				if span.From < to {
					restorePeak(restored[j][:to], span)
					s.Clipped[j] = append(s.Clipped[j], wave.Span{From: int(float64(span.From-from) / step), To: int(float64(span.To-from)/step) + 1})
				}
			}
		}
	}
	s.Volts = dsp.Resample(restored, int(float64(to-from-1)/step)+1, float64(from), step)
	s.LeftOut = s.screen()
	return s
}

// restorePeak replaces a clipped run with the cubic that continues the slopes on either side.
func restorePeak(x []float32, span wave.Span) {
	before, after := span.From-1, span.To
	if before < 1 || after+1 >= len(x) {
		return
	}
	width := float32(after - before)
	rise, fall := (x[before]-x[before-1])*width, (x[after+1]-x[after])*width
	for i := span.From; i < span.To; i++ {
		t := float32(i-before) / width
		v := x[before] + (x[after]-x[before])*t*t*(3-2*t) + t*(1-t)*(rise*(1-t)-fall*t)
		if v*x[i] > x[i]*x[i] { // the truth is known to lie beyond the limit
			x[i] = v
		}
	}
}

// Band returns one sensor's samples between two corners.
func (s *Signal) Band(sensor int, lowHz, highHz float64) []float64 {
	x := slices.Clone(s.Volts[sensor])
	dsp.LowPass(highHz, s.RateHz).Apply(x)
	dsp.HighPass(lowHz, s.RateHz).Apply(x)
	return x
}

// noise returns a filtered channel's RMS before the hit.
func (s *Signal) noise(x []float64) float64 {
	quiet := x[s.quietEnd/3 : s.quietEnd] // the first samples hold the filters' start
	return math.Sqrt(floats.Dot(quiet, quiet) / float64(max(len(quiet), 1)))
}

// peak returns a filtered channel's largest magnitude during the hit.
func (s *Signal) peak(x []float64) float64 {
	if s.quietEnd == len(x) {
		return 0
	}
	return max(vek.Max(x[s.quietEnd:]), -vek.Min(x[s.quietEnd:]))
}

// screen names the sensors whose signal cannot be used.
func (s *Signal) screen() []impact.LeftOut {
	const (
		heard       = 7     // peak over RMS noise; noise alone reaches about 4
		distinct    = 40    // peak over RMS noise at which a 2.5% threshold meets the noise
		noisier     = 5     // than the median sensor
		faintestFit = 0.003 // of the median sensor's peak
	)
	noises, peaks := make([]float64, len(s.Volts)), make([]float64, len(s.Volts))
	for j := range s.Volts {
		band := s.Band(j, s.BandHz/2, 4*s.BandHz)
		noises[j], peaks[j] = s.noise(band), s.peak(band)
	}
	usualNoise, usualPeak := dsp.Median(noises), dsp.Median(peaks)
	leftOut := make([]impact.LeftOut, len(s.Volts))
	for j, peak := range peaks {
		switch {
		case noises[j] > noisier*usualNoise && peak < distinct*noises[j]:
			leftOut[j] = impact.Noisy
		case peak <= heard*noises[j] || peak <= faintestFit*usualPeak:
			leftOut[j] = impact.Dead
		}
	}
	return leftOut
}

// Swapped returns the signal with two sensors exchanged.
func (s *Signal) Swapped(a, b int) *Signal {
	swapped := *s
	swapped.Volts, swapped.Clipped, swapped.LeftOut = Exchange(s.Volts, a, b), Exchange(s.Clipped, a, b), Exchange(s.LeftOut, a, b)
	return &swapped
}

// Exchange returns a copy of a row with two sensors' entries exchanged.
func Exchange[T any](row []T, a, b int) []T {
	row = slices.Clone(row)
	row[a], row[b] = row[b], row[a]
	return row
}
