package arrival

import (
	"fmt"
	"math"
	"slices"

	"github.com/viterin/vek"
	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/dsp"
)

// Picker is one way of timing a hit's arrival.
type Picker struct {
	HighPass float64 // the lower corner, as a multiple of the signal's band
	Level    float64 // the threshold, as a share of the channel's own peak
	AIC      bool    // go back from the threshold to where the variance changes
	// Dependable pickers suit most panels, and are those used with no references.
	Dependable bool
}

// PaperLevel is the threshold of the paper's normalised smoothed envelope threshold (NSET) picker.
const PaperLevel = 0.025

// Pickers lists those that training chooses from. Saved models know them by
// position, so a new one goes last.
var Pickers = []Picker{
	{HighPass: 0.7, Level: PaperLevel, Dependable: true},
	{HighPass: 0.3, Level: PaperLevel},
	{HighPass: 1.4, Level: PaperLevel, Dependable: true},
	{HighPass: 2.5, Level: PaperLevel, Dependable: true},
	{HighPass: 1, Level: 0.08},
	{HighPass: 2.5, Level: 0.08},
	{HighPass: 2.5, Level: 0.25},
	{HighPass: 0.3, Level: 0.05, AIC: true, Dependable: true},
	{HighPass: 1, Level: 0.05, AIC: true, Dependable: true},
}

// Describe names the picker as it is used at a band.
func (p Picker) Describe(bandHz float64) string {
	method := fmt.Sprintf("NSET %g%%", 100*p.Level)
	if p.AIC {
		method = "AIC"
	}
	return fmt.Sprintf("%s above %.3g kHz", method, p.HighPass*bandHz/1e3)
}

// Pick returns each sensor's arrival in microseconds from the start of the
// capture, or NaN where there is none.
func (s *Signal) Pick(p Picker) []float64 {
	const aboveNoise = 5
	arrivalUS, envelope := make([]float64, len(s.Volts)), make([]float64, len(s.Volts[0]))
	for j := range arrivalUS {
		arrivalUS[j] = math.NaN()
		if s.LeftOut[j] != "" {
			continue
		}
		band := s.Band(j, min(p.HighPass*s.BandHz, s.RateHz/4), 12*s.BandHz)
		vek.Abs_Into(envelope, band)
		dsp.LowPass(3*s.BandHz, s.RateHz).Apply(envelope)
		threshold := max(p.Level*vek.Max(envelope[s.quietEnd:]), aboveNoise*s.noise(band))
		at := crossing(envelope, s.quietEnd, threshold)
		if p.AIC && !math.IsNaN(at) {
			from, to := s.quietEnd/3, min(int(at+s.RateHz/s.BandHz/4)+2, len(band))
			at = float64(from) + varianceChange(band[from:to])
		}
		arrivalUS[j] = s.StartUS + at/s.RateHz*1e6
	}
	return arrivalUS
}

// crossing returns the fractional index at which x first reaches a level, or NaN.
func crossing(x []float64, from int, level float64) float64 {
	for i := max(from, 1); i < len(x); i++ {
		if x[i] >= level {
			if x[i-1] >= level {
				return float64(i - 1)
			}
			return float64(i) - (x[i]-level)/(x[i]-x[i-1])
		}
	}
	return math.NaN()
}

// varianceChange returns the split of x into two stationary parts with the least
// Akaike information criterion (Maeda's form), or NaN if x is too short.
func varianceChange(x []float64) float64 {
	const shortest = 4
	total := floats.Dot(x, x)
	floor := 1e-9 * total / float64(len(x)) // a noiseless channel has no logarithm
	best, least, before := math.NaN(), math.Inf(1), 0.0
	for k, v := range x {
		if n, m := float64(k), float64(len(x)-k); k >= shortest && m > 1 {
			if aic := n*math.Log(before/n+floor) + m*math.Log((total-before)/m+floor); aic < least {
				best, least = n-0.5, aic
			}
		}
		before += v * v
	}
	return best
}

// TDOA returns arrivals counted from the earliest of them. NaN stays NaN.
func TDOA(arrivalUS []float64) []float64 {
	tdoa := slices.Clone(arrivalUS)
	floats.AddConst(-Earliest(arrivalUS), tdoa)
	return tdoa
}

// Earliest returns the first arrival, or +Inf if there is none.
func Earliest(arrivalUS []float64) float64 {
	first := math.Inf(1)
	for _, at := range arrivalUS {
		if at < first {
			first = at
		}
	}
	return first
}

// Dependable returns the sensors that have an arrival in most rows.
func Dependable(arrivalUS [][]float64) (sensors []int) {
	for j := range arrivalUS[0] {
		timed := 0
		for _, row := range arrivalUS {
			if !math.IsNaN(row[j]) {
				timed++
			}
		}
		if 2*timed > len(arrivalUS) {
			sensors = append(sensors, j)
		}
	}
	return sensors
}

// Count returns how many sensors have an arrival.
func Count(arrivalUS []float64) int {
	return floats.Count(func(us float64) bool { return !math.IsNaN(us) }, arrivalUS)
}
