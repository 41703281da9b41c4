//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"panelwatch/engine"
	"panelwatch/engine/impact"
	"panelwatch/internal/expect"
	"panelwatch/internal/journal"
	jt "panelwatch/internal/journal/journaltest"
	"panelwatch/internal/ptytest"
	"panelwatch/internal/remote"
)

// Run these with -benchtime 1x: each is one long trial.

var (
	papersRig = sync.OnceValue(func() *rig { return newRig(8, 2e6) })
	usualRig  = sync.OnceValue(func() *rig { return newRig(6, 200e3) })
)

// BenchmarkLive watches a device on a 120×40 terminal with the journal on, and strikes it at a steady rate.
func BenchmarkLive(b *testing.B) {
	for _, c := range []struct {
		name   string
		rig    func() *rig
		hits   int
		period time.Duration
	}{
		// No period is a whole number of the screen's frames, so hits fall at every phase.
		{"8x2MS/60s", papersRig, 120, 503 * time.Millisecond},
		{"6x200kS/3_a_second", usualRig, 100, 331 * time.Millisecond},
		{"6x200kS/20_a_second", usualRig, 400, 49 * time.Millisecond},
		{"8x2MS/20_a_second", papersRig, 400, 49 * time.Millisecond},
	} {
		b.Run(c.name, func(b *testing.B) { watchHits(b, hangarFor(b, c.rig()), c.hits, c.period) })
	}
}

func watchHits(b *testing.B, h *hangar, hits int, period time.Duration) {
	console := h.command("watch", h.url, "--model", h.modelPath)
	console.Env = h.env
	term := ptytest.Start(b, console, 120, 40)
	v := h.listening()
	v.Close() // the console is the only viewer
	term.WaitFor("LIVE")
	term.Type("1")

	b.ResetTimer()
	go func() {
		for hit, began := 0, time.Now(); hit < hits; hit++ {
			time.Sleep(time.Until(began.Add(time.Duration(hit) * period)))
			h.strikeNow(impact.Danger)
		}
	}()
	drawn := timeBanner(term, hits, time.Duration(hits)*period+2*time.Second)
	b.StopTimer()

	link := h.viewer().Snapshot().Link
	b.ReportMetric(float64(link.LostPackets), "lost-packets")
	b.ReportMetric(float64(hits-len(drawn)), "missed-hits")
	b.ReportMetric(peakMB(v.Identity.PID), "recorder-MB")
	b.ReportMetric(peakMB(console.Process.Pid), "console-MB")

	r := expect.Must(journal.Open(h.journal))
	defer r.Close()
	var delaysMS []float64
	for i, at := range drawn {
		c := expect.Must(r.Capture(int64(i + 1)))
		h.set(func() {
			lastNeeded := h.sent[(c.Start+int64(c.Len())-1)/h.blockFrames()]
			delaysMS = append(delaysMS, at.Sub(lastNeeded).Seconds()*1e3)
		})
	}
	slices.Sort(delaysMS)
	b.ReportMetric(delaysMS[len(delaysMS)/2], "p50-ms")
	b.ReportMetric(delaysMS[(len(delaysMS)*99+99)/100-1], "p99-ms")
}

// timeBanner returns when the banner first told of each impact, or of a later one.
func timeBanner(term *ptytest.Terminal, hits int, limit time.Duration) (drawn []time.Time) {
	named := regexp.MustCompile(`DANGER.* impact (\d+),`)
	for end := time.Now().Add(limit); len(drawn) < hits && time.Now().Before(end); time.Sleep(2 * time.Millisecond) {
		banner := strings.SplitN(term.Screen(), "\n", 4)[1]
		if match := named.FindStringSubmatch(banner); match != nil {
			for id := expect.Must(strconv.Atoi(match[1])); len(drawn) < id; {
				drawn = append(drawn, time.Now())
			}
		}
	}
	return drawn
}

// peakMB returns the most memory that a process has had resident, on Linux; elsewhere 0.
func peakMB(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kB float64
	_, _ = fmt.Sscan(line, &kB)
	return kB * 1024 / 1e6
}

// BenchmarkLargeJournal times whole commands on a journal of 100,000 impacts.
func BenchmarkLargeJournal(b *testing.B) {
	const impacts = 100_000
	h := hangarFor(b, flap())
	l := jt.Resume(b, h.journal)
	l.Fill(impacts)
	expect.NoError(b, l.Close(time.Now()))

	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			recorder := start(b, h.command("record", h.url, "--model", h.modelPath))
			var v *remote.Viewer
			for v == nil {
				time.Sleep(time.Millisecond)
				v, _ = remote.Attach(h.journal)
			}
			b.StopTimer()
			expect.Must(v.Do(engine.Command{Action: engine.Stop}))
			v.Close()
			expect.NoError(b, recorder.Wait())
			b.StartTimer()
		}
	})
	h.record()
	b.Run("attach", func(b *testing.B) {
		for b.Loop() {
			term := h.terminal("attach", h.journal)
			term.WaitFor("Inspect (10000)")
			term.HangUp()
		}
	})
	for name, flag := range map[string]string{"export_CSV": "--json=false", "export_JSON": "--json"} {
		b.Run(name, func(b *testing.B) {
			var cmd *exec.Cmd
			for b.Loop() {
				cmd = h.command("export", h.journal, flag)
				expect.NoError(b, cmd.Run())
			}
			b.ReportMetric(cmd.ProcessState.UserTime().Seconds(), "user-s")
		})
	}
}
