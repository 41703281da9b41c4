package calibrate_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"panelwatch/engine/guide"
	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/internal/calibrate"
	"panelwatch/internal/campaign"
	"panelwatch/sources/manifest"
	"panelwatch/sources/plate"
)

var rig = plate.New(plate.Config{RateHz: 96e3, ScatterMM: 0.5, PeakVolts: 1.5})

// bench is a calibration, and the hand that taps its panel.
type bench struct {
	*calibrate.Calibration
	t     *testing.T
	hits  chan plate.Hit
	notes chan guide.Note
	ran   chan error
}

func start(t *testing.T, modelPath string, drops ...guide.Drop) *bench {
	t.Helper()
	b := &bench{t: t, hits: make(chan plate.Hit), notes: make(chan guide.Note, 100), ran: make(chan error)}
	places, err := guide.Grid{}.Places(rig.Panel)
	if err != nil {
		t.Fatal(err)
	}
	b.Calibration, err = calibrate.New(t.Context(), calibrate.Config{
		Panel: rig.Panel, ModelPath: modelPath, Places: places, Drops: drops,
		OnNote: func(note guide.Note, _ *guide.Step) { b.notes <- note },
	})
	if err != nil {
		t.Fatal(err)
	}
	<-b.notes
	go func() { b.ran <- b.Run(t.Context(), hand(b.hits)) }()
	return b
}

// hand is a source of one burst for each hit.
type hand chan plate.Hit

func (h hand) Run(_ context.Context, sink wave.Sink) error {
	err := sink.Begin(rig.Format())
	start := int64(0)
	for hit := range h {
		sink.Samples(wave.Block{Start: start, Volts: rig.Record(hit).Volts})
		sink.Break()
		start += int64(3 * rig.RateHz)
	}
	return err
}

func (b *bench) want(text string) {
	b.t.Helper()
	if got := (<-b.notes).String(); !strings.Contains(got, text) {
		b.t.Fatalf("got %q, want %q", got, text)
	}
}

// follow does as the guide says, so many times.
func (b *bench) follow(steps int) {
	b.t.Helper()
	for range steps {
		next := b.Progress().Next
		b.hits <- plate.Hit{At: next.At, MassKG: next.Drop.MassKG, HeightMM: next.Drop.HeightMM}
		b.want("accepted: " + next.String())
	}
}

func (b *bench) finish() (*model.Model, error) {
	close(b.hits)
	if err := <-b.ran; err != nil {
		b.t.Fatal(err)
	}
	return b.Finish()
}

func meanErrorMM(m *model.Model) (meanMM float64) {
	places := plate.Anywhere(rig.Panel, 10, 7)
	for _, at := range places {
		meanMM += m.Analyze(rig.Capture(plate.Hit{At: at})).Position.DistanceMM(at) / float64(len(places))
	}
	return meanMM
}

func TestNineTapsInTwoSittingsGiveTheModelThatTrainGives(t *testing.T) {
	path := filepath.Join(t.TempDir(), "flap.model")
	b := start(t, path)
	b.follow(4)
	if _, err := b.finish(); !errors.Is(err, calibrate.ErrUnfinished) || !strings.Contains(err.Error(), "4 of the 9") {
		t.Fatalf("after four taps: %v", err)
	}

	b = start(t, path)
	b.Undo()
	b.want("undid the tap at x 220, y 100 mm")
	b.follow(6)
	if _, err := b.finish(); err != nil {
		t.Fatal(err)
	}
	m, err := model.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	if got := meanErrorMM(m); got > 10 || len(m.Places()) != 9 || !(m.ExpectedErrorMM > 0) {
		t.Errorf("%.1f mm off from %d places, with %.1f expected", got, len(m.Places()), m.ExpectedErrorMM)
	}
	hits, err := campaign.Load(t.Context(), calibrate.ManifestPath(path), rig.Panel, nil)
	if err != nil {
		t.Fatal(err)
	}
	if trained, _, err := model.Train(t.Context(), rig.Panel, hits.Trigger, hits.References, model.Options{}); err != nil || trained.ID != m.ID {
		t.Errorf("train gives another model: %v", err)
	}
}

func TestARejectedTapIsSavedOnlyIfKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "flap.model")
	b := start(t, path)
	listed := func() int {
		rows, _ := manifest.Read(calibrate.ManifestPath(path), rig.Panel)
		return len(rows)
	}
	first := b.Progress().Next.At
	b.hits <- plate.Hit{At: first, MassKG: 1, HeightMM: 8000}
	if b.want("rejected: it clipped"); listed() != 0 || !b.Progress().CanKeep {
		t.Errorf("%d listed, %+v", listed(), b.Progress())
	}
	b.Keep()
	if b.want("accepted"); listed() != 1 || b.Progress().CanKeep {
		t.Errorf("%d listed, %+v", listed(), b.Progress())
	}
	b.Skip()
	b.want("skipped the tap at x 150, y 53 mm")
	for _, want := range []string{"undid the tap at x 150", "undid the tap at x 80", "nothing to undo"} {
		b.Undo()
		b.want(want)
	}
	if _, err := b.finish(); listed() != 0 || b.Progress().Next.At != first || !errors.Is(err, calibrate.ErrUnfinished) {
		t.Errorf("%d listed, next is %v: %v", listed(), b.Progress().Next, err)
	}
}

func TestKnownDropsTeachEnergy(t *testing.T) {
	b := start(t, filepath.Join(t.TempDir(), "flap.model"), guide.Drop{MassKG: 0.1, HeightMM: 50, Class: impact.Safe})
	b.follow(18)
	b.AddDrop(guide.Drop{MassKG: 0.2, HeightMM: 100, Class: impact.Danger})
	b.want("added 9 drops of 200 g from 100 mm, which is 0.196 J")
	b.follow(9)
	m, err := b.finish()
	if err != nil {
		t.Fatal(err)
	}
	hit := plate.Hit{At: panel.Point{XMM: 120, YMM: 85}, MassKG: 0.2, HeightMM: 120}
	got := m.Analyze(rig.Capture(hit))
	if got.Energy == nil || got.Class != impact.Danger || got.Energy.LowJ > hit.Label().EnergyJ || got.Energy.HighJ < hit.Label().EnergyJ {
		t.Errorf("%.3f J is %s, at %+v", hit.Label().EnergyJ, got.Class, got.Energy)
	}
}

func TestAModelFromElsewhereIsNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "flap.model")
	if err := os.WriteFile(path, []byte("a week's work"), 0o644); err != nil {
		t.Fatal(err)
	}
	places, _ := guide.Grid{}.Places(rig.Panel)
	if _, err := calibrate.New(t.Context(), calibrate.Config{Panel: rig.Panel, ModelPath: path, Places: places}); err == nil || !strings.Contains(err.Error(), "name another model") {
		t.Errorf("got %v", err)
	}
}

func TestAWatchedHitIsSavedAsItWasHeard(t *testing.T) {
	wired := *rig.Panel
	wired.Sensors = slices.Clone(wired.Sensors)
	wired.Sensors[0].Gain, wired.Sensors[1].Polarity, wired.Sensors[2].DelayUS = 2, -1, 31
	wired.Sensors[3].Channel, wired.Sensors[4].Channel, wired.Sensors[5].Channel = "5", "4", "Dev1/ai5"
	m, path, at := model.Uncalibrated(&wired), filepath.Join(t.TempDir(), "flap.model"), panel.Point{XMM: 123.5, YMM: 77}
	heard := rig.Capture(plate.Hit{At: at})
	if _, err := calibrate.SaveReference(path, m, heard, panel.Point{XMM: 400}); err == nil {
		t.Error("a place off the plate was taken")
	}
	for _, want := range []string{"001.wav", "002.wav"} {
		if message, err := calibrate.SaveReference(path, m, heard, at); err != nil || !strings.Contains(message, want) {
			t.Fatalf("%q, %v", message, err)
		}
	}
	hits, err := campaign.Load(t.Context(), calibrate.ManifestPath(path), &wired, nil)
	if err != nil || len(hits.References) != 2 || hits.References[1].At != at {
		t.Fatalf("%+v, %v", hits, err)
	}
	saved := hits.References[1].Capture
	for sensor, row := range saved.Volts {
		for i, v := range row[:1000] {
			if want := heard.Volts[sensor][i+int(saved.Start)]; max(v-want, want-v) > 0.05 {
				t.Fatalf("sensor %d, sample %d is %g V, want %g", sensor+1, i, v, want)
			}
		}
	}
}

// garbled is a hand on a stream that cannot be trusted.
type garbled struct{ hand }

func (g garbled) Run(ctx context.Context, sink wave.Sink) error {
	sink.Link(wave.Link{State: wave.Flowing, Fault: "out of step; restart the device"})
	return g.hand.Run(ctx, sink)
}

func TestNoTapIsTakenFromAStreamAtFault(t *testing.T) {
	places := plate.Grid(rig.Panel, 3, 3)
	c, err := calibrate.New(t.Context(), calibrate.Config{Panel: rig.Panel, ModelPath: filepath.Join(t.TempDir(), "m"), Places: places})
	if err != nil {
		t.Fatal(err)
	}
	hits := make(hand, 1)
	hits <- plate.Hit{At: places[0]}
	close(hits)
	if err := c.Run(t.Context(), garbled{hits}); err != nil {
		t.Fatal(err)
	}
	if p := c.Progress(); len(p.Places) != 0 || len(p.Notes) != 3 || p.Notes[2].String() != "rejected: out of step; restart the device" {
		t.Errorf("took %v, and noted %v", p.Places, p.Notes)
	}
}
