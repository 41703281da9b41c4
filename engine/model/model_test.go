package model_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"panelwatch/engine/arrival"
	"panelwatch/engine/detect"
	"panelwatch/engine/dsp"
	"panelwatch/engine/gp"
	"panelwatch/engine/impact"
	"panelwatch/engine/locate"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
	"panelwatch/internal/expect"
	"panelwatch/sources/plate"
)

func train(rig *plate.Plate, columns, rows int) *model.Model {
	references := rig.References(plate.Campaign(plate.Grid(rig.Panel, columns, rows), 1, plate.Graded()...))
	m, _, err := model.Train(context.Background(), rig.Panel, detect.Settings{}, references, model.Options{})
	if err != nil {
		panic(err)
	}
	return m
}

var (
	rig     = plate.New(plate.Config{RateHz: 48e3})
	trained = sync.OnceValue(func() *model.Model { return train(rig, 4, 3) })
)

func dangerAt(x, y float64) plate.Hit {
	hit := plate.Graded()[2]
	hit.At = panel.Point{XMM: x, YMM: y}
	return hit
}

func encode(t *testing.T, m *model.Model) []byte {
	t.Helper()
	file, err := m.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestTrainingRepeatsExactly(t *testing.T) {
	if !bytes.Equal(encode(t, trained()), encode(t, train(rig, 4, 3))) {
		t.Error("the same references gave two models")
	}
}

func TestSavedModelGivesTheSameImpact(t *testing.T) {
	path, c := filepath.Join(t.TempDir(), "panel.model"), rig.Capture(dangerAt(120, 90))
	if err := trained().Save(path); err != nil {
		t.Fatal(err)
	}
	loaded, err := model.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	want, _ := json.Marshal(trained().Analyze(c))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if got, err := json.Marshal(loaded.Analyze(c)); err != nil || !bytes.Equal(got, want) {
				t.Errorf("got %s, %v\nwant %s", got, err, want)
			}
		})
	}
	group.Wait()
}

// Users keep their models, so this file is never made anew.
func TestVersion1StillLocatesAndClasses(t *testing.T) {
	m, err := model.Load("../../testdata/v1.model")
	if err != nil {
		t.Fatal(err)
	}
	drop := dangerAt(120, 90)
	hit := m.Analyze(rig.Capture(drop))
	if hit.Method != locate.ByMatch || hit.Position.DistanceMM(drop.At) > 3 || hit.BIMA.DistanceMM(drop.At) > 20 ||
		hit.Class != impact.Danger || hit.Classifier.Class != impact.Danger {
		t.Errorf("%+v", hit)
	}
	expect.Near(t, "the energy", hit.Energy.NormalJ, drop.Label().NormalJ(), 0.2)
}

func TestModelOutlivesANewKernel(t *testing.T) {
	m, c := trained(), rig.Capture(dangerAt(120, 90))
	want, _ := json.Marshal(m.Analyze(c))
	defer func(kernels []gp.Kernel) { gp.Kernels = kernels }(gp.Kernels)
	gp.Kernels = slices.Concat(gp.Kernels, []gp.Kernel{{Name: "new"}})
	if got, _ := json.Marshal(m.Analyze(c)); !bytes.Equal(got, want) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestSaveReplacesOnlyAModel(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ref.csv")
	if err := os.WriteFile(path, []byte("file,x_mm,y_mm\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := trained().Save(path)
	if kept, _ := os.ReadFile(path); err == nil || string(kept) != "file,x_mm,y_mm\n" {
		t.Errorf("%v, and the file holds %d bytes", err, len(kept))
	}
}

func TestBadFilesNameTheirCause(t *testing.T) {
	file := encode(t, trained())
	flipped, newer := slices.Clone(file), slices.Clone(file[:len(file)-sha256.Size])
	flipped[len(file)/2]++
	newer[len("panelwatch model\n")+3] = 99
	sum := sha256.Sum256(newer)
	for _, c := range []struct {
		file []byte
		want string
	}{
		{nil, "not a panelwatch model"},
		{[]byte("name = 'a panel'"), "not a panelwatch model"},
		{file[:20], "damaged"},
		{file[:len(file)-1], "damaged"},
		{flipped, "damaged"},
		{append(newer, sum[:]...), "upgrade panelwatch"},
	} {
		if _, err := model.Decode(c.file, "m"); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestUncalibratedIsNeverSafe(t *testing.T) {
	hit := model.Uncalibrated(rig.Panel).Analyze(rig.Capture(plate.Hit{At: panel.Point{XMM: 120, YMM: 90}, HeightMM: 5}))
	if hit.Class != impact.Unknown || hit.Position == nil || !hit.Has(impact.Uncalibrated) || !hit.Has(impact.EnergyUncalibrated) {
		t.Errorf("%+v", hit)
	}
}

func TestHitThatCannotBeLocatedStillAlerts(t *testing.T) {
	c := rig.Capture(dangerAt(120, 90))
	for _, row := range c.Volts[2:] {
		clear(row)
	}
	hit := trained().Analyze(c)
	if hit.Position != nil || !hit.Has(impact.NotLocated) || !hit.Has(impact.SensorLeftOut) || hit.Class == impact.Safe {
		t.Errorf("%+v", hit)
	}
	if _, err := json.Marshal(hit); err != nil {
		t.Error(err)
	}
}

func TestMiswiredPanelIsNotSafeInTheWrongPlace(t *testing.T) {
	for name, order := range map[string][]int{"one signal": {0, 0, 0, 0, 0, 0}, "shuffled": {3, 0, 5, 2, 1, 4}} {
		for _, hit := range plate.Campaign(plate.Anywhere(rig.Panel, 20, 5), 1, plate.Graded()[0]) {
			c := rig.Capture(hit)
			c.Volts = dsp.Pick(c.Volts, order)
			if got := trained().Analyze(c); got.Class == impact.Safe && got.Position.DistanceMM(hit.At) > 30 {
				t.Errorf("%s: the hit at %v is safe at %v", name, hit.At, got.Position.Point)
			}
		}
	}
}

func TestSwappedLeadsKeepTheClass(t *testing.T) {
	c := rig.Capture(dangerAt(95, 75))
	c.Volts = arrival.Exchange(c.Volts, 0, 3)
	if hit := trained().Analyze(c); len(hit.Swapped) != 2 || hit.Class != impact.Danger {
		t.Errorf("%+v", hit)
	}
}

func TestRotatedChannelsAreNamedAndNeverSafe(t *testing.T) {
	// Three along is this panel's mirror image, which no hit can reveal.
	for _, along := range []int{1, 2, 4, 5} {
		c := rig.Capture(plate.Hit{At: panel.Point{XMM: 95, YMM: 75}, HeightMM: 30})
		if hit := trained().Analyze(c); hit.Class != impact.Safe {
			t.Fatalf("as wired: %+v", hit)
		}
		c.Volts = slices.Concat(c.Volts[along:], c.Volts[:along])
		if hit := trained().Analyze(c); !hit.Has(impact.Rotated) || hit.Position != nil || hit.Class == impact.Safe {
			t.Errorf("%d along: %+v", along, hit)
		}
	}
}

// BenchmarkAnalyze locates and classes one impact. A soft hit costs most, since the whole plate is searched.
func BenchmarkAnalyze(b *testing.B) {
	for _, config := range []plate.Config{
		{},
		{Panel: panel.Layout(300, 200, 8), RateHz: 2e6},
		{Panel: panel.Layout(800, 500, 12)},
		{Panel: panel.Layout(800, 500, 32)},
	} {
		rig := plate.New(config)
		m := train(rig, 6, 4)
		for _, tip := range []plate.Tip{plate.Steel, plate.Soft} {
			hits := rig.References(plate.Campaign(plate.Anywhere(rig.Panel, 8, 1), 1, plate.Hit{Tip: tip}))
			b.Run(fmt.Sprintf("sensors=%d/rate=%g/tip=%g", len(rig.Panel.Sensors), rig.RateHz, tip), func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					m.Analyze(hits[i%len(hits)].Capture)
				}
			})
		}
	}
}
