package locate_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/arrival"
	"panelwatch/engine/impact"
	"panelwatch/engine/locate"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/sources/plate"
)

// rig is a simulated panel with a locator trained on it.
type rig struct {
	*plate.Plate
	references []impact.Reference
	locator    *locate.Locator
	report     *locate.Report
}

func newRig(config plate.Config, columns, rows int) *rig {
	config.ScatterMM = 0.5
	r := &rig{Plate: plate.New(config)}
	r.references = r.References(plate.Campaign(plate.Grid(r.Panel, columns, rows), 1, plate.Hit{}))
	var err error
	if r.locator, r.report, err = locate.Train(context.Background(), r.Panel, r.references, nil); err != nil {
		panic(err)
	}
	return r
}

var usual = sync.OnceValue(func() *rig { return newRig(plate.Config{}, 5, 4) })

type score struct{ meanMM, bimaMM, inside float64 }

func (r *rig) score(t *testing.T, l *locate.Locator, kind plate.Hit) (s score) {
	t.Helper()
	const count = 60 // with fewer, chance alone can leave a third of them outside honest ellipses
	for _, hit := range plate.Campaign(plate.Anywhere(r.Panel, count, 7), 1, kind) {
		fix := l.Locate(r.Capture(hit))
		if fix.Position == nil {
			t.Fatalf("the hit at %v was not located", hit.At)
		}
		if fix.Swapped != nil {
			t.Errorf("the hit at %v blamed sound leads %v", hit.At, fix.Swapped)
		}
		s.meanMM += fix.Position.DistanceMM(hit.At) / count
		if fix.Paper != nil {
			s.bimaMM += panel.PointAt(fix.Paper.BIMA.Mean).DistanceMM(hit.At) / count
		}
		if fix.Position.Mahalanobis2(hit.At) <= panel.ChiSquared90 {
			s.inside += 1.0 / count
		}
	}
	return s
}

func TestBeatsBIMAOnManyPanels(t *testing.T) {
	for _, c := range []struct {
		name          string
		config        plate.Config
		columns, rows int
		limitMM       float64
	}{
		{"six sensors", plate.Config{}, 5, 4, 1.5},
		{"four sensors", plate.Config{Panel: panel.Layout(250, 250, 4)}, 5, 5, 2},
		{"twelve sensors, large", plate.Config{Panel: panel.Layout(700, 450, 12), ThicknessMM: 3}, 6, 4, 4},
		{"anisotropic", plate.Config{Panel: panel.Layout(400, 250, 6), Anisotropy: 3}, 6, 4, 3},
		{"48 kS/s", plate.Config{Panel: panel.Layout(400, 300, 8), RateHz: 48e3}, 5, 4, 2},
		{"nine taps", plate.Config{}, 3, 3, 4},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(c.config, c.columns, c.rows)
			s := r.score(t, r.locator, plate.Hit{WarmerC: 45, HeightMM: 200})
			t.Logf("%.1f mm, BIMA %.1f mm, %.0f%% inside; training expected %.1f mm", s.meanMM, s.bimaMM, 100*s.inside, r.report.MeanErrorMM)
			if s.meanMM > c.limitMM || s.meanMM > s.bimaMM/2 || s.inside < 0.69 {
				t.Errorf("want under %g mm, half of BIMA's error, and most hits inside their ellipse", c.limitMM)
			}
			if r.report.MeanErrorMM > r.report.BIMAErrorMM || r.report.Unused != nil {
				t.Errorf("report: %+v", r.report)
			}
		})
	}
}

func TestUnfamiliarImpactors(t *testing.T) {
	r := usual()
	for name, kind := range map[string]plate.Hit{"soft": {Tip: plate.Soft}, "heavy": {MassKG: 3, HeightMM: 10}, "clipped": {HeightMM: 6000}} {
		if s := r.score(t, r.locator, kind); s.meanMM > 3 || s.inside < 0.69 {
			t.Errorf("%s: %+v", name, s)
		}
	}
}

// On this panel the best picker listens high up, where a soft hit starts late.
func TestSoftHitIsMatchedWhenTheBestPickerIsLate(t *testing.T) {
	r := newRig(plate.Config{Panel: panel.Layout(250, 250, 4)}, 5, 5)
	if s := r.score(t, r.locator, plate.Hit{Tip: plate.Soft}); s.meanMM > 2 || s.inside < 0.69 {
		t.Errorf("%+v", s)
	}
}

func TestAnotherSampleRate(t *testing.T) {
	slower := &rig{Plate: plate.New(plate.Config{RateHz: 48e3})}
	if s := slower.score(t, usual().locator, plate.Hit{}); s.meanMM > 2 {
		t.Errorf("%+v", s)
	}
}

func TestUncalibrated(t *testing.T) {
	r := usual()
	l := locate.Uncalibrated(r.Panel)
	if s := r.score(t, l, plate.Hit{}); s.meanMM > 8 || s.inside < 0.69 {
		t.Errorf("%+v", s)
	}
	if fix := l.Locate(r.Capture(offGrid)); fix.Method != locate.ByGeometry || fix.Paper != nil || fix.Outside {
		t.Errorf("%+v", fix)
	}
}

var offGrid = plate.Hit{At: panel.Point{XMM: 112, YMM: 83}}

func area(e *panel.Estimate) float64 { major, minor, _ := e.Ellipse90(); return major * minor }

func TestFaultySensorIsLeftOutAndNamed(t *testing.T) {
	r := usual()
	sound := r.locator.Locate(r.Capture(offGrid))
	for want, spoil := range map[impact.LeftOut]func(row []float32){
		impact.Dead: func(row []float32) { clear(row) },
		impact.Noisy: func(row []float32) {
			for i := range row {
				row[i] += float32(math.Sin(float64(i*i) / 3))
			}
		},
		impact.BadPick: func(row []float32) { copy(row[30:], slices.Clone(row)) },
	} {
		c := r.Capture(offGrid)
		spoil(c.Volts[2])
		fix := r.locator.Locate(c)
		if !slices.Equal(fix.LeftOut, []impact.LeftOut{"", "", want, "", "", ""}) {
			t.Errorf("%s: left out %q", want, fix.LeftOut)
		}
		if off := fix.Position.DistanceMM(offGrid.At); off > 3 || area(fix.Position) <= area(sound.Position) {
			t.Errorf("%s: %.1f mm off, ellipse %.2f against %.2f", want, off, area(fix.Position), area(sound.Position))
		}
		if off := panel.PointAt(fix.Paper.BIMA.Mean).DistanceMM(offGrid.At); off > 15 {
			t.Errorf("%s: BIMA is %.1f mm off", want, off)
		}
	}
}

func TestSwappedLeadsAreNamedAndUndone(t *testing.T) {
	r := usual()
	hit := plate.Hit{At: panel.Point{XMM: 95, YMM: 75}}
	c := r.Capture(hit)
	c.Volts = arrival.Exchange(c.Volts, 0, 3)
	if fix := r.locator.Locate(c); !slices.Equal(fix.Swapped, []int{0, 3}) || fix.Position.DistanceMM(hit.At) > 3 {
		t.Errorf("swapped %v, at %v", fix.Swapped, fix.Position)
	}
}

func TestFaultsAreFoundAmongManySensors(t *testing.T) {
	t.Parallel()
	r := newRig(plate.Config{Panel: panel.Layout(400, 300, 24), RateHz: 96e3}, 4, 3)
	hit := plate.Hit{At: panel.Point{XMM: 150, YMM: 120}}
	c := r.Capture(hit)
	c.Volts = arrival.Exchange(c.Volts, 1, 12)
	if fix := r.locator.Locate(c); !slices.Equal(fix.Swapped, []int{1, 12}) {
		t.Errorf("swapped %v", fix.Swapped)
	}
	c = r.Capture(hit)
	copy(c.Volts[5][15:], slices.Clone(c.Volts[5]))
	if fix := r.locator.Locate(c); fix.LeftOut[5] != impact.BadPick {
		t.Errorf("left out %q", fix.LeftOut)
	}
}

func TestOutsideTheGrid(t *testing.T) {
	r := usual()
	beyond := plate.Hit{At: panel.Point{XMM: r.references[0].At.XMM - 25, YMM: 100}}
	if fix := r.locator.Locate(r.Capture(beyond)); !fix.Outside || fix.Position.DistanceMM(beyond.At) > 10 {
		t.Errorf("outside %v, at %v", fix.Outside, fix.Position)
	}
	for _, reference := range r.references {
		if r.locator.Locate(reference.Capture).Outside {
			t.Errorf("the grid's own place %v is flagged", reference.At)
		}
	}
}

func TestOddCapturesNeverPanic(t *testing.T) {
	r := usual()
	for _, l := range []*locate.Locator{r.locator, locate.Uncalibrated(r.Panel)} {
		for _, length := range []int{1, 2, 5, 40, 3000} {
			for _, trigger := range []int{0, length / 2, length - 1} {
				for _, rateHz := range []float64{100, 8e3, 2e5, 1e8} {
					for name, volts := range map[string]func(i int) float32{
						"silent": func(int) float32 { return 0 },
						"step":   func(i int) float32 { return float32(min(max(i-trigger+1, 0), 1)) },
					} {
						c := &wave.Capture{RateHz: rateHz, Trigger: trigger, Clipped: make([][]wave.Span, 6)}
						for range 6 {
							row := make([]float32, length)
							for i := range row {
								row[i] = volts(i)
							}
							c.Volts = append(c.Volts, row)
						}
						at := l.Locate(c).Position
						if at != nil && (name == "silent" || !r.Panel.Contains(at.Point) || !(area(at) > 0)) {
							t.Errorf("%s, %d samples at %g Hz: %v", name, length, rateHz, at)
						}
					}
				}
			}
		}
	}
}

// BIMA's hyperparameters can learn four places by heart, and mirror images give each other away.
func TestFourPlacesClaimNoMoreThanTheyGive(t *testing.T) {
	for _, sensors := range []int{3, 6} {
		r := &rig{Plate: plate.New(plate.Config{Panel: panel.Layout(300, 200, sensors), RateHz: 48e3})}
		l, report, err := locate.Train(t.Context(), r.Panel, r.References(plate.Campaign(plate.Grid(r.Panel, 2, 2), 1, plate.Graded()...)), nil)
		if err != nil {
			t.Fatal(err)
		}
		if s := r.score(t, l, plate.Hit{}); s.meanMM > 15 || s.inside < 0.69 || s.meanMM > 2*report.MeanErrorMM {
			t.Errorf("%d sensors: %+v, and training expected %.1f mm", sensors, s, report.MeanErrorMM)
		}
	}
}

func TestMislabelledReferenceIsNamed(t *testing.T) {
	r := usual()
	references := slices.Clone(r.references)
	references[6].At = references[13].At
	_, report, err := locate.Train(t.Context(), r.Panel, references, nil)
	if err != nil || len(report.Unused) != 1 || report.Unused[0].Index != 6 || !strings.Contains(report.Unused[0].Reason, "check its label") {
		t.Errorf("%+v, %v", report, err)
	}
}

// table returns the arrival times of a plate on which waves run at 1.5 mm/µs.
func table(p *panel.Panel, places []panel.Point) (references []impact.Reference) {
	for i, at := range places {
		r := impact.Reference{Label: impact.Label{At: at}}
		for j, sensor := range p.Sensors {
			r.ArrivalUS = append(r.ArrivalUS, 1000*float64(i)+at.DistanceMM(sensor.At())/1.5+0.3*math.Sin(float64(i*7+j*j)))
		}
		references = append(references, r)
	}
	return references
}

func TestTableOfArrivalTimes(t *testing.T) {
	p := panel.Layout(300, 200, 6)
	references := table(p, plate.Grid(p, 7, 5))
	references[3].ArrivalUS[1] = math.NaN()
	l, _, err := locate.Train(t.Context(), p, references, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range table(p, plate.Anywhere(p, 20, 1)) {
		if fix := l.LocateArrivals(r.ArrivalUS); fix.Position.DistanceMM(r.At) > 2 || fix.Paper == nil {
			t.Errorf("%v is placed at %v", r.At, fix.Position)
		}
	}
	if fix := l.Locate(usual().Capture(offGrid)); fix.Position == nil || fix.Position.Mahalanobis2(offGrid.At) > 20 {
		t.Errorf("a capture is placed at %v", fix.Position)
	}
}

func TestReferencesNeedNotBeHeardByEverySensor(t *testing.T) {
	for name, c := range map[string]struct {
		panel    *panel.Panel
		unheard  func(hit, sensor int, distanceMM float64) bool
		wantBIMA bool
	}{
		"a gap in every row": {panel.Layout(2000, 1000, 32), func(hit, sensor int, _ float64) bool { return sensor == hit%16 }, true},
		"only near sensors":  {panel.Layout(6000, 500, 30), func(_, _ int, distanceMM float64) bool { return distanceMM > 700 }, false},
	} {
		heard := func(places []panel.Point) []impact.Reference {
			references := table(c.panel, places)
			for i, r := range references {
				for j, sensor := range c.panel.Sensors {
					if c.unheard(i, j, r.At.DistanceMM(sensor.At())) {
						r.ArrivalUS[j] = math.NaN()
					}
				}
			}
			return references
		}
		l, report, err := locate.Train(t.Context(), c.panel, heard(plate.Grid(c.panel, 16, 3)), nil)
		if err != nil || report.Unheard != nil {
			t.Errorf("%s: %+v, %v", name, report, err)
			continue
		}
		for _, r := range heard(plate.Anywhere(c.panel, 20, 1)) {
			if fix := l.LocateArrivals(r.ArrivalUS); fix.Position == nil || fix.Position.DistanceMM(r.At) > 3 || (fix.Paper != nil) != c.wantBIMA {
				t.Errorf("%s: %v gives %+v", name, r.At, fix)
			}
		}
	}
}

func TestDeadSensorIsNamedInTraining(t *testing.T) {
	p := panel.Layout(300, 200, 6)
	references := table(p, plate.Grid(p, 4, 3))
	for _, r := range references[1:] {
		r.ArrivalUS[2] = math.NaN()
	}
	if _, report, err := locate.Train(t.Context(), p, references, nil); err != nil || !slices.Equal(report.Unheard, []string{p.Sensors[2].Name}) {
		t.Errorf("%+v, %v", report, err)
	}
}

func TestUnusableCampaignsAreRefused(t *testing.T) {
	p := panel.Layout(300, 200, 6)
	reversed := table(p, plate.Grid(p, 3, 3))
	for _, r := range reversed {
		for j := range r.ArrivalUS {
			r.ArrivalUS[j] *= -1
		}
	}
	unheard := table(p, plate.Grid(p, 3, 3))
	for _, r := range unheard {
		copy(r.ArrivalUS, slices.Repeat([]float64{math.NaN()}, 4))
	}
	for want, references := range map[string][]impact.Reference{
		"at 0 places": nil,
		"9 of the 9 references reach fewer than three sensors": unheard,
		"at 3 places":    table(p, plate.Anywhere(p, 3, 1)),
		"1000 allowed":   table(p, plate.Anywhere(p, 1100, 1)),
		"along one line": table(p, plate.Grid(p, 7, 5)[:7]),
		"far sensors":    reversed,
	} {
		if _, _, err := locate.Train(t.Context(), p, references, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAMistakeInEveryReferenceIsNamed(t *testing.T) {
	r := usual()
	moved := func(move func(x, y float64) (float64, float64)) []impact.Reference {
		references := slices.Clone(r.references)
		for i := range references {
			at := &references[i].At
			at.XMM, at.YMM = move(at.XMM, at.YMM)
		}
		return references
	}
	edited := func(edit func(sensors []panel.Sensor)) *panel.Panel {
		p := *r.Panel
		p.Sensors = slices.Clone(p.Sensors)
		edit(p.Sensors)
		return &p
	}
	zeros := table(r.Panel, plate.Grid(r.Panel, 4, 3))
	for _, reference := range zeros {
		reference.ArrivalUS[2] = 0
	}
	square := panel.Layout(300, 300, 4)
	transposed := table(square, plate.Grid(square, 3, 3))
	for i, reference := range transposed {
		transposed[i].At = panel.Point{XMM: reference.At.YMM, YMM: reference.At.XMM}
	}
	for want, c := range map[string]struct {
		panel      *panel.Panel
		references []impact.Reference
	}{
		"references' positions seem to be in centimetres": {r.Panel, moved(func(x, y float64) (float64, float64) { return x / 10, y / 10 })},
		"references' positions seem to be in inches":      {r.Panel, moved(func(x, y float64) (float64, float64) { return x / 25.4, y / 25.4 })},
		"top to bottom":                   {r.Panel, moved(func(x, y float64) (float64, float64) { return x, r.Panel.HeightMM - y })},
		"left to right":                   {r.Panel, moved(func(x, y float64) (float64, float64) { return r.Panel.WidthMM - x, y })},
		"x and y":                         {square, transposed},
		"S3 arrives at 0 µs in every row": {r.Panel, zeros},
		"S2 and S4 seem to be exchanged": {edited(func(s []panel.Sensor) {
			s[1].XMM, s[1].YMM, s[3].XMM, s[3].YMM = s[3].XMM, s[3].YMM, s[1].XMM, s[1].YMM
		}), r.references},
		"panel.toml seem to be in metres": {edited(func(s []panel.Sensor) {
			for j := range s {
				s[j].XMM, s[j].YMM = s[j].XMM/1000, s[j].YMM/1000
			}
		}), r.references},
	} {
		if _, _, err := locate.Train(t.Context(), c.panel, c.references, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestATableMayBeTimedFromOneSensor(t *testing.T) {
	p := panel.Layout(300, 200, 6)
	references := table(p, plate.Grid(p, 4, 3))
	for _, r := range references {
		floats.AddConst(-r.ArrivalUS[0], r.ArrivalUS)
	}
	if _, report, err := locate.Train(t.Context(), p, references, nil); err != nil || report.MeanErrorMM > 3 {
		t.Errorf("%+v, %v", report, err)
	}
}

func TestTrainingStopsWhenCancelled(t *testing.T) {
	r := usual()
	for step := range 5 {
		ctx, cancel := context.WithCancel(t.Context())
		_, _, err := locate.Train(ctx, r.Panel, r.references, func(done, _ int) {
			if done == step {
				cancel()
			}
		})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("step %d: %v", step, err)
		}
	}
}

func BenchmarkTrainTable(b *testing.B) {
	p := panel.Layout(300, 200, 6)
	for name, places := range map[string][]panel.Point{"35": plate.Grid(p, 7, 5), "700": plate.Grid(p, 35, 20)} {
		references := table(p, places)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, _, err := locate.Train(b.Context(), p, references, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
