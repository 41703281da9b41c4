//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"panelwatch/engine"
	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/internal/expect"
	"panelwatch/internal/journal"
	"panelwatch/internal/remote"
)

// awaitAlarm waits for an open alarm whose fault is still there, or is over.
func (h *hangar) awaitAlarm(v *remote.Viewer, words string, active bool) {
	h.t.Helper()
	h.until(v, words, func(s *engine.Snapshot) bool {
		return slices.ContainsFunc(s.Alarms.Open, func(a alarm.Alarm) bool { return strings.Contains(a.Text, words) && a.Active == active })
	})
}

func TestAnAlarmOutlivesARestartUntilAcknowledgedAndInspected(t *testing.T) {
	h := newHangar(t)
	recorder, v := h.record()
	h.hit(v, impact.Danger)
	expect.NoError(t, recorder.Process.Signal(syscall.SIGTERM), recorder.Wait())

	term := h.watch("--who", "=day shift")
	h.listening()
	term.WaitFor("DANGER", journal.NotRunning)
	term.Type("A")
	term.WaitFor("Note")
	term.Type("<b>dent</b>\r")
	term.WaitFor("1 TO INSPECT")
	term.Type("3")
	term.WaitFor("To inspect")
	term.Type("o")
	term.WaitFor("Found")
	term.Type("@no damage\r")
	term.WaitFor("WATCHING")
	if csv := h.run("export", "left flap"); !strings.Contains(csv, ",'=day shift,") || !strings.Contains(csv, ",<b>dent</b>,") || !strings.Contains(csv, ",'@no damage,") {
		t.Errorf("exported while recording:\n%s", csv)
	}
	h.run("report", "left flap", "-o", "week.html")
	if page := string(expect.Must(os.ReadFile(filepath.Join(h.dir, "week.html")))); !strings.Contains(page, "&lt;b&gt;dent") || !strings.Contains(page, journal.NotRunning) {
		t.Error("the report lacks the note as plain text, or the blind period")
	}
}

func TestReboundsAreGroupedAndHailCannotBuryADanger(t *testing.T) {
	h := newHangar(t)
	term := h.watch()
	v := h.listening()
	h.strike(impact.Danger)
	h.set(func() { h.struck-- }) // so that it lands in the same place
	h.strike(impact.Safe)
	term.WaitFor("DANGER", "1 rebound")
	const stones = 15
	for range stones {
		h.hit(v, impact.Warning)
	}
	term.WaitFor(fmt.Sprintf("Inspect (%d)", 1+stones))
	banner := strings.SplitN(term.Screen(), "\n", 4)[1]
	if hits := slices.DeleteFunc(slices.Clone(v.Snapshot().Alarms.Open), func(a alarm.Alarm) bool { return a.Kind != alarm.Hit }); len(hits) != 11 || !strings.Contains(banner, "DANGER") {
		t.Errorf("%d alarms, under the banner %s", len(hits), banner)
	}
}

func TestLossOfDataLatchesAndIsOnRecord(t *testing.T) {
	h := newHangar(t)
	_, v := h.record()
	h.unplug()
	h.awaitAlarm(v, "No data", true)
	h.plugIn()
	h.awaitAlarm(v, "No data", false)
	h.set(func() { h.lossy = true })
	h.awaitAlarm(v, "Gaps in the data", true)

	r := expect.Must(journal.Open(h.journal))
	defer r.Close()
	blind := expect.Must(r.Blind())
	i := slices.IndexFunc(blind, func(b alarm.Blind) bool { return strings.Contains(b.Cause, "stopped sending") })
	if i < 0 || blind[i].To.Sub(blind[i].From) < time.Second || !blind[len(blind)-1].To.IsZero() || v.Snapshot().ImpactCount != 0 {
		t.Errorf("blind: %+v; %d impacts", blind, v.Snapshot().ImpactCount)
	}
}

func TestALooseSensorIsNamedAndAHitCanBeCheckedAndSaved(t *testing.T) {
	h := newHangar(t)
	expect.NoError(t, os.Symlink(h.modelPath, filepath.Join(h.dir, "flap.model")))
	_, v := h.record("--model", "flap.model")
	h.hit(v, impact.Safe)
	expect.Eventually(t, "a tap check", func() bool {
		_, err := v.Do(engine.Command{Action: engine.TapCheck, ImpactID: 1})
		return err == nil
	})
	expect.Must(v.Do(engine.Command{Action: engine.SaveReference, ImpactID: 1, At: panel.Point{XMM: 112, YMM: 100}}))
	if rows := h.run("analyze", "flap-references/references.csv", "--model", "flap.model", "--json"); strings.Count(rows, `"class":"safe"`) == 0 {
		t.Errorf("the saved hit gives %s", rows)
	}

	h.set(func() { h.dead = 3 })
	h.awaitAlarm(v, "Sensor S3 is flat", true)
	h.set(func() { h.dead = 0 })
	h.awaitAlarm(v, "Sensor S3 is flat", false)
}

func TestTheAlarmCommandHearsOfAllButSafeAndShelvedHits(t *testing.T) {
	h := newHangar(t)
	h.watch("--on-alarm", "cat >> told")
	v := h.listening()
	h.hit(v, impact.Safe)
	h.hit(v, impact.Warning)
	expect.Must(v.Do(engine.Command{Action: engine.Shelve, For: time.Hour, Who: "riveter"}))
	h.hit(v, impact.Danger)
	h.awaitAlarm(v, "Danger", false)
	expect.Must(v.Do(engine.Command{Action: engine.Shelve, Who: "riveter"}))
	h.run("stop", h.journal)

	var told []string
	for line := range strings.Lines(string(expect.Must(os.ReadFile(filepath.Join(h.dir, "told"))))) {
		var n alarm.Notice
		if expect.NoError(t, json.Unmarshal([]byte(line), &n)); n.Alarm.Kind == alarm.Hit {
			told = append(told, n.Panel+" "+string(n.Change)+" "+string(n.Alarm.Class))
		}
	}
	if slices.Sort(told); !slices.Equal(told, []string{"Left flap raised warning", "Left flap shelving ended danger"}) {
		t.Errorf("told %q", told)
	}
}

func TestAnAlarmCommandThatFailsIsAFault(t *testing.T) {
	h := newHangar(t)
	_, v := h.record("--on-alarm", "exit 3")
	h.hit(v, impact.Danger)
	h.awaitAlarm(v, "--on-alarm command failed (exit status 3)", true)
}
