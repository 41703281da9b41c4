package evaluate

import (
	"math"
	"slices"

	"panelwatch/engine/dsp"
	"panelwatch/engine/impact"
)

// NoAnswer is the class of a hit that was missed, or that a method passed over.
const NoAnswer impact.Class = "missed"

// Answers lists the columns of a confusion matrix. Its rows are impact.Graded.
var Answers = []impact.Class{impact.Safe, impact.Warning, impact.Danger, impact.Unknown, NoAnswer}

// EnergyScore is how one method classed the hits that have a class.
type EnergyScore struct {
	F1          *float64     `json:"f1"`           // the mean over the true classes; nil if no hit has one
	Confusion   [][]int      `json:"confusion"`    // see Answers
	Downgraded  int          `json:"downgraded"`   // given a milder class than the truth, or none
	WronglySafe int          `json:"wrongly_safe"` // of those, the ones that raised no alert
	Joules      *JoulesScore `json:"joules,omitempty"`
}

// JoulesScore is the error in the energy of the blow's normal component, as a
// share of the truth. A hit with no estimate counts as wholly wrong.
type JoulesScore struct {
	Hits       int     `json:"hits"`
	Median     float64 `json:"median_error"`
	P90        float64 `json:"p90_error"`
	MedianJ    float64 `json:"median_error_j"`
	InInterval float64 `json:"in_interval"` // the share whose interval holds the truth
}

// IsDowngrade reports whether an answer makes less of a hit than it deserves.
// Unknown does not, since it alerts as "inspect".
func IsDowngrade(truth, answer impact.Class) bool {
	return truth != impact.Safe && answer != impact.Unknown && answer.Severity() < truth.Severity()
}

func scoreClasses(outcomes []outcome, method string) *EnergyScore {
	s := &EnergyScore{}
	for range impact.Graded {
		s.Confusion = append(s.Confusion, make([]int, len(Answers)))
	}
	truths, given := make([]int, len(impact.Graded)), make([]int, len(Answers))
	for _, o := range outcomes {
		answer, ok := o.classes[method]
		if !ok {
			answer = NoAnswer
		}
		row, column := slices.Index(impact.Graded, o.Class), slices.Index(Answers, answer)
		if row < 0 {
			continue
		}
		s.Confusion[row][column]++
		truths[row]++
		given[column]++
		if IsDowngrade(o.Class, answer) {
			if s.Downgraded++; answer == impact.Safe || answer == NoAnswer {
				s.WronglySafe++
			}
		}
	}
	var sum, classes float64
	for class, count := range truths {
		if count > 0 {
			sum += 2 * float64(s.Confusion[class][class]) / float64(count+given[class])
			classes++
		}
	}
	if classes > 0 {
		s.F1 = new(sum / classes)
	}
	return s
}

// scoreJoules returns nil if no hit has both a true energy and an estimate.
func scoreJoules(outcomes []outcome) *JoulesScore {
	var shares, errorsJ []float64
	estimated, inside := 0, 0
	for _, o := range outcomes {
		truthJ := o.NormalJ()
		if truthJ <= 0 {
			continue
		}
		errorJ := truthJ
		if e := o.energy; e != nil {
			errorJ = math.Abs(e.NormalJ - truthJ)
			if estimated++; e.LowJ <= truthJ && (e.AtLeast || truthJ <= e.HighJ) {
				inside++
			}
		}
		shares, errorsJ = append(shares, errorJ/truthJ), append(errorsJ, errorJ)
	}
	if estimated == 0 {
		return nil
	}
	slices.Sort(shares)
	return &JoulesScore{
		Hits: len(shares), Median: dsp.Median(shares), P90: percentile90(shares),
		MedianJ: dsp.Median(errorsJ), InInterval: float64(inside) / float64(len(shares)),
	}
}
