package tui

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"panelwatch/engine"
	"panelwatch/engine/impact"
)

var updateScreens = flag.Bool("update-screens", false, "rewrite the golden screens")

// troubledFeed has had a blind period, a noisy sensor, and a clipped hit that the network called safe.
func troubledFeed() *madeUpFeed {
	f := busyFeed(8)
	f.goBlind()
	f.recover()
	f.breakSensor(2)
	f.hit(impact.Unknown, 250, 40, func(hit *impact.Impact) {
		hit.Flags, hit.Reason = []impact.Flag{impact.Clipped, impact.SensorLeftOut}, "clipping may hide a harder blow"
		hit.Energy.AtLeast, hit.Sensors[3].Clipped = true, true
		hit.Sensors[2].LeftOut, hit.Sensors[2].ArrivalS, hit.TDOAUS[2] = impact.Noisy, nil, nil
		hit.Classifier.Class, hit.Classifier.Probabilities[impact.Safe] = impact.Safe, 0.96
	})
	return f
}

func uncalibratedFeed() *madeUpFeed {
	f := newFeed(4)
	f.change(func(s *engine.Snapshot) { s.Calibration = engine.Calibration{} })
	f.hit(impact.Unknown, 100, 120, func(hit *impact.Impact) {
		hit.BIMA, hit.Energy, hit.Classifier, hit.Method = nil, nil, nil, "geometry"
		hit.Position.CovMM2 = [2][2]float64{{300, 120}, {120, 200}}
		hit.Flags = []impact.Flag{impact.Uncalibrated, impact.EnergyUncalibrated}
	})
	return f
}

func TestGoldenScreens(t *testing.T) {
	blind := busyFeed(6)
	blind.goBlind()
	for _, scene := range []struct {
		name          string
		feed          *madeUpFeed
		width, height int
		keys          []string
	}{
		{"panel-80x24", busyFeed(6), 80, 24, []string{"1"}},
		{"panel-120x40", busyFeed(6), 120, 40, []string{"1"}},
		{"panel-200x60", busyFeed(6), 200, 60, []string{"1"}},
		{"panel-50x12", busyFeed(6), 50, 12, []string{"1"}},
		{"panel-ascii", busyFeed(6), 80, 24, []string{"1g"}},
		{"panel-zoomed", busyFeed(6), 80, 24, []string{"1z"}},
		{"panel-32-sensors", busyFeed(32), 120, 40, []string{"1"}},
		{"panel-troubled", troubledFeed(), 80, 24, []string{"1"}},
		{"panel-uncalibrated", uncalibratedFeed(), 80, 24, []string{"1"}},
		{"panel-quiet", newFeed(6), 80, 24, nil},
		{"panel-no-data", blind, 80, 24, []string{"1"}},
		{"alarms", troubledFeed(), 80, 24, nil},
		{"alarms-120x40", troubledFeed(), 120, 40, nil},
		{"acknowledge", troubledFeed(), 80, 24, []string{"A", "told the shift lead"}},
		{"inspect", troubledFeed(), 80, 24, []string{"3"}},
		{"sensors", troubledFeed(), 80, 24, []string{"4jj"}},
		{"waves", busyFeed(6), 80, 24, []string{"5"}},
		{"help", busyFeed(6), 80, 24, []string{"1?"}},
		{"quit", busyFeed(6), 80, 24, []string{"1q"}},
	} {
		t.Run(scene.name, func(t *testing.T) {
			got := newBench(t, scene.feed, scene.width, scene.height).keys(scene.keys...).text() + "\n"
			path := filepath.Join("..", "testdata", "screens", scene.name+".txt")
			if *updateScreens {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if got != string(want) {
				t.Errorf("got:\n%s\nwant (if the change is meant, run with -update-screens):\n%s", got, want)
			}
		})
	}
}
