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
	BIMAErrorMM float64     // 0 if it could not be fitted
	Weak        []WeakPlace // the worst first
	Unheard     []string    // sensors with no arrival in most references within reach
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
	errorsMM := t.errorsMM(t.answer)
	if t.Paper != nil {
		r.BIMAErrorMM = t.errorMM(opinions.byPaper)
	}
	r.MeanErrorMM, r.P90ErrorMM = stat.Mean(errorsMM, nil), dsp.Quantile(errorsMM, 0.9)
	// Places that fit by their symmetry prove little. The ellipses allow for that, so they bound the figures.
	if claimedMM := t.claimedMM(); claimedMM > 2*r.MeanErrorMM {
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
		if t.isUnheard(j) {
			r.Unheard = append(r.Unheard, sensor.Name)
		}
	}

	r.Used, r.Weak = len(t.examples), t.weakPlaces(errorsMM)
}

// isUnheard reports whether a sensor misses as many references as it times. A
// miss counts only if a farther sensor heard the hit, since waves die out on a large panel.
func (t *training) isUnheard(sensor int) bool {
	timed, missed := 0, 0
	for _, e := range t.examples {
		arrivalUS, reachMM := e.picks[t.Picker], 0.0
		for j, us := range arrivalUS {
			if !math.IsNaN(us) {
				reachMM = max(reachMM, e.at.DistanceMM(t.Panel.Sensors[j].At()))
			}
		}
		switch {
		case !math.IsNaN(arrivalUS[sensor]):
			timed++
		case e.at.DistanceMM(t.Panel.Sensors[sensor].At()) <= reachMM:
			missed++
		}
	}
	return missed >= timed
}

// claimedMM returns the root-mean-square error that the median trial's ellipse claims.
func (t *training) claimedMM() float64 {
	var radiiMM []float64
	for _, trial := range t.sampled() {
		if answer := t.answer(trial.opinions); answer != nil {
			radiiMM = append(radiiMM, math.Sqrt(answer.Cov.XX+answer.Cov.YY))
		}
	}
	if t.isSparse() {
		const share = 0.02 // of the diagonal: about what four to six places give on simulated panels
		return max(dsp.Median(radiiMM), share*t.Panel.DiagonalMM())
	}
	return dsp.Median(radiiMM)
}

// weakPlaces takes the error on each sampled trial.
func (t *training) weakPlaces(errorsMM []float64) (weak []WeakPlace) {
	const weaker, floors = 2.5, 5 // times the median error, and the least that an ellipse claims
	var at []panel.Point
	var values [][]float64
	for i, trial := range t.sampled() {
		at, values = append(at, trial.truth), append(values, errorsMM[i:i+1])
	}
	limitMM := max(weaker*dsp.Median(errorsMM), floors*t.floorMM())
	for _, place := range field.Pool(at, values) {
		if place.Values[0] > limitMM {
			weak = append(weak, WeakPlace{place.At, place.Values[0]})
		}
	}
	slices.SortStableFunc(weak, func(a, b WeakPlace) int { return cmp.Compare(b.ErrorMM, a.ErrorMM) })
	return weak
}
