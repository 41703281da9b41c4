package guide_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"panelwatch/engine/guide"
	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/sources/plate"
)

func places(t *testing.T, g guide.Grid, p *panel.Panel) []panel.Point {
	t.Helper()
	places, err := g.Places(p)
	if err != nil {
		t.Fatal(err)
	}
	return places
}

func TestTheFirstNinePlacesSpanTheGrid(t *testing.T) {
	got := places(t, guide.Grid{}, panel.Layout(300, 200, 6))
	var want []panel.Point
	for _, xy := range [][2]float64{{80, 53}, {150, 53}, {220, 53}, {220, 100}, {220, 147}, {150, 147}, {80, 147}, {80, 100}, {150, 100}} {
		want = append(want, panel.Point{XMM: xy[0], YMM: xy[1]})
	}
	if len(got) != 35 || !slices.Equal(got[:9], want) {
		t.Errorf("%d places, starting %v", len(got), got[:9])
	}
}

func TestPlacesAreDistinctOnThePlateAndOffTheSensors(t *testing.T) {
	for _, p := range []*panel.Panel{panel.Layout(300, 200, 6), panel.Layout(100, 900, 3), panel.Layout(2000, 2000, 32)} {
		p.Sensors[0].XMM, p.Sensors[0].YMM = p.WidthMM/2, p.HeightMM/2
		for _, grid := range []guide.Grid{{}, {Columns: 3, Rows: 3}, {Columns: 4, Rows: 10}} {
			got := places(t, grid, p)
			for i, at := range got {
				if !p.Contains(at) || slices.Contains(got[:i], at) || at.DistanceMM(p.Sensors[0].At()) < 3 {
					t.Errorf("%+v on %g×%g mm has %v", grid, p.WidthMM, p.HeightMM, at)
				}
			}
			if want := grid.Columns * grid.Rows; want > 0 && len(got) != want {
				t.Errorf("%+v has %d places", grid, len(got))
			}
		}
	}
}

func TestAnUnusableGridIsRefused(t *testing.T) {
	for want, grid := range map[string]guide.Grid{
		"3 to 25":   {Columns: 2, Rows: 5},
		"off the":   {To: panel.Point{XMM: 400, YMM: 100}},
		"too small": {To: panel.Point{XMM: 100}},
	} {
		if _, err := grid.Places(panel.Layout(300, 200, 6)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestStepsFollowFromWhatWasTaken(t *testing.T) {
	grid := places(t, guide.Grid{}, panel.Layout(300, 200, 6))
	drop := guide.Drop{MassKG: 0.1, HeightMM: 50, Class: impact.Safe}
	g := guide.New(grid, nil)
	var taken []impact.Label
	next := func(wantAt panel.Point, wantDrop guide.Drop) guide.Step {
		t.Helper()
		step, ok := g.Next()
		if !ok || step.At != wantAt || math.Abs(step.Drop.EnergyJ()-wantDrop.EnergyJ()) > 1e-9 || step.Drop.Class != wantDrop.Class {
			t.Fatalf("next is %v, want %v at %v", step, wantDrop, wantAt)
		}
		return step
	}
	g.Skip(next(grid[0], guide.Drop{}))
	next(grid[1], guide.Drop{})
	g.Undo()
	for _, at := range grid[:9] {
		g.Take(next(at, guide.Drop{}))
		taken = append(taken, impact.Label{At: at})
	}
	next(grid[9], guide.Drop{})
	if !g.AddDrop(drop) || g.AddDrop(drop) {
		t.Error("a drop should be new once")
	}
	taken = append(taken, next(grid[0], drop).Label())

	g = guide.New(grid, taken)
	for _, at := range grid[1:9] {
		g.Skip(next(at, drop))
	}
	if next(grid[9], guide.Drop{}); len(g.Places()) != 9 || len(g.Steps()) != 44 {
		t.Errorf("%d places and %d steps", len(g.Places()), len(g.Steps()))
	}
}

func TestDropsAreReadAsPeopleTypeThem(t *testing.T) {
	for _, typed := range [][2]string{{"100", "500"}, {"100g", "500mm"}, {" 0,1 KG", "0.5 m"}, {"0,100kg", "50 cm"}} {
		if d, err := guide.ParseDrop(typed[0], typed[1], " Danger"); err != nil || math.Abs(d.EnergyJ()-0.4903) > 1e-4 || d.Class != impact.Danger {
			t.Errorf("%q gives %+v, %v", typed, d, err)
		}
	}
	for _, typed := range [][3]string{{"1,500", "50"}, {"3 oz", "50"}, {"0.1", "50"}, {"100", "0.5"}, {"100", ""}, {"nan", "50"}, {"100", "50", "unknown"}} {
		if d, err := guide.ParseDrop(typed[0], typed[1], typed[2]); err == nil {
			t.Errorf("%q gives %+v", typed, d)
		}
	}
}

func TestEachObjectionHasItsReason(t *testing.T) {
	rig := plate.New(plate.Config{RateHz: 96e3})
	m, mark := model.Uncalibrated(rig.Panel), panel.Point{XMM: 60, YMM: 100}
	dead := rig.Config
	dead.Dead = []int{3}
	altered := func(alter func(*wave.Capture)) *wave.Capture {
		c := rig.Capture(plate.Hit{At: mark})
		alter(c)
		return c
	}
	for want, c := range map[string]*wave.Capture{
		"":                   rig.Capture(plate.Hit{At: mark}),
		"tap more lightly":   rig.Capture(plate.Hit{At: mark, MassKG: 0.5, HeightMM: 2000}),
		"tap harder":         rig.Capture(plate.Hit{At: mark, HeightMM: 0.02}),
		"S4 did not hear it": plate.New(dead).Capture(plate.Hit{At: mark}),
		"mm from the mark":   rig.Capture(plate.Hit{At: panel.Point{XMM: 60, YMM: 160}}),
		"still ringing":      altered(func(c *wave.Capture) { c.InRingDown = true }),
		"cut short":          altered(func(c *wave.Capture) { c.CutShort = true }),
	} {
		if got := guide.Objection(m, guide.Step{At: mark}, m.Analyze(c), c); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTrueTapsAreAcceptedOnAnyPanel(t *testing.T) {
	for _, config := range []plate.Config{
		{RateHz: 48e3, Panel: plate.Layout(600, 400, 4), Anisotropy: 2, ScatterMM: 2},
		{RateHz: 96e3, Panel: plate.Layout(400, 400, 12), Anisotropy: 3, ScatterMM: 2, HumVolts: 0.05},
		{RateHz: 96e3, Panel: plate.Layout(300, 200, 3)},
	} {
		rig := plate.New(config)
		m := model.Uncalibrated(rig.Panel)
		for _, at := range places(t, guide.Grid{}, rig.Panel)[:guide.UsablePlaces] {
			c := rig.Capture(plate.Hit{At: at, HeightMM: 50})
			if objection := guide.Objection(m, guide.Step{At: at}, m.Analyze(c), c); objection != "" {
				t.Errorf("%d sensors, at %v: %s", len(rig.Panel.Sensors), at, objection)
			}
		}
	}
}

func TestOnlyASofterHitSoonAfterAndNearbyIsABounce(t *testing.T) {
	hit := func(timeS, xMM, volts float64) *impact.Impact {
		return &impact.Impact{TimeS: timeS, Position: &panel.Estimate{Point: panel.Point{XMM: xMM}}, Sensors: []impact.Reading{{PeakVolts: volts}}}
	}
	for later, want := range map[*impact.Impact]bool{
		hit(1.2, 105, 1): true, hit(3, 105, 1): false, hit(1.2, 160, 1): false, hit(1.2, 105, 2): false, hit(0.5, 105, 1): false,
	} {
		if got := guide.IsBounce(panel.Layout(300, 200, 6), hit(1, 100, 2), later); got != want {
			t.Errorf("%+v: %v", later, got)
		}
	}
}
