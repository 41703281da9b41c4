package simulate

import (
	"bytes"
	"math"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"panelwatch/engine/detect"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/internal/campaign"
	"panelwatch/internal/expect"
	"panelwatch/sources"
	"panelwatch/sources/live"
	"panelwatch/sources/plate"
	"panelwatch/sources/wire"
	"panelwatch/sources/wire/wiretest"
)

func newScene() Scene {
	return Scene{Rig: NewRig(panel.Layout(300, 200, 4), 48e3), Hits: 3, EveryS: 0.5, Seed: 1}
}

// wantHits checks that the trigger finds the scene's hits, and no others, in some runs of samples.
func wantHits(t *testing.T, scene Scene, format wave.Format, runs []wave.Block) {
	t.Helper()
	var times []float64
	d := detect.New(scene.Rig.Panel, detect.Settings{}, format, func(c *wave.Capture) { times = append(times, c.TimeS(float64(c.Trigger))) })
	for _, run := range runs {
		d.Samples(run)
		d.Break()
	}
	if !slices.EqualFunc(times, slices.Collect(scene.Events()), func(timeS float64, e plate.Event) bool { return math.Abs(timeS-e.TimeS) < 0.003 }) {
		t.Errorf("hits were found at %v s", times)
	}
}

func TestACampaignLoadsWithThePanelsOwnWiring(t *testing.T) {
	scene, folder := newScene(), t.TempDir()
	first := &scene.Rig.Panel.Sensors[0]
	first.Channel, first.Gain, first.Polarity = "6", 2, -1
	expect.NoError(t, WriteCampaign(t.Context(), folder, scene, 2, 2))

	p := expect.Must(panel.Load(filepath.Join(folder, "panel.toml")))
	for name, want := range map[string]int{"ref.csv": 12, "test.csv": 3} {
		if c := expect.Must(campaign.Load(t.Context(), filepath.Join(folder, name), p, nil)); len(c.References) != want {
			t.Errorf("%s has %d usable hits, want %d", name, len(c.References), want)
		}
	}
	recording, direct := expect.Must(sources.Load(filepath.Join(folder, "stream.wav"), p)), &wiretest.Sink{}
	wantHits(t, scene, recording.Format, []wave.Block{{Volts: recording.Volts}})
	expect.NoError(t, scene.Stream().Run(t.Context(), direct))
	if !slices.EqualFunc(recording.Volts, direct.Heard().Volts(), func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 }) {
		t.Error("the wiring was not undone")
	}
	if err := WriteCampaign(t.Context(), folder, scene, 2, 2); err == nil || WriteRecording(t.Context(), filepath.Join(folder, "stream.wav"), scene) == nil {
		t.Error("files were overwritten")
	}
}

func TestAChannelIsSampledAsLateAsThePanelSays(t *testing.T) {
	const rateHz = 200e3
	scene := Scene{Hits: 1, LengthS: 0.6, Seed: 1}
	heard := func(p *panel.Panel) (stream, file []float32) {
		sink := &wiretest.Sink{}
		scene.Rig = NewRig(p, rateHz)
		expect.NoError(t, scene.Stream().Run(t.Context(), sink))
		return sink.Heard().Volts(), scene.Rig.Record(plate.Hit{At: panel.Point{XMM: 100, YMM: 80}}).Volts
	}
	p, lateFrames := panel.Layout(300, 200, 4), []int{0, 3, 150, -7}
	stream, file := heard(p)
	for s, frames := range lateFrames {
		p.Sensors[s].DelayUS = float64(frames) / rateHz * 1e6
	}
	lateStream, lateFile := heard(p)
	for _, pair := range [][2][]float32{{stream, lateStream}, {file, lateFile}} {
		for i := 4 * 7; i < len(pair[0])-4*150; i++ {
			if got, want := pair[1][i], pair[0][i+4*lateFrames[i%4]]; math.Abs(float64(got-want)) > 0.02 {
				t.Fatalf("frame %d of sensor %d is %g V, want %g V", i/4, i%4+1, got, want)
			}
		}
	}
}

func TestBurstsCarryEveryHitInAFractionOfTheBytes(t *testing.T) {
	scene, settings := newScene(), expect.Must(expect.Must(live.ParseAddress("-?format=framed")).Settings())
	settings.FullScaleVolts = scene.Rig.Panel.FullScaleVolts
	var sizes []int
	for _, bursts := range []bool{false, true} {
		var sent, truth bytes.Buffer
		device := Device{Settings: settings, Panel: scene.Rig.Panel, Bursts: bursts, Events: scene.Events(), OnHit: func(e plate.Event) { WriteTruth(&truth, e) }}
		expect.NoError(t, device.Send(t.Context(), scene.Stream(), &sent))
		sink := &wiretest.Sink{}
		r := expect.Must(wire.NewReceiver(settings, sink, time.Now()))
		r.Receive(sent.Bytes(), netip.AddrPort{})
		expect.NoError(t, r.Close())
		wantHits(t, scene, sink.Heard().Format, sink.Heard().Runs)
		if sizes = append(sizes, sent.Len()); !strings.HasSuffix(truth.String(), ",0.2,danger\n") {
			t.Errorf("the truth is %q", &truth)
		}
	}
	if sizes[1] > sizes[0]/10 {
		t.Errorf("bursts take %d bytes of %d", sizes[1], sizes[0])
	}
}
