package locate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"panelwatch/engine/arrival"
	"panelwatch/engine/dsp"
	"panelwatch/engine/locate/field"
	"panelwatch/engine/panel"
)

// Report is what training found out. Its errors are at places that were left out.
type Report struct {
	Used        int
	Unused      []Unused
	Method      string   // the stage that gives most answers
	Pickers     []string // those of the travel-time map; none for a table of arrival times
	MeanErrorMM float64
	P90ErrorMM  float64
	BIMAErrorMM float64
	Weak        []WeakPlace // the worst first
	Unheard     []string    // sensors with no arrival in most references
}

// Unused is a reference that the model does without.
type Unused struct {
	Index  int // among the references
	Reason string
}

// WeakPlace is where the error is well above the panel's usual.
type WeakPlace struct {
	At      panel.Point
	ErrorMM float64
}

func (t *training) describe(r *Report) {
	const weaker = 2.5
	errors := t.errorsMM(t.answer)
	r.Used, r.BIMAErrorMM = len(t.examples), t.errorMM(opinions.byPaper)
	r.MeanErrorMM, r.P90ErrorMM = stat.Mean(errors, nil), dsp.Quantile(errors, 0.9)
	// Places that fit by their symmetry prove little. The ellipses allow for that, so they bound the figures.
	var radiiMM []float64
	for _, trial := range t.sampled() {
		if answer := t.answer(trial.opinions); answer != nil {
			radiiMM = append(radiiMM, math.Sqrt(answer.Cov.XX+answer.Cov.YY))
		}
	}
	if claimedMM := dsp.Median(radiiMM); claimedMM > 2*r.MeanErrorMM {
		r.MeanErrorMM, r.P90ErrorMM = claimedMM, max(r.P90ErrorMM, 2*claimedMM)
	}
	switch {
	case t.Trust.PaperBest:
		r.Method = ByBIMA
	case t.Fine != nil:
		r.Method = ByMatch
	default:
		r.Method = ByMap
	}
	for _, term := range t.Map.Terms {
		if t.BandHz > 0 {
			r.Pickers = append(r.Pickers, arrival.Pickers[term.Picker].Describe(t.BandHz))
		}
	}
	for j, sensor := range t.Panel.Sensors {
		if !slices.Contains(t.Paper.Sensors, j) {
			r.Unheard = append(r.Unheard, sensor.Name)
		}
	}

	var at []panel.Point
	var values [][]float64
	for i, trial := range t.sampled() {
		at, values = append(at, trial.truth), append(values, errors[i:i+1])
	}
	limitMM := max(weaker*dsp.Median(errors), 5*t.floorMM())
	for _, place := range field.Pool(at, values) {
		if place.Values[0] > limitMM {
			r.Weak = append(r.Weak, WeakPlace{place.At, place.Values[0]})
		}
	}
	slices.SortStableFunc(r.Weak, func(a, b WeakPlace) int { return cmp.Compare(b.ErrorMM, a.ErrorMM) })
}
