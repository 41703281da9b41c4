package replay_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"panelwatch/engine/wave"
	"panelwatch/sources/replay"
)

// The tests run on synctest's clock, which moves only when everything waits.

// ramps is a source of files of so many frames at 1 kS/s, whose samples count up.
type ramps []int

func (r ramps) Run(ctx context.Context, sink wave.Sink) error {
	next := float32(0)
	for _, frames := range r {
		if err := sink.Begin(wave.Format{RateHz: 1000, Channels: 1}); err != nil {
			return err
		}
		block := make([]float32, frames)
		for i := range block {
			block[i], next = next, next+1
		}
		sink.Samples(wave.Block{Volts: block})
		sink.Break()
	}
	return ctx.Err()
}

type heard struct {
	mu    sync.Mutex
	volts []float32
}

func (h *heard) Begin(wave.Format) error { return nil }
func (h *heard) Break()                  {}
func (h *heard) Link(wave.Link)          {}

func (h *heard) Samples(b wave.Block) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.volts = append(h.volts, b.Volts...)
}

func (h *heard) count() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.volts)
}

func TestSpeedChangesOnlyWhenSamplesCome(t *testing.T) {
	var want []float32
	for _, test := range []struct {
		speed float64
		takes time.Duration // the short file is dwelt on for a second
	}{{0, 0}, {1, 6 * time.Second}, {4, 1500 * time.Millisecond}, {0.1, time.Minute}} {
		synctest.Test(t, func(t *testing.T) {
			sink, start := new(heard), time.Now()
			if err := replay.New(ramps{3000, 20, 2000}, test.speed).Run(t.Context(), sink); err != nil {
				t.Fatal(err)
			}
			if want == nil {
				want = sink.volts
			}
			if took := time.Since(start).Round(time.Millisecond); took != test.takes || len(want) != 5020 || !slices.Equal(sink.volts, want) {
				t.Errorf("speed %g: %d samples in %v, want %v", test.speed, len(sink.volts), took, test.takes)
			}
		})
	}
}

func TestControls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		sink, player, done := new(heard), replay.New(ramps{100_000}, 1), make(chan error)
		go func() { done <- player.Run(ctx, sink) }()
		after := func(what string, wait time.Duration, want int) {
			t.Helper()
			time.Sleep(wait)
			synctest.Wait()
			if got := sink.count(); got < want-20 || got > want+20 {
				t.Errorf("%s: %d samples, want about %d", what, got, want)
			}
		}
		after("playing", time.Second, 1000)
		player.TogglePause()
		after("paused", time.Hour, 1000)
		player.Skip(func() bool { return sink.count() >= 50_000 })
		after("skipped while paused", time.Hour, 50_000)
		if state := player.State(); !state.Paused || state.Skipping {
			t.Errorf("after a skip: %+v", state)
		}
		player.TogglePause()
		after("resumed, with no rush to catch up", time.Second, 51_000)
		player.SetSpeed(8)
		after("faster", time.Second, 59_000)
		player.TogglePause()
		stop()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("stopped while paused: %v", err)
		}
	})
}
