package evaluate

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"panelwatch/engine/classify"
	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/sources/plate"
)

func study(name string) Study {
	return Studies[slices.IndexFunc(Studies, func(s Study) bool { return s.Name == name })]
}

// timed is the papers' panel as a table of arrival times. The test hits' waves are a fifth slower.
func timed() Experiment {
	p := papersPanel()
	table := func(places []panel.Point, mmPerUS float64) (hits []impact.Reference) {
		for _, at := range places {
			hit := impact.Reference{Label: impact.Label{At: at}}
			for _, s := range p.Sensors {
				hit.ArrivalUS = append(hit.ArrivalUS, s.At().DistanceMM(at)/mmPerUS)
			}
			hits = append(hits, hit)
		}
		return hits
	}
	places := placesOf(papersGrid())
	return Experiment{Panel: p, Splits: []Split{{table(places, 1), table(places, 0.8)}}}
}

// recorded is a simulated panel, tested between its references.
func recorded(sensors int, kinds ...plate.Hit) Experiment {
	rig := plate.New(plate.Config{Panel: panel.Layout(300, 200, sensors), RateHz: 48e3})
	return Experiment{Panel: rig.Panel, Splits: []Split{{
		rig.References(plate.Campaign(plate.Grid(rig.Panel, 3, 3), 1, kinds...)),
		rig.References(plate.Campaign(plate.Anywhere(rig.Panel, 4, 1), 1, kinds...)),
	}}}
}

func mustRun(t *testing.T, name string, e Experiment, want ...string) map[string]Case {
	t.Helper()
	cases, err := study(name).Run(t.Context(), e)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	byName := map[string]Case{}
	for _, c := range cases {
		if c.Result == nil {
			t.Fatalf("%s: %s", c.Name, c.Failure)
		}
		names, byName[c.Name] = append(names, c.Name), c
	}
	if !slices.Equal(names, want) {
		t.Fatalf("the cases are %q, want %q", names, want)
	}
	return byName
}

func TestScalingStudyShowsWhySamplesAreStandardised(t *testing.T) {
	cases := mustRun(t, "scaling", timed(), "SSI + FSO", "SSI + O", "FSI + FSO", "FSI + O")
	usual, err := timed().Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	bySample, byFeature := cases["SSI + FSO"].Location[Paper].MeanMM, cases["FSI + FSO"].Location[Paper].MeanMM
	if bySample > byFeature/2 || !near(bySample, usual.Location[Paper].MeanMM) {
		t.Errorf("%g mm by sample, %g by feature, and %g in the usual model", bySample, byFeature, usual.Location[Paper].MeanMM)
	}
	if usual.AtReferences != 35 {
		t.Errorf("%d hits are at references, want all", usual.AtReferences)
	}
	for _, method := range []string{Product, Paper, "bma", "cos", "rbf", "comp"} {
		if usual.Location[method] == nil {
			t.Errorf("%s has no score", method)
		}
	}
}

func TestSensorAndReferenceStudiesTrainOnLess(t *testing.T) {
	sensors := mustRun(t, "sensors", timed(), "6 sensors", "5 sensors", "4 sensors", "3 sensors")
	if all, few := sensors["6 sensors"], sensors["3 sensors"]; few.Location[Paper].MeanMM <= all.Location[Paper].MeanMM || strings.Count(few.Sensors, ",") != 2 {
		t.Errorf("%s did as well as %s", few.Sensors, all.Sensors)
	}
	cases := mustRun(t, "references", timed(), "all 35 places", "15 spanning", "9 spanning", "9 innermost", "0 (uncalibrated)")
	if inner, none := cases["9 innermost"], cases["0 (uncalibrated)"]; inner.References != 9 || inner.Hits != 35 || none.Location[Paper] != nil ||
		inner.Location[Paper].MeanMM <= cases["all 35 places"].Location[Paper].MeanMM {
		t.Errorf("got %+v and %+v", inner, none)
	}
}

func TestCNNStudyScoresTheNetworkBesideTheRest(t *testing.T) {
	c := mustRun(t, "cnn", recorded(4), "4 sensors, 9 places")["4 sensors, 9 places"]
	if s := c.Location[LocationCNN]; s == nil || s.MeanMM > 40 || s.Coverage90 != nil || c.Location[Paper] == nil {
		t.Errorf("got %+v", s)
	}
}

func TestEnergyStudiesPlanThePapersCases(t *testing.T) {
	angled := plate.Hit{HeightMM: 102, AngleDeg: 45, Class: impact.Warning}
	e := recorded(4, append(plate.Graded(), angled)...) // 36 references and 16 test hits
	for name, want := range map[string][][2]int{
		"transfer": {{31, 5}, {27, 9}, {36, 16}, {44, 8}},
		"share":    {{5, 47}, {11, 41}, {16, 36}, {20, 32}, {27, 25}, {32, 20}, {36, 16}, {41, 11}},
	} {
		trials, err := study(name).trials(e)
		var got [][2]int
		for _, trial := range trials {
			got = append(got, [2]int{len(trial.Splits[0].References), len(trial.Splits[0].Hits)})
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s trains and tests on %v, want %v (%v)", name, got, want, err)
		}
	}

	trials, _ := study("transfer").trials(e)
	r, err := trials[1].run(t.Context(), "", trials[1].train)
	if err != nil {
		t.Fatal(err)
	}
	// Half the energy is along the plate, so both networks take these Warnings for Safe, as in the paper.
	for _, kind := range classify.Kinds {
		if s := r.Energy[kind]; s == nil || s.Downgraded < 7 {
			t.Errorf("the %s scored %+v on angled hits", kind, s)
		}
	}
}

func TestStudiesSayWhatTheyLack(t *testing.T) {
	for _, c := range []struct {
		name string
		e    Experiment
		want string
	}{
		{"cnn", timed(), "only arrival times"},
		{"share", timed(), "only arrival times"},
		{"transfer", recorded(3), "two or more classes"},
		{"sensors", recorded(3), "no sensor to spare"},
	} {
		if err := study(c.name).Check(c.e); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v", c.name, err)
		}
	}
}

func TestCancellingStopsAStudyWithNoResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	e := timed()
	e.Progress = func(stage string, done, total int) {
		if done > total || strings.HasPrefix(stage, "sensors: 4") {
			t.Errorf("%s is at %d of %d", stage, done, total)
		}
		if stage == "sensors: 5 sensors" {
			cancel()
		}
	}
	if cases, err := study("sensors").Run(ctx, e); cases != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %d cases and %v", len(cases), err)
	}
}

func TestReferencesThatWereAllMissedAreNotTakenForNone(t *testing.T) {
	e := timed()
	e.Splits[0].References = make([]impact.Reference, 9)
	if _, err := e.Run(t.Context()); err == nil {
		t.Error("it scored an uncalibrated model")
	}
}
