package evaluate

import (
	"math"
	"reflect"
	"testing"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

var plate500 = &panel.Panel{WidthMM: 300, HeightMM: 400} // 500 mm across

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

// offBy returns hits at the origin, placed along x with a variance of 4 mm², so that their ellipses reach 4.3 mm.
func offBy(errorsMM ...float64) (outcomes []outcome) {
	for _, mm := range errorsMM {
		estimate := panel.Estimate{Point: panel.Point{XMM: mm}, CovMM2: [2][2]float64{{4, 0}, {0, 4}}}
		outcomes = append(outcomes, outcome{
			Reference: impact.Reference{Capture: &wave.Capture{}},
			positions: map[string]panel.Estimate{Product: estimate, LocationCNN: {Point: estimate.Point}},
		})
	}
	return outcomes
}

func TestLocationFollowsThePapersEquations(t *testing.T) {
	r := newResult(plate500, offBy(10, 9, 8, 7, 6, 5, 4, 3, 2, 1))
	if s := r.Location[Product]; !near(s.MeanMM, 5.5) || s.P90MM != 9 || s.MaxMM != 10 || *s.Coverage90 != 0.4 || s.ErrorsMM[0] != 1 {
		t.Errorf("got %+v with coverage %g", s, *s.Coverage90)
	}
	if r.Location[LocationCNN].Coverage90 != nil || r.Energy != nil {
		t.Error("a coverage without ellipses, or classes without labels")
	}
	if len(r.Places) != 1 || r.Places[0].Hits != 10 || !near(r.Places[0].MeanMM, 5.5) {
		t.Errorf("places: %+v", r.Places)
	}
}

func TestPercentileIsTheLeastThatNineTenthsDoNotExceed(t *testing.T) {
	for count, want := range map[int]float64{1: 1, 9: 9, 10: 9, 11: 10, 35: 32, 70: 63} {
		var values []float64
		for i := range count {
			values = append(values, float64(i+1))
		}
		if got := percentile90(values); got != want {
			t.Errorf("of %d: got %g, want %g", count, got, want)
		}
	}
}

func TestMissedHitCountsAgainstEveryScore(t *testing.T) {
	outcomes := append(offBy(2), outcome{Reference: impact.Reference{Name: "quiet.wav"}})
	for i := range outcomes {
		outcomes[i].Class, outcomes[i].EnergyJ = impact.Danger, 2
	}
	outcomes[0].classes, outcomes[0].energy = map[string]impact.Class{Product: impact.Danger}, &impact.Energy{NormalJ: 2, LowJ: 1, HighJ: 3}
	r := newResult(plate500, outcomes)
	if s := r.Location[Product]; s.MeanMM != 251 || *s.Coverage90 != 0.5 || s.Unlocated != 1 || !reflect.DeepEqual(r.Missed, []string{"quiet.wav"}) {
		t.Errorf("location: %+v, missed %v", s, r.Missed)
	}
	if s := r.Energy[Product]; !near(*s.F1, 2.0/3) || s.WronglySafe != 1 || s.Joules.P90 != 1 || s.Joules.InInterval != 0.5 {
		t.Errorf("energy: %+v, %+v", s, s.Joules)
	}
}

func TestClassesWorkedExample(t *testing.T) {
	const safe, warning, danger, unknown = impact.Safe, impact.Warning, impact.Danger, impact.Unknown
	var outcomes []outcome
	for _, pair := range [][2]impact.Class{
		{safe, safe}, {safe, safe}, {safe, warning},
		{warning, warning}, {warning, safe}, {warning, unknown},
		{danger, danger}, {danger, warning},
		{"", safe}, // has no class, so it is not scored
	} {
		o := outcome{classes: map[string]impact.Class{Product: pair[1]}}
		o.Class = pair[0]
		outcomes = append(outcomes, o)
	}
	r := newResult(plate500, outcomes)
	s := r.Energy[Product]
	if want := [][]int{{2, 1, 0, 0, 0}, {1, 1, 0, 1, 0}, {0, 1, 1, 0, 0}}; !reflect.DeepEqual(s.Confusion, want) {
		t.Errorf("confusion %v, want %v", s.Confusion, want)
	}
	if !near(*s.F1, (4.0/6+2.0/6+2.0/3)/3) || s.Downgraded != 2 || s.WronglySafe != 1 || s.Joules != nil {
		t.Errorf("got %+v with F1 %g", s, *s.F1)
	}
	if got := r.Places[0].Misclassified[Product]; got != 4 {
		t.Errorf("%d misclassified, want 4", got)
	}
}

func TestCallingAllSafeScoresThePapersThird(t *testing.T) {
	var outcomes []outcome
	for _, truth := range []impact.Class{impact.Safe, impact.Warning} {
		o := outcome{classes: map[string]impact.Class{Product: impact.Safe}}
		o.Class = truth
		outcomes = append(outcomes, o)
	}
	if f1 := *scoreClasses(outcomes, Product).F1; !near(f1, 1.0/3) {
		t.Errorf("F1 is %g", f1)
	}
}

func TestJoulesAreThoseOfTheNormalComponent(t *testing.T) {
	o := outcome{energy: &impact.Energy{NormalJ: 0.9, LowJ: 0.8, HighJ: 0.95}}
	o.EnergyJ, o.AngleDeg = 2, 45
	if s := scoreJoules([]outcome{o}); !near(s.Median, 0.1) || !near(s.MedianJ, 0.1) || s.InInterval != 0 {
		t.Errorf("got %+v", s)
	}
}
