//go:build unix

package e2e

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"panelwatch/internal/ptytest"
)

func startDemo(t testing.TB, width, height int, flags ...string) *ptytest.Terminal {
	cmd := exec.Command(program, append([]string{"demo"}, flags...)...)
	cmd.Dir = t.TempDir()
	return ptytest.Start(t, cmd, width, height)
}

func TestDemo(t *testing.T) {
	t.Parallel()
	term := startDemo(t, 80, 24)
	term.WaitFor("Impact ", "BIMA", "COMP", "Transformer", " J (", "arrival")
	term.Type(" ")
	term.WaitFor("PAUSED")
	term.Until("a Danger", func() bool {
		term.Type("n")
		time.Sleep(50 * time.Millisecond)
		return strings.Contains(term.Screen(), "DANGER")
	})
	term.Type("+")
	term.WaitFor("PAUSED ×2")
	term.Type("q")
	if status := term.Wait(); status != 0 || !term.Restored() {
		t.Errorf("exit status %d, terminal restored: %v", status, term.Restored())
	}
	if query := regexp.MustCompile(`\x1b\]1[01];\?|\x1b\[6n`).Find(term.Received()); query != nil {
		t.Errorf("the terminal was asked %q, which stalls one that does not answer", query)
	}
}

// BenchmarkStartUp runs from starting the program to text on a terminal that answers no queries.
func BenchmarkStartUp(b *testing.B) {
	for argument, text := range map[string]string{"--help": "Available Commands", "demo": "q quit"} {
		b.Run(argument, func(b *testing.B) {
			for b.Loop() {
				cmd := exec.Command(program, argument)
				term := ptytest.Start(b, cmd, 120, 40)
				term.WaitFor(text)
				b.StopTimer()
				_ = cmd.Process.Kill()
				term.Wait()
				term.HangUp()
				b.StartTimer()
			}
		})
	}
}

// BenchmarkDemoTraffic counts what a 120×40 terminal is sent in the first 30 s, and then while paused.
func BenchmarkDemoTraffic(b *testing.B) {
	for name, flag := range map[string]string{"usual": "--slow-link=false", "slow-link": "--slow-link"} {
		b.Run(name, func(b *testing.B) {
			term := startDemo(b, 120, 40, flag)
			rate := func(span time.Duration) float64 {
				before := len(term.Received())
				time.Sleep(span)
				return float64(len(term.Received())-before) / span.Seconds()
			}
			b.ReportMetric(rate(30*time.Second), "B/s")
			term.Type(" ")
			term.WaitFor("PAUSED")
			rate(time.Second)
			b.ReportMetric(rate(5*time.Second), "paused-B/s")
		})
	}
}
