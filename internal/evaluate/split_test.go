package evaluate

import (
	"slices"
	"strings"
	"testing"

	"panelwatch/engine/energy"
	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
)

// papersGrid returns the papers' 7×5 places, 20 mm apart, with a hit of each class at each.
func papersGrid() (hits []impact.Reference) {
	for i := range 35 {
		for _, class := range impact.Graded {
			at := panel.Point{XMM: 85 + 20*float64(i%7), YMM: 60 + 20*float64(i/7)}
			hits = append(hits, impact.Reference{Label: impact.Label{At: at, Class: class}, ArrivalUS: []float64{0, 1, 2, 3, 4, 5}})
		}
	}
	return hits
}

func papersPanel() *panel.Panel {
	return &panel.Panel{WidthMM: 290, HeightMM: 200, Sensors: []panel.Sensor{
		{Name: "S1", XMM: 65, YMM: 40}, {Name: "S2", XMM: 225, YMM: 40}, {Name: "S3", XMM: 65, YMM: 160},
		{Name: "S4", XMM: 225, YMM: 160}, {Name: "S5", XMM: 145, YMM: 40}, {Name: "S6", XMM: 145, YMM: 160},
	}}
}

func TestByPlaceTestsEachHitOnceAndNeverAtAReference(t *testing.T) {
	hits := papersGrid()
	for folds, want := range map[int]int{2: 2, 10: 10, 100: 35} {
		splits, err := ByPlace(hits, folds)
		if err != nil || len(splits) != want {
			t.Fatalf("%d folds gave %d splits, %v", folds, len(splits), err)
		}
		var tested []impact.Reference
		for _, s := range splits {
			tested = append(tested, s.Hits...)
			known := placesOf(s.References)
			if len(s.References)+len(s.Hits) != len(hits) || slices.ContainsFunc(s.Hits, func(h impact.Reference) bool { return slices.Contains(known, h.At) }) {
				t.Fatalf("%d folds: a hit is lost, or tested where the model was trained", folds)
			}
		}
		if len(tested) != len(hits) || len(placesOf(tested)) != 35 {
			t.Errorf("%d folds tested %d hits", folds, len(tested))
		}
	}
	if _, err := ByPlace(hits[:9], 10); err == nil || !strings.Contains(err.Error(), "are at 3") {
		t.Errorf("three places gave %v", err)
	}
}

func TestByShareKeepsEachClassOnBothSides(t *testing.T) {
	for share, each := range map[float64]int{0.001: 1, 0.2: 7, 0.85: 30, 0.999: 34} {
		s, counts := byShare(papersGrid(), share), map[impact.Class]int{}
		for _, r := range s.References {
			counts[r.Class]++
		}
		if len(s.Hits) != 105-3*each || counts[impact.Safe] != each || counts[impact.Danger] != each {
			t.Errorf("a share of %g trains on %v and tests on %d", share, counts, len(s.Hits))
		}
	}
}

func TestSubsetsOfThePapersGridAreThePapers(t *testing.T) {
	places := placesOf(papersGrid())
	for name, c := range map[string]struct {
		got    []panel.Point
		xs, ys []float64
	}{
		"15":        {lattice(places, 5), []float64{85, 145, 205}, []float64{60, 80, 100, 120, 140}},
		"9":         {lattice(places, 3), []float64{85, 145, 205}, []float64{60, 100, 140}},
		"innermost": {innermost(places, 9), []float64{125, 145, 165}, []float64{80, 100, 120}},
	} {
		stray := func(p panel.Point) bool { return !slices.Contains(c.xs, p.XMM) || !slices.Contains(c.ys, p.YMM) }
		if len(c.got) != len(c.xs)*len(c.ys) || slices.ContainsFunc(c.got, stray) {
			t.Errorf("%s: %v", name, c.got)
		}
	}
	for count := 4; count <= 6; count++ {
		if got := spreadOut(papersPanel().Sensors, count); !slices.Equal(got, []int{0, 1, 2, 3, 4, 5}[:count]) {
			t.Errorf("%d sensors: %v", count, got)
		}
	}
}

func TestWithSensorsLeavesTheOriginalAlone(t *testing.T) {
	e := Experiment{Panel: papersPanel(), Splits: []Split{{papersGrid(), append(papersGrid(), impact.Reference{})}}}
	fewer, err := e.WithSensors([]string{"s6", " S2", "S3"})
	hits := fewer.Splits[0].Hits
	if err != nil || sensorNames(fewer.Panel) != "S2,S3,S6" || !slices.Equal(hits[0].ArrivalUS, []float64{1, 2, 5}) || !missed(hits[len(hits)-1]) {
		t.Errorf("got %s, %v, %v", sensorNames(fewer.Panel), hits[0].ArrivalUS, err)
	}
	if len(e.Panel.Sensors) != 6 || len(e.Splits[0].Hits[0].ArrivalUS) != 6 {
		t.Error("the original has changed")
	}
	for want, names := range map[string][]string{`no sensor "S9"`: {"S1", "S2", "S9"}, "2 are named": {"S1", "S2", "S1"}} {
		if _, err := e.WithSensors(names); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gave %v", names, err)
		}
	}
}

func TestGradedClassesTestHitsByTheLimits(t *testing.T) {
	hits := []impact.Reference{{Label: impact.Label{EnergyJ: 5}}, {Label: impact.Label{EnergyJ: 5, Class: impact.Safe}}, {}}
	learnt := &energy.Estimator{Joules: true, Scale: energy.Scale{Limits: panel.Limits{WarningJ: 1, DangerJ: 4}}}
	for name, c := range map[string]struct {
		m    *model.Model
		want []impact.Class
	}{
		"learnt limits fill in":       {&model.Model{Panel: &panel.Panel{}, Energy: learnt}, []impact.Class{impact.Danger, impact.Safe, ""}},
		"the panel's limits overrule": {&model.Model{Panel: &panel.Panel{Limits: panel.Limits{WarningJ: 2}}}, []impact.Class{impact.Warning, impact.Warning, ""}},
	} {
		for i, hit := range (Split{Hits: hits}).Graded(c.m).Hits {
			if hit.Class != c.want[i] {
				t.Errorf("%s: hit %d is %q, want %q", name, i, hit.Class, c.want[i])
			}
		}
	}
}
