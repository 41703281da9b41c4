package engine_test

import (
	"context"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"panelwatch/engine"
	"panelwatch/engine/health"
	"panelwatch/engine/impact"
	"panelwatch/engine/locate"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/internal/campaign"
	"panelwatch/sources"
	"panelwatch/sources/plate"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var rig = plate.New(plate.Config{RateHz: 48e3, OffsetVolts: 0.5})

func stream(hits int) plate.Stream {
	return plate.Stream{Plate: rig, Events: plate.Spaced(plate.Campaign(plate.Anywhere(rig.Panel, hits, 1), 1), 0.15, 0.1), LengthS: 0.06 + 0.1*float64(hits)}
}

func run(t *testing.T, config engine.Config, source sources.Source) *engine.Engine {
	t.Helper()
	e := engine.New(config)
	defer e.Close()
	if err := source.Run(t.Context(), e); err != nil {
		t.Fatal(err)
	}
	return e
}

// rewriter is a source that alters another's blocks on their way.
type rewriter struct {
	sources.Source
	wave.Sink
	pass func(wave.Sink, wave.Block)
}

func (r rewriter) Run(ctx context.Context, sink wave.Sink) error {
	r.Sink = sink
	return r.Source.Run(ctx, r)
}
func (r rewriter) Samples(b wave.Block) { r.pass(r.Sink, b) }

func TestImpactsAreReportedInOrderBeforeTheyAreShown(t *testing.T) {
	var e *engine.Engine
	var reported []*impact.Impact
	changes := 0
	e = engine.New(engine.Config{
		Model: model.Uncalibrated(rig.Panel), LastID: 40, OnChange: func() { changes++ },
		OnImpact: func(hit *impact.Impact, _ *wave.Capture) {
			if reported = append(reported, hit); e.Snapshot().ImpactCount >= hit.ID {
				t.Errorf("impact %d was shown before it was reported", hit.ID)
			}
		},
	})
	before := e.Snapshot()
	if err := stream(12).Run(t.Context(), e); err != nil {
		t.Fatal(err)
	}
	e.Close()
	s := e.Snapshot()
	if !slices.Equal(s.Impacts, reported) || len(reported) != 12 || s.ImpactCount != 52 || e.Triggered() != 52 || !s.Ended || changes < 12 {
		t.Fatalf("%d reported, %d listed, count %d, ended %v, %d changes", len(reported), len(s.Impacts), s.ImpactCount, s.Ended, changes)
	}
	for i, hit := range reported {
		if lateS := hit.TimeS - 0.15 - 0.1*float64(i); hit.ID != int64(41+i) || lateS < -0.001 || lateS > 0.001 || !hit.At.IsZero() {
			t.Errorf("impact %d is number %d, at %g s and %v", i, hit.ID, hit.TimeS, hit.At)
		}
	}
	if trace := s.Traces[0].PeakVolts; len(trace) != 13 || trace[0] > 0.02 || trace[1] < 0.5 {
		t.Errorf("the trace is %v", trace)
	}
	if len(before.Impacts) != 0 || len(before.Traces[0].PeakVolts) != 0 || before.Revision == s.Revision || e.Snapshot() != s {
		t.Error("a published snapshot changed, or an unchanged one was copied")
	}
}

func TestBlockSizeChangesNothing(t *testing.T) {
	config := engine.Config{Model: model.Uncalibrated(rig.Panel)}
	want := *run(t, config, stream(3)).Snapshot()
	got := *run(t, config, rewriter{Source: stream(3), pass: func(sink wave.Sink, b wave.Block) {
		for volts := range slices.Chunk(b.Volts, 7*6) {
			sink.Samples(wave.Block{Start: b.Start, Volts: volts})
			b.Start += 7
		}
	}}).Snapshot()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestASlowReportHoldsUpNeitherTheSourceNorAViewer(t *testing.T) {
	release := make(chan struct{})
	e := engine.New(engine.Config{Model: model.Uncalibrated(rig.Panel), OnImpact: func(*impact.Impact, *wave.Capture) { <-release }})
	if err := stream(5).Run(t.Context(), e); err != nil {
		t.Fatal(err)
	}
	if s := e.Snapshot(); s.TimeS < 0.5 || s.ImpactCount != 0 {
		t.Errorf("at %g s with %d impacts", s.TimeS, s.ImpactCount)
	}
	close(release)
	if e.Close(); e.Snapshot().ImpactCount != 5 {
		t.Errorf("%d impacts", e.Snapshot().ImpactCount)
	}
}

func TestALiveHitCutShortIsReportedAtTheBreakWithItsTime(t *testing.T) {
	reported := make(chan *impact.Impact, 1)
	var links []wave.LinkState
	e := engine.New(engine.Config{
		Model:    model.Uncalibrated(rig.Panel),
		OnImpact: func(hit *impact.Impact, _ *wave.Capture) { reported <- hit },
		OnLink:   func(link wave.Link) { links = append(links, link.State) },
	})
	e.Link(wave.Link{State: wave.Waiting})
	r := rig.Record(plate.Hit{At: panel.Point{XMM: 100, YMM: 80}})
	r.Live = true
	if err := e.Begin(r.Format); err != nil {
		t.Fatal(err)
	}
	began := time.Now()
	e.Samples(wave.Block{Start: 480000, Volts: r.Volts[:len(r.Volts)/30*6]})
	ended := time.Now()
	e.Break()
	hit := <-reported
	if hit.At.Before(began.Add(-10*time.Millisecond)) || hit.At.After(ended) || hit.TimeS < 10.003 || hit.TimeS > 10.005 {
		t.Errorf("at %v and %g s, for samples that came at %v", hit.At, hit.TimeS, began)
	}
	e.Link(wave.Link{State: wave.NoData})
	if e.Close(); !slices.Equal(links, []wave.LinkState{wave.Waiting, wave.NoData}) || e.Snapshot().Link.State != wave.NoData {
		t.Errorf("the links were %v", links)
	}
}

func TestACaptureCutEarlierIsAnalysedAsItIs(t *testing.T) {
	hit := plate.Hit{At: panel.Point{XMM: 100, YMM: 80}}
	r := rig.Record(hit)
	r.Capture = rig.Capture(hit)
	r.Capture.At = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	e := engine.New(engine.Config{Model: model.Uncalibrated(rig.Panel)})
	if err := e.Begin(r.Format); err != nil {
		t.Fatal(err)
	}
	e.Samples(wave.Block{Volts: r.Volts})
	e.Close()
	if s := e.Snapshot(); len(s.Impacts) != 1 || s.Impacts[0].At != r.Capture.At || s.Format.Capture != nil {
		t.Errorf("%+v", s)
	}
}

func TestAFailedAnalysisStillRaisesItsAlert(t *testing.T) {
	for name, locator := range map[string]*locate.Locator{
		"a panic":           {},
		"an ellipse of NaN": {Panel: rig.Panel, Trust: locate.Trust{Map: locate.Scale{Times: math.NaN()}}},
	} {
		s := run(t, engine.Config{Model: &model.Model{Panel: rig.Panel, Locator: locator}}, stream(2)).Snapshot()
		if len(s.Impacts) != 2 || s.Impacts[1].Class != impact.Unknown || !strings.Contains(s.Impacts[1].Reason, "failed") {
			t.Errorf("%s: %+v", name, s.Impacts)
		}
	}
}

func TestASensorFaultIsReportedOnce(t *testing.T) {
	var faults []health.Fault
	config := engine.Config{Model: model.Uncalibrated(rig.Panel), OnHealth: func(s []health.Sensor) { faults = append(faults, s[4].Fault) }}
	run(t, config, rewriter{Source: plate.Stream{Plate: rig, LengthS: 3}, pass: func(sink wave.Sink, b wave.Block) {
		for i := 4; i < len(b.Volts); i += 6 {
			b.Volts[i] = 0
		}
		sink.Samples(b)
	}})
	if !slices.Equal(faults, []health.Fault{health.Flat}) {
		t.Errorf("the faults were %v", faults)
	}
}

func TestAWrongFormatIsRefused(t *testing.T) {
	e := engine.New(engine.Config{Model: model.Uncalibrated(rig.Panel)})
	defer e.Close()
	for want, format := range map[string]wave.Format{"has 4 channels but the panel has 6": {Channels: 4, RateHz: 1e5}, "no sample rate": {Channels: 6}} {
		if err := e.Begin(format); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAQuietStreamAllocatesNothing(t *testing.T) {
	e := engine.New(engine.Config{Model: model.Uncalibrated(rig.Panel)})
	defer e.Close()
	if err := e.Begin(rig.Format()); err != nil {
		t.Fatal(err)
	}
	block := wave.Block{Volts: rig.Record(plate.Hit{At: panel.Point{XMM: 100, YMM: 80}}).Volts[:6*150]}
	tenSeconds := func() {
		for range 3200 {
			e.Samples(block)
			block.Start += 150
		}
	}
	if allocations := testing.AllocsPerRun(4, tenSeconds); allocations > 0 {
		t.Errorf("%g allocations in ten seconds", allocations)
	}
}

func TestTheCampaignsRaiseNoFalseSensorFault(t *testing.T) {
	const shared = "../../shared/data/"
	if _, err := os.Stat(shared); err != nil {
		t.Skip("the campaigns are not beside the project")
	}
	for name, manifests := range map[string][]string{
		"flat":  {"ref9", "between", "soft", "heavy", "shaken", "clipped"},
		"delft": {"ref9", "again"},
	} {
		p, err := panel.Load(shared + name + "/panel.toml")
		if err != nil {
			t.Fatal(err)
		}
		c, err := campaign.Load(t.Context(), shared+name+"/"+manifests[0]+".csv", p, nil)
		if err != nil {
			t.Fatal(err)
		}
		trained, _, err := model.Train(t.Context(), p, c.Trigger, c.References, model.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range []*model.Model{trained, model.Uncalibrated(p)} {
			for _, manifest := range manifests[1:] {
				source, err := sources.Open(shared+name+"/"+manifest+".csv", sources.Options{Panel: p})
				if err != nil {
					t.Fatal(err)
				}
				run(t, engine.Config{Model: m, OnHealth: func(s []health.Sensor) { t.Errorf("%s %s with model %q: %+v", name, manifest, m.ID, s) }}, source)
			}
		}
	}
}
