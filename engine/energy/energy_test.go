package energy_test

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/viterin/vek/vek32"

	"panelwatch/engine/energy"
	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/sources/plate"
)

// The graded drops are 0.05, 0.1 and 0.2 J, so the limits lie near 0.07 and 0.14 J.
var (
	config     = plate.Config{RateHz: 48e3, PeakVolts: 1.5}
	rig        = sync.OnceValue(func() *plate.Plate { return plate.New(config) })
	references = sync.OnceValue(func() []impact.Reference {
		return rig().References(plate.Campaign(plate.Grid(rig().Panel, 5, 3), 1, plate.Graded()...))
	})
	graded = sync.OnceValue(func() *energy.Estimator { return fit(panel.Limits{}, references()) })
	middle = panel.Point{XMM: 138, YMM: 88}
)

func limited(limits panel.Limits) *panel.Panel {
	p := *rig().Panel
	p.Limits = limits
	return &p
}

func fit(limits panel.Limits, references []impact.Reference) *energy.Estimator {
	e, err := energy.Fit(context.Background(), limited(limits), references)
	if err != nil {
		panic(err)
	}
	return e
}

// relabelled returns the references with each label changed.
func relabelled(change func(*impact.Label)) []impact.Reference {
	all := slices.Clone(references())
	for i := range all {
		change(&all[i].Label)
	}
	return all
}

// drop returns a hit whose normal component has some energy, by default in the middle.
func drop(joules float64, h plate.Hit) plate.Hit {
	if h.At == (panel.Point{}) {
		h.At = middle
	}
	h.HeightMM = 100 * joules / h.Label().NormalJ()
	return h
}

func all(c *wave.Capture) []bool { return slices.Repeat([]bool{true}, len(c.Volts)) }

func judge(e *energy.Estimator, c *wave.Capture, network *impact.Classifier) energy.Verdict {
	return e.Assess(c, &panel.Estimate{Point: middle}, all(c), network)
}

func says(class impact.Class) *impact.Classifier {
	return &impact.Classifier{Class: class, Probabilities: map[impact.Class]float64{class: 1}}
}

func wantHeld(t *testing.T, v energy.Verdict, joules, tolerance float64) {
	t.Helper()
	if e := v.Energy; e.LowJ > joules || e.HighJ < joules || math.Abs(e.NormalJ/joules-1) > tolerance {
		t.Errorf("%.3f J read as %.3f (%.3f to %.3f)", joules, e.NormalJ, e.LowJ, e.HighJ)
	}
}

func wantClass(t *testing.T, v energy.Verdict, class impact.Class, reason string) {
	t.Helper()
	if v.Class != class || !strings.Contains(v.Reason, reason) {
		t.Errorf("got %s (%q), want %s (%q)", v.Class, v.Reason, class, reason)
	}
}

func TestImpactors(t *testing.T) {
	for name, c := range map[string]struct {
		hit        plate.Hit
		tolerance  float64
		unfamiliar bool
	}{
		"like the references": {plate.Hit{}, 0.15, false},
		"glancing":            {plate.Hit{AngleDeg: 45}, 0.15, false},
		"warm":                {plate.Hit{WarmerC: 20}, 0.25, false},
		"light":               {plate.Hit{MassKG: 0.02}, 0.4, true},
		"heavy":               {plate.Hit{MassKG: 1}, 0.3, true},
		"rubber":              {plate.Hit{Tip: plate.Soft}, 0.3, true},
	} {
		t.Run(name, func(t *testing.T) {
			for _, at := range plate.Anywhere(rig().Panel, 4, 1) {
				c.hit.At = at
				hit := drop(0.11, c.hit)
				capture := rig().Capture(hit)
				v := graded().Assess(capture, &panel.Estimate{Point: at}, all(capture), says(impact.Safe))
				wantHeld(t, v, 0.11, c.tolerance)
				if v.Class == impact.Safe || v.Unfamiliar != c.unfamiliar {
					t.Errorf("at %v: %s, unfamiliar %t", at, v.Class, v.Unfamiliar)
				}
			}
		})
	}
}

func TestContactTimeAndPeakForce(t *testing.T) {
	for _, h := range []plate.Hit{{MassKG: 0.3}, {MassKG: 2}, {Tip: plate.Soft}} {
		h = drop(0.1, h)
		got, want := judge(graded(), rig().Capture(h), nil).Energy, rig().Force(h)
		if math.Abs(*got.ContactMS/want.ContactMS()-1) > 0.35 || math.Abs(*got.PeakForceN/want.PeakN()-1) > 0.35 {
			t.Errorf("%+v: %.2f ms and %.0f N, want %.2f and %.0f", h, *got.ContactMS, *got.PeakForceN, want.ContactMS(), want.PeakN())
		}
	}
}

func TestForceShapeTellsAHardTipFromASoftOne(t *testing.T) {
	shape := func(h plate.Hit) []float64 {
		return judge(graded(), rig().Capture(drop(0.1, h)), nil).Energy.ForceShape
	}
	hard, soft := shape(plate.Hit{}), shape(plate.Hit{Tip: plate.Soft})
	if hard[1] < 0.7 || soft[1] > 0.4 || slices.Max(soft[5:11]) != 1 {
		t.Errorf("steel should rise at once, and rubber to a peak in the middle:\n%v\n%v", hard, soft)
	}
}

func TestOtherSampleRates(t *testing.T) {
	for _, rateHz := range []float64{12e3, 44.1e3, 500e3} {
		other := config
		other.RateHz = rateHz
		wantHeld(t, judge(graded(), plate.New(other).Capture(drop(0.1, plate.Hit{})), nil), 0.1, 0.15)
	}
}

func TestADeadOrWeakSensorIsNotASofterHit(t *testing.T) {
	for sensor, gain := range []float32{0, 0.3} {
		c := rig().Capture(drop(0.1, plate.Hit{}))
		whole := judge(graded(), c, nil).Energy.NormalJ
		for i := range c.Volts[sensor] {
			c.Volts[sensor][i] *= gain
		}
		wantHeld(t, judge(graded(), c, nil), whole, 0.1)
	}
}

func TestManyWeakSensorsAreNotASofterHit(t *testing.T) {
	for weak := 3; weak < len(rig().Panel.Sensors); weak++ {
		c := rig().Capture(drop(0.2, plate.Hit{}))
		for _, volts := range c.Volts[:weak] {
			vek32.MulNumber_Inplace(volts, 0.3)
		}
		if v := judge(graded(), c, nil); v.Class != impact.Danger && (!v.Energy.AtLeast || v.Class == impact.Safe) {
			t.Errorf("with %d weak: %s, %+v", weak, v.Class, v.Energy)
		}
	}
}

func TestALightHitDoesNotHideAHarderOneJustAfterIt(t *testing.T) {
	for joules, least := range map[float64]impact.Class{0.09: impact.Unknown, 0.2: impact.Danger} {
		for _, afterMS := range []float64{5, 8, 12, 20} {
			c, second := rig().Capture(drop(0.04, plate.Hit{})), rig().Capture(drop(joules, plate.Hit{At: panel.Point{XMM: 190, YMM: 120}}))
			for sensor, volts := range c.Volts {
				late := volts[int(afterMS*c.RateHz/1e3):]
				vek32.Add_Inplace(late, second.Volts[sensor][:len(late)])
			}
			if v := judge(graded(), c, nil); v.Class.Severity() < least.Severity() || !v.Energy.AtLeast {
				t.Errorf("%g J after %g ms: %s, %+v", joules, afterMS, v.Class, v.Energy)
			}
		}
	}
}

func TestReferencesBesideTheSensors(t *testing.T) {
	p := rig().Panel
	e := fit(panel.Limits{}, rig().References(plate.Campaign(spreadOut(p, plate.Grid(p, 3, 3), 1.2), 1)))
	for _, at := range plate.Anywhere(p, 8, 1) {
		c := rig().Capture(drop(0.2, plate.Hit{At: at}))
		wantHeld(t, e.Assess(c, &panel.Estimate{Point: at}, all(c), nil), 0.2, 0.2)
	}
}

func TestNothingHarderIsSafeAnywhere(t *testing.T) {
	p := rig().Panel
	for _, at := range append(spreadOut(p, plate.Anywhere(p, 12, 2), 1.9), panel.Point{XMM: 3, YMM: 100}, panel.Point{XMM: 8, YMM: 8}) {
		c := rig().Capture(drop(0.075, plate.Hit{At: at}))
		for _, located := range []*panel.Estimate{{Point: at}, nil} {
			if v := graded().Assess(c, located, all(c), says(impact.Safe)); v.Class == impact.Safe {
				t.Errorf("at %v, located %t: safe, with %+v", at, located != nil, v.Energy)
			}
		}
	}
}

func TestTheNetworkOnlyRaisesAClass(t *testing.T) {
	stranger := says(impact.Warning)
	stranger.Unfamiliar = true
	for name, c := range map[string]struct {
		joules  float64
		network *impact.Classifier
		class   impact.Class
		reason  string
	}{
		"surely safe":                {0.03, says(impact.Warning), impact.Safe, ""},
		"flatly contradicted":        {0.03, says(impact.Danger), impact.Unknown, "network"},
		"near the limit":             {0.065, says(impact.Safe), impact.Unknown, "may be over"},
		"near the limit, and raised": {0.065, says(impact.Warning), impact.Warning, "network"},
		"near it, and unfamiliar":    {0.065, stranger, impact.Unknown, "may be over"},
		"just over":                  {0.08, says(impact.Safe), impact.Warning, ""},
		"just danger":                {0.16, says(impact.Warning), impact.Danger, ""},
		"ten times the hardest":      {2, says(impact.Safe), impact.Danger, ""},
		"clipped throughout":         {200, says(impact.Safe), impact.Danger, ""},
	} {
		t.Run(name, func(t *testing.T) {
			wantClass(t, judge(graded(), rig().Capture(drop(c.joules, plate.Hit{})), c.network), c.class, c.reason)
		})
	}
}

func cut(c *wave.Capture, length int) {
	for sensor, volts := range c.Volts {
		c.Volts[sensor] = volts[:length]
	}
}

func TestWhatMayHideMoreIsNeverSafe(t *testing.T) {
	for name, change := range map[string]func(*wave.Capture){
		"clipped":        func(c *wave.Capture) { c.Clipped[0] = []wave.Span{{From: 300, To: 302}} },
		"cut short":      func(c *wave.Capture) { c.CutShort = true },
		"short":          func(c *wave.Capture) { cut(c, c.Trigger+200) },
		"one sample":     func(c *wave.Capture) { cut(c, c.Trigger+1) },
		"nothing before": func(c *wave.Capture) { c.Trigger = 0; cut(c, 3) },
	} {
		c := rig().Capture(drop(0.01, plate.Hit{}))
		change(c)
		v := judge(graded(), c, says(impact.Safe))
		if _, err := json.Marshal(v); err != nil || v.Class != impact.Unknown || v.Energy != nil && !v.Energy.AtLeast {
			t.Errorf("%s: %+v, %+v, %v", name, v, v.Energy, err)
		}
	}
	c := rig().Capture(drop(0.01, plate.Hit{}))
	wantClass(t, graded().Assess(c, nil, make([]bool, len(c.Volts)), nil), impact.Unknown, "no sensor")
	for _, volts := range c.Volts {
		clear(volts)
	}
	wantClass(t, judge(graded(), c, nil), impact.Unknown, "")
}

func TestAContactThatOutlastsTheWindowReadsAtLeast(t *testing.T) {
	v := judge(graded(), rig().Capture(drop(0.1, plate.Hit{MassKG: 20, Tip: plate.Soft})), nil)
	if v.Class == impact.Safe || !v.Energy.AtLeast {
		t.Errorf("got %s, %+v", v.Class, v.Energy)
	}
}

func TestARigThatClipsEarlyStillFindsDanger(t *testing.T) {
	loud := config
	loud.PeakVolts = 8
	r := plate.New(loud)
	e := fit(panel.Limits{}, r.References(plate.Campaign(plate.Grid(r.Panel, 3, 3), 1, plate.Graded()...)))
	for _, h := range []plate.Hit{{}, {MassKG: 2}, {Tip: plate.Soft}} {
		wantClass(t, judge(e, r.Capture(drop(2, h)), nil), impact.Danger, "")
	}
}

func TestLimits(t *testing.T) {
	only := func(classes ...impact.Class) []impact.Reference {
		return slices.DeleteFunc(slices.Clone(references()), func(r impact.Reference) bool { return !slices.Contains(classes, r.Class) })
	}
	noClass, noJoules := relabelled(func(l *impact.Label) { l.Class = "" }), relabelled(func(l *impact.Label) { l.EnergyJ = 0 })
	const safe, unknown, warning, danger = impact.Safe, impact.Unknown, impact.Warning, impact.Danger
	var captures []*wave.Capture
	for _, joules := range []float64{0.02, 0.1, 0.2, 1} {
		captures = append(captures, rig().Capture(drop(joules, plate.Hit{})))
	}
	for name, c := range map[string]struct {
		limits     panel.Limits
		references []impact.Reference
		want       []impact.Class
		summary    string
	}{
		"the panel's overrule":      {panel.Limits{WarningJ: 0.15, DangerJ: 3}, references(), []impact.Class{safe, safe, warning, warning}, "danger from 3 J"},
		"one energy":                {panel.Limits{WarningJ: 0.07, DangerJ: 0.5}, only(safe), []impact.Class{safe, warning, warning, danger}, "warning from 0.07 J"},
		"only safe references":      {panel.Limits{}, only(safe), []impact.Class{safe, unknown, unknown, unknown}, "too near the limit"},
		"no safe references":        {panel.Limits{}, only(warning, danger), []impact.Class{unknown, warning, danger, danger}, "warning from"},
		"no limits":                 {panel.Limits{}, noClass, []impact.Class{unknown, unknown, unknown, unknown}, "no hit can be classed"},
		"no joules":                 {panel.Limits{}, noJoules, []impact.Class{safe, warning, danger, danger}, "classes only"},
		"no joules for the panel's": {panel.Limits{WarningJ: 0.01}, noJoules, []impact.Class{unknown, warning, danger, danger}, "cannot be applied"},
		"force":                     {panel.Limits{DangerN: 800}, noClass, []impact.Class{safe, unknown, unknown, danger}, "danger from 800 N"},
		"force without masses": {
			panel.Limits{DangerN: 800}, relabelled(func(l *impact.Label) { l.MassKG = 0 }),
			[]impact.Class{unknown, warning, danger, danger}, "mass_kg",
		},
		"no labels": {
			panel.Limits{WarningJ: 1}, relabelled(func(l *impact.Label) { *l = impact.Label{At: l.At} }),
			[]impact.Class{unknown, unknown, unknown, unknown}, "energy_j or a class",
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := fit(c.limits, c.references)
			for i, capture := range captures {
				v := judge(e, capture, nil)
				if wantClass(t, v, c.want[i], ""); (v.Energy != nil) != (c.references[0].EnergyJ > 0) {
					t.Errorf("the energy is %+v", v.Energy)
				}
			}
			if text := strings.Join(e.Summary(), "\n"); !strings.Contains(text, c.summary) {
				t.Errorf("the summary lacks %q:\n%s", c.summary, text)
			}
		})
	}
}

func TestLabelAppliesTheLimits(t *testing.T) {
	given := []impact.Reference{
		{Label: impact.Label{EnergyJ: 1, Class: impact.Safe}},
		{Label: impact.Label{EnergyJ: 4, Class: impact.Warning}},
		{Label: impact.Label{EnergyJ: 3, AngleDeg: 45}},
		{Label: impact.Label{Class: impact.Danger}},
	}
	for limits, want := range map[panel.Limits][]impact.Class{
		{}:                          {impact.Safe, impact.Warning, impact.Safe, impact.Danger},
		{WarningJ: 0.5, DangerJ: 2}: {impact.Warning, impact.Danger, impact.Warning, impact.Danger},
	} {
		for i, r := range energy.Label(limited(limits), given) {
			if r.Class != want[i] {
				t.Errorf("with %+v, reference %d is %q, want %s", limits, i, r.Class, want[i])
			}
		}
	}
	if given[2].Class != "" {
		t.Error("the caller's references were changed")
	}
}

func TestAClassWithoutJoulesStillSetsALimit(t *testing.T) {
	e := fit(panel.Limits{}, relabelled(func(l *impact.Label) {
		if l.Class == impact.Warning {
			l.EnergyJ = 0
		}
	}))
	if got, want := e.Limits().WarningJ, graded().Limits().WarningJ; math.Abs(got/want-1) > 0.1 {
		t.Errorf("warning is from %.3f J, want %.3f", got, want)
	}
}

func TestAMislabelledReferenceIsNamedAndIgnored(t *testing.T) {
	all := slices.Clone(references())
	all[15].EnergyJ *= 10
	e := fit(panel.Limits{}, all)
	if !slices.Equal(e.Disagreeing, []string{all[15].Name}) || e.Limits() != graded().Limits() {
		t.Errorf("left out %q, with limits %+v", e.Disagreeing, e.Limits())
	}
}

func TestAMistypedClassIsNamedAndRaisesNoLimit(t *testing.T) {
	for _, typo := range [][2]impact.Class{{impact.Danger, impact.Safe}, {impact.Warning, impact.Safe}, {impact.Danger, impact.Warning}, {impact.Safe, impact.Danger}} {
		all := slices.Clone(references())
		i := slices.IndexFunc(all, func(r impact.Reference) bool { return r.Class == typo[0] })
		all[i].Class = typo[1]
		e, right := fit(panel.Limits{}, all), graded().Scale
		if e.Scale.SafeJ > right.SafeJ || e.Scale.DangerJ > right.DangerJ || !strings.Contains(strings.Join(e.Summary(), "\n"), "check the class of "+all[i].Name) {
			t.Errorf("%s typed as %s gives %+v and %q", typo[0], typo[1], e.Scale, e.Summary())
		}
	}
	if name := graded().OddClass; name != "" {
		t.Errorf("%s is blamed among sound references", name)
	}
}

func TestFewReferencesGiveWideIntervals(t *testing.T) {
	for count := 1; count <= 4; count++ {
		e := fit(panel.Limits{WarningJ: 0.07}, references()[:count])
		if got := judge(e, rig().Capture(drop(0.1, plate.Hit{})), nil).Energy; got.HighJ < 0.1 || got.HighJ < 1.8*got.LowJ {
			t.Errorf("from %d references, 0.1 J read as %+v", count, got)
		}
	}
}

func TestFitRepeatsAndSurvivesSaving(t *testing.T) {
	encode := func(e *energy.Estimator) []byte {
		var file bytes.Buffer
		if err := gob.NewEncoder(&file).Encode(e); err != nil {
			t.Fatal(err)
		}
		return file.Bytes()
	}
	file := encode(fit(panel.Limits{}, references()))
	var loaded energy.Estimator
	if err := gob.NewDecoder(bytes.NewReader(file)).Decode(&loaded); err != nil || !bytes.Equal(file, encode(graded())) {
		t.Fatalf("two fits differ, or do not load: %v", err)
	}
	c := rig().Capture(drop(0.1, plate.Hit{Tip: plate.Soft}))
	if got, want := judge(&loaded, c, nil).Energy, judge(graded(), c, nil).Energy; got.HighJ != want.HighJ {
		t.Errorf("loaded, it gives %+v, not %+v", got, want)
	}
}

func TestFitStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := energy.Fit(ctx, rig().Panel, references()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// campaign returns 700 references, each at a place of its own.
func campaign(r *plate.Plate) []impact.Reference {
	return r.References(plate.Campaign(plate.Anywhere(r.Panel, 700, 1), 1))
}

func BenchmarkFit700(b *testing.B) {
	references := campaign(rig())
	for b.Loop() {
		fit(panel.Limits{}, references)
	}
}

func BenchmarkAssess(b *testing.B) {
	run := func(name string, r *plate.Plate, references func() []impact.Reference) {
		b.Run(name, func(b *testing.B) {
			e, _ := energy.Fit(b.Context(), r.Panel, references())
			c := r.Capture(drop(0.1, plate.Hit{}))
			for b.Loop() {
				judge(e, c, nil)
			}
		})
	}
	run("6 sensors", rig(), references)
	many := plate.New(plate.Config{Panel: plate.Layout(300, 200, 32), RateHz: 48e3})
	run("32 sensors and 700 places", many, func() []impact.Reference { return campaign(many) })
}
