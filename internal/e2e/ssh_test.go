//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"net"
	"slices"
	"strings"
	"syscall"
	"testing"

	"panelwatch/engine"
	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	"panelwatch/internal/expect"
	"panelwatch/internal/ptytest"
)

func wantExit(t *testing.T, term *ptytest.Terminal, status int, words ...string) {
	t.Helper()
	got, said := term.Wait(), term.Received()
	if got != status || !term.Restored() {
		t.Errorf("exit status %d, terminal restored: %v\n%s", got, term.Restored(), term.Screen())
	}
	for _, word := range words {
		if !bytes.Contains(said, []byte(word)) {
			t.Errorf("%q was not said:\n%s", word, term.Screen())
		}
	}
}

func TestMonitoringOutlivesAHangUpAndTheSameCommandPicksItUp(t *testing.T) {
	h := newHangar(t)
	evening := h.watch()
	v := h.listening()
	evening.WaitFor("LIVE")
	evening.HangUp()
	evening.Wait() // so no viewer is left to spin
	h.hit(v, impact.Danger)

	morning := h.watch()
	morning.WaitFor("DANGER", "Open alarms", "Blind periods")
	morning.Type("q")
	morning.WaitFor("GOES ON")
	morning.Type("\r")
	wantExit(t, morning, 0, "Monitoring goes on", "panelwatch stop")
	h.hit(v, impact.Safe)

	last := h.watch("--who", "late shift")
	last.WaitFor("DANGER")
	last.Type("q")
	last.WaitFor("stop monitoring")
	last.Type("s")
	wantExit(t, last, 0, "Monitoring has stopped")
	h.until(v, "the news", func(s *engine.Snapshot) bool { return s.Link.Cause == "stopped by late shift" })
	if all := h.export(); len(all) != 2 || all[0].Class != "danger" || all[1].Class != "safe" || all[0].Model == "" {
		t.Errorf("the journal holds %+v", all)
	}
}

func TestAStalledTerminalDropsNoPackets(t *testing.T) {
	h := newHangar(t)
	term := h.watch()
	v := h.listening()
	term.WaitFor("LIVE")
	term.Stall(true)
	for i := range 12 { // each new size is a whole screen, so the terminal's buffer soon fills
		term.Resize(200+i, 60)
		h.hit(v, impact.Warning)
	}
	if link := v.Snapshot().Link; link.LostPackets != 0 || link.Packets == 0 {
		t.Errorf("%+v", link)
	}
	term.Stall(false)
	term.WaitFor("WARNING", "Inspect (12)")
}

func TestViewersShareAlarmsAndSeeTheirRecorderGo(t *testing.T) {
	h := newHangar(t)
	recorder, v := h.record()
	expect.NoError(t, recorder.Process.Signal(syscall.SIGHUP))
	first, second := h.terminal("attach", "left flap", "--who", "day shift"), h.terminal("attach", h.journal)
	for _, term := range []*ptytest.Terminal{first, second} {
		term.WaitFor("LIVE")
		term.Type("1")
	}
	h.hit(v, impact.Danger)
	for _, term := range []*ptytest.Terminal{first, second} {
		term.WaitFor("DANGER", "Waveforms", "3 viewers")
		term.Until("the bell", func() bool { return bytes.Contains(term.Received(), []byte("\a")) })
	}
	if peaks := v.Snapshot().Traces[0].PeakVolts; len(peaks) == 0 {
		t.Error("no live levels")
	}
	first.Type("A")
	first.WaitFor("Note")
	first.Type("\r")
	second.WaitFor("1 TO INSPECT")

	recorder.kill()
	second.WaitFor("NO DATA", "the recorder has gone")
	h.record()
	second.WaitFor("LIVE", "ended without being stopped")
	h.run("stop", "left flap")
	h.record() // the port and the journal are free at once
}

func TestWatchRefusesInOneLine(t *testing.T) {
	h := newHangar(t)
	busy := expect.Must(net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	defer busy.Close()
	other := fmt.Sprintf("udp://%v?format=rtp&channels=6&rate=50000", busy.LocalAddr())
	wantExit(t, h.terminal("watch", other, "--model", h.modelPath), 1, "is busy; stop the program")
	wantExit(t, h.terminal("watch", strings.Replace(h.url, "channels=6", "channels=4", 1), "--model", h.modelPath), 1, "the panel has 6 sensors")
	wantExit(t, h.terminal("attach", "left flap"), 1, "not being monitored")
	if _, v := h.record(); slices.ContainsFunc(v.Snapshot().Alarms.Open, func(a alarm.Alarm) bool { return strings.Contains(a.Text, "busy") }) {
		t.Error("a mistake that was told at the terminal has left an alarm")
	}
	wantExit(t, h.terminal("watch", other, "--model", h.modelPath), 1, "already being recorded from "+h.url)
	wantExit(t, h.watch("--on-alarm", "true"), 1, "without this --on-alarm")
}
