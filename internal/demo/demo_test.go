package demo

import (
	"context"
	"errors"
	"iter"
	"testing"

	"panelwatch/engine"
	"panelwatch/engine/impact"
	"panelwatch/engine/wave"
	"panelwatch/sources/plate"
)

func TestARoundShowsEveryKindOfAnswer(t *testing.T) {
	d := New()
	m, source, err := d.Calibrate(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	stream := source.(plate.Stream)
	next, stop := iter.Pull(stream.Events)
	defer stop()
	var struck []plate.Hit
	for range script {
		event, _ := next()
		struck = append(struck, event.Hit)
	}
	stream.Events, stream.LengthS = plate.Spaced(struck, firstS, 0.5), firstS+0.5*float64(len(struck))

	var hits []*impact.Impact
	e := engine.New(engine.Config{Model: m, OnImpact: func(hit *impact.Impact, _ *wave.Capture) { hits = append(hits, hit) }})
	if err := stream.Run(t.Context(), e); err != nil {
		t.Fatal(err)
	}
	e.Close()
	if len(hits) != len(struck) {
		t.Fatalf("%d impacts from %d hits", len(hits), len(struck))
	}
	seen := map[string]bool{}
	for i, hit := range hits {
		truth := struck[i].Label()
		t.Logf("%.3f J: %s %.3f J %v %s", truth.NormalJ(), hit.Class, hit.Energy.NormalJ, hit.Flags, hit.Reason)
		if hit.Position == nil || hit.Position.DistanceMM(truth.At) > 20 {
			t.Errorf("hit %d at %v was placed at %v", i, truth.At, hit.Position)
		}
		if hit.Class == impact.Safe && truth.NormalJ() >= m.Energy.Limits().WarningJ {
			t.Errorf("hit %d of %.3f J was called safe", i, truth.NormalJ())
		}
		seen[string(hit.Class)] = true
		for _, flag := range hit.Flags {
			seen[string(flag)] = true
		}
	}
	for _, want := range []string{"safe", "warning", "danger", "clipped", "unfamiliar"} {
		if !seen[want] {
			t.Errorf("no hit was %s", want)
		}
	}
}

func TestCalibrateStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, _, err := New().Calibrate(ctx, func(string, float64) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
}

func BenchmarkCalibrate(b *testing.B) {
	for b.Loop() {
		if _, _, err := New().Calibrate(b.Context(), nil); err != nil {
			b.Fatal(err)
		}
	}
}
