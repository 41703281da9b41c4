//go:build unix

package simulate

import (
	"context"
	"errors"
	"math"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"panelwatch/engine"
	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/internal/campaign"
	"panelwatch/internal/expect"
	"panelwatch/sources"
	"panelwatch/sources/live"
	"panelwatch/sources/wire/wiretest"
)

const flat = "../../../shared/data/flat/"

// impacts analyses a source. A live one is sent to once its port is open, and heard until it falls silent.
func impacts(t *testing.T, m *model.Model, spec string, send func()) (hits []*impact.Impact) {
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	var once sync.Once
	sent := make(chan struct{})
	e := engine.New(engine.Config{
		Model:    m,
		OnImpact: func(hit *impact.Impact, _ *wave.Capture) { hits = append(hits, hit) },
		OnLink: func(link wave.Link) {
			once.Do(func() { go func() { defer close(sent); send() }() })
			if link.Fault != "" || link.LostFrames > 0 {
				t.Errorf("%+v", link)
			}
			select {
			case <-sent:
				if link.State == wave.NoData {
					stop()
				}
			default:
			}
		},
	})
	err := expect.Must(sources.Open(spec, sources.Options{Panel: m.Panel})).Run(ctx, e)
	if e.Close(); err != nil && !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	return hits
}

func TestARecordingGivesTheSameImpactsFromAFileOverRTPAndThroughASerialPort(t *testing.T) {
	const recording, layout = flat + "stream.wav", "&channels=6&rate=200000"
	if _, err := os.Stat(recording); err != nil {
		t.Skip("needs ../shared")
	}
	p := expect.Must(panel.Load(flat + "panel.toml"))
	c := expect.Must(campaign.Load(t.Context(), flat+"ref15.csv", p, nil))
	m, _, err := model.Train(t.Context(), p, c.Trigger, c.References, model.Options{})
	expect.NoError(t, err)
	want := impacts(t, m, recording, nil)
	if len(want) != 12 {
		t.Fatalf("the file gives %d impacts", len(want))
	}
	wantSame := func(t *testing.T, got []*impact.Impact) {
		if !slices.EqualFunc(got, want, func(a, b *impact.Impact) bool {
			return math.Abs(a.TimeS-b.TimeS) < 1e-7 && a.Position.DistanceMM(b.Position.Point) < 0.01 && a.Class == b.Class && !a.At.IsZero()
		}) {
			t.Errorf("%d impacts, which are not the file's", len(got))
		}
	}

	t.Run("ffmpeg", func(t *testing.T) {
		if _, err := exec.LookPath("ffmpeg"); err != nil {
			t.Skip("needs ffmpeg")
		}
		place := wiretest.FreeUDP(t)
		// RTCP would go to the next port up, which is not this test's.
		ffmpeg := exec.Command("ffmpeg", "-nostdin", "-v", "error", "-re", "-i", recording, "-c:a", "pcm_s16be", "-f", "rtp", "-rtpflags", "skip_rtcp", "rtp://"+place)
		wantSame(t, impacts(t, m, "udp://"+place+"?format=rtp"+layout, func() {
			if output, err := ffmpeg.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		}))
	})
	t.Run("serial", func(t *testing.T) {
		port := wiretest.NewPort(t)
		url := "serial://" + port.Path + "?baud=921600&format=pcm" + layout
		device := Device{Settings: expect.Must(expect.Must(live.ParseAddress(url)).Settings()), Panel: p}
		wantSame(t, impacts(t, m, url, func() {
			if err := device.Send(t.Context(), expect.Must(sources.Open(recording, sources.Options{Panel: p})), port); err != nil {
				t.Error(err)
			}
		}))
	})
}
