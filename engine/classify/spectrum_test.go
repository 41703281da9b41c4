package classify

import (
	"math"
	"slices"
	"testing"

	"panelwatch/engine/wave"
)

// tones returns a capture of whole-bin sine waves of 2 V, one a sensor, which fill the window.
func tones(rateHz float64, atBins ...int) *wave.Capture {
	c := &wave.Capture{RateHz: rateHz}
	for _, bin := range atBins {
		row := make([]float32, int(0.05*rateHz))
		for i := range row {
			row[i] = float32(2 * math.Sin(2*math.Pi*float64(bin)/windowS*float64(i)/rateHz))
		}
		c.Volts = append(c.Volts, row)
	}
	return c
}

func TestSpectrumIsInHertzAndVoltsAtAnyRate(t *testing.T) {
	atBins := []int{3, 60, 151} // the last is the paper's 4,027 Hz
	for _, rateHz := range []float64{10e3, 22050, 40e3, 44100, 48e3, 200e3, 2e6} {
		s := newSpectrum(tones(rateHz, atBins...), windowS)
		for sensor, bin := range atBins {
			const want = 2 * 1000 * windowS / 2
			amplitudes := s.sensor(sensor)
			if got := amplitudes[bin]; math.Abs(float64(got)/want-1) > 0.05 {
				t.Errorf("%g S/s: bin %d holds %g V·ms, want %g", rateHz, bin, got, want)
			}
			if amplitudes[bin] = 0; slices.Max(amplitudes) > 0.06*want {
				t.Errorf("%g S/s: bin %d leaks %g V·ms", rateHz, bin, slices.Max(amplitudes))
			}
		}
	}
}

func TestSpectrumIsEmptyAboveNyquist(t *testing.T) {
	s := newSpectrum(tones(4000, 10), windowS)
	if s[10] == 0 || slices.Max(s[76:]) != 0 {
		t.Errorf("the tone has %g and the bins above 2 kHz up to %g", s[10], slices.Max(s[76:]))
	}
}

func TestFillScalesADeadSensorAsTheLiveOnes(t *testing.T) {
	levels := func(each ...float32) (s spectrum) {
		for _, level := range each {
			s = append(s, slices.Repeat([]float32{level}, bins)...)
		}
		return s
	}
	s := levels(3, 0, 12)
	s.fill(levels(1, 2, 4), []bool{true, false, true})
	if !slices.Equal(s, levels(3, 6, 12)) {
		t.Errorf("the dead sensor has %g, want 6", s.sensor(1)[0])
	}
}
