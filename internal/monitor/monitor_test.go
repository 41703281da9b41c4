package monitor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"panelwatch/engine"
	"panelwatch/engine/alarm"
	"panelwatch/engine/health"
	"panelwatch/engine/impact"
	"panelwatch/engine/wave"
	"panelwatch/internal/expect"
	"panelwatch/internal/journal"
	jt "panelwatch/internal/journal/journaltest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig is a live monitor with a journal, whose clock and engine callbacks the test works.
type rig struct {
	*Monitor
	t       *testing.T
	journal *journal.Writer
	offset  atomic.Int64 // of the clock, from noon
	link    wave.Link
	closed  bool
}

func newRig(t *testing.T) *rig { return resume(t, filepath.Join(t.TempDir(), "j"), 0) }

func resume(t *testing.T, path string, at time.Duration) *rig {
	r := &rig{t: t}
	r.pass(at)
	r.journal = expect.Must(journal.Create(path, "-", jt.Model(), r.now()))
	r.Monitor = New(Config{Panel: jt.Model().Panel, Live: true, Journal: r.journal, now: r.now})
	t.Cleanup(r.close)
	return r
}

func (r *rig) now() time.Time          { return jt.Noon.Add(time.Duration(r.offset.Load())) }
func (r *rig) pass(span time.Duration) { r.offset.Add(int64(span)) }

func (r *rig) close() {
	if !r.closed {
		r.closed = true
		r.Close()
		if err := r.journal.Close(r.now()); err != nil {
			r.t.Error(err)
		}
	}
}

func (r *rig) strike(class impact.Class) {
	hit := jt.Hit(r.Snapshot().ImpactCount+1, class)
	hit.At = r.now()
	r.onImpact(hit, jt.Capture(hit, 64))
}

// report lets a second pass, and gives the source's report of it.
func (r *rig) report(state wave.LinkState, packets int64) {
	r.pass(time.Second)
	r.link.State, r.link.Cause, r.link.Packets = state, string(state), r.link.Packets+packets
	r.onLink(r.link)
}

func (r *rig) do(c engine.Command) { expect.Must(r.Do(c)) }

func (r *rig) wantAlarms(texts ...string) {
	r.t.Helper()
	open := r.Snapshot().Alarms.Open
	if !slices.EqualFunc(open, texts, func(a alarm.Alarm, text string) bool { return strings.Contains(a.Text, text) }) {
		r.t.Fatalf("open alarms are %+v, want %q", open, texts)
	}
}

func (r *rig) wantLastBlind(from, to time.Duration, cause string) {
	r.t.Helper()
	all := expect.Must(r.journal.Recall()).Blind
	last := all[len(all)-1]
	if last.From.Sub(jt.Noon) != from || (to > 0 || !last.To.IsZero()) && last.To.Sub(jt.Noon) != to || !strings.Contains(last.Cause, cause) {
		r.t.Fatalf("blind periods are %+v", all)
	}
}

func TestAnImpactIsStoredBeforeItIsShown(t *testing.T) {
	l := jt.New(t)
	var m *Monitor
	told := false
	m = New(Config{Panel: jt.Model().Panel, Journal: l.Writer, OnEvent: func(e alarm.Event) {
		if e.Change != alarm.Detected {
			return
		}
		told = true
		if _, err := l.Reader.Capture(1); err != nil || m.Snapshot().ImpactCount != 0 {
			t.Errorf("stored: %v; shown: %d", err, m.Snapshot().ImpactCount)
		}
	}})
	defer m.Close()
	changed, hit := m.NextChange(), jt.Hit(1, impact.Danger)
	m.onImpact(hit, jt.Capture(hit, 64))
	<-changed
	if s := m.Snapshot(); !told || s.ImpactCount != 1 || s.Alarms.Rings != 1 {
		t.Errorf("told: %v; shown: %+v", told, s)
	}
}

func TestARestartKeepsAlarmsAndAccountsForTheTime(t *testing.T) {
	r := newRig(t)
	r.strike(impact.Warning)
	r.strike(impact.Danger)
	r.do(engine.Command{Action: engine.Acknowledge, AlarmIDs: []int64{1}, Who: "\x1b[2Jday shift"})
	r.do(engine.Command{Action: engine.Stop, Who: "day shift"})
	<-r.Stopped()
	r.pass(time.Second)
	r.close()
	if _, err := r.Do(engine.Command{Action: engine.Acknowledge, AlarmIDs: []int64{2}}); err == nil {
		t.Error("an acknowledgement was taken that cannot be stored")
	}

	r = resume(t, r.journal.Path(), time.Hour)
	r.wantAlarms("Danger")
	r.wantLastBlind(time.Second, time.Hour, "not running (stopped by day shift)")
	r.strike(impact.Safe)
	if s := r.Snapshot(); len(s.Impacts) != 3 || s.Alarms.ToInspectCount != 2 || expect.Must(r.Capture(1)).Len() != 64 {
		t.Errorf("%+v", s)
	}
	if who := expect.Must(r.journal.Alarms())[0].Ack.Who; who != "\uFFFD[2Jday shift" {
		t.Errorf("signed by %q", who)
	}
}

func TestSilenceIsBlindFromTheLastDataAndLatches(t *testing.T) {
	r := newRig(t)
	r.report(wave.Flowing, 10)
	r.report(wave.Flowing, 10)
	r.report(wave.Flowing, 3) // the last packet came after 2 s
	r.report(wave.Flowing, 0)
	r.wantAlarms()
	r.report(wave.NoData, 0)
	r.report(wave.NoData, 0)
	r.wantLastBlind(2*time.Second, 0, "no data")
	r.report(wave.Flowing, 1)
	r.wantLastBlind(2*time.Second, 7*time.Second, "no data")
	r.wantAlarms("No data")
	r.do(engine.Command{Action: engine.Acknowledge, AlarmIDs: []int64{1}})
	r.wantAlarms()
}

func TestTheWaitForTheFirstDataIsBlind(t *testing.T) {
	r := newRig(t)
	r.report(wave.Waiting, 0)
	r.report(wave.Flowing, 1)
	r.wantLastBlind(0, 2*time.Second, "waiting")
	r.wantAlarms()
}

func TestEachSensorFaultLatchesAndADeafPanelIsBlind(t *testing.T) {
	r := newRig(t)
	r.report(wave.Flowing, 1)
	sensors := []health.Sensor{{Name: "S1"}, {Name: "S2", Fault: health.Noisy}, {Name: "S3"}}
	r.onHealth(sensors)
	r.do(engine.Command{Action: engine.Acknowledge, AlarmIDs: []int64{1}})
	r.wantAlarms("S2 is noisy")
	sensors[1].Fault, sensors[2].Fault = health.Flat, health.Flat
	r.onHealth(sensors)
	r.wantAlarms("too few sensors", "S3 is flat", "S2 is flat")
	r.wantLastBlind(time.Second, 0, "too few sensors")
}

func TestSleepIsBlind(t *testing.T) {
	r := newRig(t)
	r.report(wave.Flowing, 1)
	expect.Eventually(t, "the sleep to be noticed", func() bool {
		r.pass(time.Minute)
		return len(r.Snapshot().Alarms.Blind) > 0
	})
	if b := r.Snapshot().Alarms.Blind[0]; b.To.Sub(b.From) < time.Minute || !strings.Contains(b.Cause, "suspended") {
		t.Errorf("%+v", b)
	}
}

func TestAStepOfTheClockReordersNothing(t *testing.T) {
	r := newRig(t)
	r.report(wave.Flowing, 1)
	for _, step := range []time.Duration{0, -time.Hour, 24 * time.Hour, -48 * time.Hour} {
		r.report(wave.NoData, 0)
		r.pass(step)
		r.strike(impact.Warning)
		r.report(wave.Flowing, 1)
	}
	var stored, shown, published []int64
	for entry, err := range r.journal.Impacts() {
		stored = append(stored, expect.Must(entry, err).ID)
	}
	for _, hit := range r.Snapshot().Impacts {
		shown = append(shown, hit.ID)
	}
	for _, event := range expect.Must(r.journal.Unpublished("broker")) {
		if event.Change == alarm.Detected {
			published = append(published, event.Impact.ID)
		}
	}
	if want := []int64{1, 2, 3, 4}; !slices.Equal(stored, want) || !slices.Equal(shown, want) || !slices.Equal(published, want) {
		t.Errorf("stored %v, shown %v, published %v", stored, shown, published)
	}
	for _, b := range expect.Must(r.journal.Recall()).Blind {
		if b.To.Before(b.From) {
			t.Errorf("%+v runs backwards", b)
		}
	}
}

func TestTheListToInspectIsRefilledFromTheJournal(t *testing.T) {
	l := jt.New(t)
	l.Fill(10 * (alarm.MaxToInspect + 1))
	if err := l.Close(jt.Noon); err != nil {
		t.Fatal(err)
	}
	r := resume(t, l.Path(), 0)
	for _, id := range []int64{r.Snapshot().Alarms.ToInspect[0].ID, 1} { // the second is not listed at first
		r.do(engine.Command{Action: engine.RecordOutcome, ImpactID: id, Note: "sound"})
	}
	if s := r.Snapshot().Alarms; s.ToInspectCount != alarm.MaxToInspect-1 || len(s.ToInspect) != alarm.MaxToInspect-1 {
		t.Errorf("%d listed of %d", len(s.ToInspect), s.ToInspectCount)
	}
}

func TestCommandsThatAreRefused(t *testing.T) {
	r := newRig(t)
	r.strike(impact.Danger)
	for words, c := range map[string]engine.Command{
		"at most 12 hours": {Action: engine.Shelve, For: 13 * time.Hour},
		"needs a note":     {Action: engine.RecordOutcome, ImpactID: 1, Note: " "},
		"no impact 2":      {Action: engine.RecordOutcome, ImpactID: 2, Note: "sound"},
		"shorten it":       {Action: engine.Acknowledge, Note: strings.Repeat("x", maxTextBytes+1)},
		"not begun":        {Action: engine.TapCheck},
		"no panel of your": {Action: engine.SaveReference, ImpactID: 1},
	} {
		if _, err := r.Do(c); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %v, want %q", c.Action, err, words)
		}
	}
}

func TestStoppingWithResultsUnstoredNeedsAskingTwice(t *testing.T) {
	l := jt.New(t)
	m := New(Config{Panel: jt.Model().Panel, Journal: l.Writer})
	defer m.Close()
	hit := jt.Hit(1, impact.Danger)
	m.update(func(now time.Time) { _ = l.Close(now) }) // so that every write fails
	m.onImpact(hit, jt.Capture(hit, 64))
	_, first := m.Do(engine.Command{Action: engine.Stop})
	_, second := m.Do(engine.Command{Action: engine.Stop})
	if open := m.Snapshot().Alarms.Open; first == nil || second != nil || len(open) != 2 || open[1].Subject != subjectJournal {
		t.Errorf("%v, then %v, with %+v", first, second, open)
	}
}

func TestAJournalThatIsTakenAwayIsAFault(t *testing.T) {
	r := newRig(t)
	r.strike(impact.Safe)
	if err := os.Rename(r.journal.Path(), r.journal.Path()+".old"); err != nil {
		t.Skip("this system does not let an open file be moved")
	}
	r.update(r.judgeDisk)
	r.wantAlarms("moved or deleted")
}

type failingSource struct{}

func (failingSource) Run(context.Context, wave.Sink) error { return errors.New("the port is busy") }

func TestASourceThatFailsShowsNoData(t *testing.T) {
	r := newRig(t)
	if err := r.Run(t.Context(), jt.Model(), failingSource{}); err == nil {
		t.Error("no error")
	}
	r.wantAlarms("No data: the port is busy")
	if link := r.Snapshot().Link; link.State != wave.NoData {
		t.Errorf("%+v", link)
	}

	r.close()
	r = resume(t, r.journal.Path(), time.Minute)
	r.report(wave.Waiting, 0)
	r.report(wave.NoData, 0)
	r.wantAlarms("No data: no data")
	if rings := r.Snapshot().Alarms.Rings; rings != 0 {
		t.Errorf("it rang %d times more after a restart", rings)
	}
}
