package evaluate

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"panelwatch/engine/panel"
)

// LocationScore is equations 17 to 19 of the localisation paper. A hit that
// was missed or not located counts as off by the panel's diagonal, and as
// outside its ellipse.
type LocationScore struct {
	MeanMM     float64   `json:"mean_mm"`
	P90MM      float64   `json:"p90_mm"` // the error at 90% probability of detection
	MaxMM      float64   `json:"max_mm"`
	Coverage90 *float64  `json:"coverage90"` // the share inside their 90% ellipse; nil if the method gives none
	Unlocated  int       `json:"unlocated"`
	ErrorsMM   []float64 `json:"errors_mm"` // ascending, which is the empirical CDF
}

func (o outcome) errorMM(method string, diagonalMM float64) float64 {
	if estimate, ok := o.positions[method]; ok {
		return estimate.DistanceMM(o.At)
	}
	return diagonalMM
}

func scoreLocation(outcomes []outcome, method string, diagonalMM float64) *LocationScore {
	s := &LocationScore{}
	covered, bare := 0, 0
	for _, o := range outcomes {
		s.ErrorsMM = append(s.ErrorsMM, o.errorMM(method, diagonalMM))
		switch estimate, ok := o.positions[method]; {
		case !ok:
			s.Unlocated++
		case estimate.CovMM2 == [2][2]float64{}:
			bare++
		case estimate.Mahalanobis2(o.At) <= panel.ChiSquared90:
			covered++
		}
	}
	slices.Sort(s.ErrorsMM)
	s.MeanMM, s.P90MM, s.MaxMM = stat.Mean(s.ErrorsMM, nil), percentile90(s.ErrorsMM), slices.Max(s.ErrorsMM)
	if bare == 0 {
		s.Coverage90 = new(float64(covered) / float64(len(outcomes)))
	}
	return s
}

// percentile90 returns the least of some sorted values that nine tenths do not exceed.
func percentile90(sorted []float64) float64 { return sorted[(9*len(sorted)+9)/10-1] }
