package monitor

import (
	"context"
	"encoding/json"
	"runtime"
	"testing"
	"time"

	"panelwatch/engine"
	"panelwatch/engine/impact"
	"panelwatch/engine/wave"
	"panelwatch/internal/expect"
	jt "panelwatch/internal/journal/journaltest"
	"panelwatch/sources/plate"
	"panelwatch/sources/replay"
)

// threeHits is a short recording, with hits that come too late to be reached at a very low speed.
func threeHits() plate.Stream {
	p := plate.New(plate.Config{Panel: jt.Model().Panel, RateHz: 50e3})
	return plate.Stream{Plate: p, LengthS: 1.2, Events: plate.Spaced(plate.Campaign(plate.Anywhere(p.Panel, 3, 1), 1), 0.3, 0.3)}
}

func TestReplayGivesTheSameResultsAtAnySpeed(t *testing.T) {
	var first string
	for _, speed := range []float64{0, 0.8, 7, 100} {
		m := New(Config{Panel: jt.Model().Panel})
		if err := m.Run(t.Context(), jt.Model(), replay.New(threeHits(), speed)); err != nil {
			t.Fatal(err)
		}
		m.Close()
		s := m.Snapshot()
		got := string(expect.Must(json.Marshal([]any{s.Impacts, len(s.Alarms.Open), s.Alarms.Rings, s.Sensors})))
		if first == "" {
			first = got
		}
		if len(s.Impacts) != 3 || !s.Ended || got != first {
			t.Errorf("at speed %g: %s\nflat out: %s", speed, got, first)
		}
	}
}

func TestAMonitorIsShownBeforeItRunsAndSteersAReplay(t *testing.T) {
	m := New(Config{Panel: jt.Model().Panel, Waiting: "training"})
	defer m.Close()
	if s := m.Snapshot(); s.Link.Cause != "training" || s.Panel == nil {
		t.Fatalf("%+v", s)
	}
	done := make(chan error)
	go func() { done <- m.Run(context.Background(), jt.Model(), replay.New(threeHits(), 1e-4)) }()
	expect.Eventually(t, "the replay", func() bool { return m.Snapshot().Replay != nil })

	expect.Must(m.Do(engine.Command{Action: engine.TogglePause}))
	expect.Must(m.Do(engine.Command{Action: engine.NextImpact}))
	expect.Eventually(t, "the next impact", func() bool { return m.Snapshot().ImpactCount > 0 })
	expect.Must(m.Do(engine.Command{Action: engine.SetSpeed, Speed: 4}))
	if s := m.Snapshot(); s.ImpactCount != 1 || !s.Replay.Paused || s.Replay.Speed != 4 || expect.Must(m.Capture(1)).RateHz != 50e3 {
		t.Errorf("%d impacts; %+v", s.ImpactCount, s.Replay)
	}
	expect.Must(m.Do(engine.Command{Action: engine.Stop}))
	if err := <-done; err != nil {
		t.Error(err)
	}
}

// A day with a hit a minute and an outage every ten, and nobody to acknowledge them.
func TestMemoryDoesNotCreepOverADay(t *testing.T) {
	r := newRig(t)
	heapAfter := func(minutes int) int64 {
		for minute := range minutes {
			r.pass(time.Minute)
			r.strike(impact.Graded[minute%3])
			if r.report(wave.Flowing, 1); minute%10 == 0 {
				r.report(wave.NoData, 0)
			}
			r.Snapshot()
		}
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	// By then every list is at its limit; a leak of the hits alone would be 0.8 MB.
	evening := heapAfter(15 * 60)
	if grown := heapAfter(9*60) - evening; grown > 400<<10 {
		t.Errorf("the heap grew by %d kB", grown>>10)
	}
}
