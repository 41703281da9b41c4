package journal_test

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	"panelwatch/engine/wave"
	"panelwatch/internal/expect"
	"panelwatch/internal/journal"
	jt "panelwatch/internal/journal/journaltest"
)

var crew = alarm.Signature{Who: "night shift", At: jt.Noon.Add(time.Hour), Note: "tap test is sound"}

func entries(t *testing.T, r *journal.Reader) (all []journal.Entry) {
	t.Helper()
	for entry, err := range r.Impacts() {
		expect.NoError(t, err)
		all = append(all, entry)
	}
	return all
}

// shift does one of everything, as testdata/v1.journal holds it.
func shift(t *testing.T, l *jt.Log) {
	expect.NoError(t, l.Strike(impact.Safe, 64), l.Strike(impact.Warning, 64), l.Strike(impact.Danger, 64))
	l.Alarms.Acknowledge([]int64{1}, 0, crew)
	l.Alarms.RecordOutcome(alarm.Outcome{ImpactID: 2, Signature: crew})
	l.Alarms.BeginBlind("unplugged", jt.Noon, jt.Noon)
	l.Alarms.EndBlind(crew.At, crew.At)
	l.Alarms.Shelve(time.Hour, crew, crew.At)
	l.Store()
	expect.NoError(t, l.Close(crew.At))
}

func checkShift(t *testing.T, path string) {
	t.Helper()
	r := expect.Must(journal.Open(path))
	defer r.Close()
	all := entries(t, r)
	for i, class := range impact.Graded {
		if want := jt.Hit(int64(i+1), class); len(all) != 3 || all[i].Class != class || all[i].At != want.At || all[i].TDOAUS[5] != nil ||
			all[i].Position.DistanceMM(want.Position.Point) > 1e-9 || math.Abs(all[i].Energy.NormalJ-want.Energy.NormalJ) > 1e-9 {
			t.Fatalf("impact %d of %+v", i+1, all)
		}
	}
	if *all[1].Ack != crew || *all[1].Outcome != crew || all[2].Ack != nil || all[2].Outcome != nil {
		t.Errorf("signatures of %+v", all)
	}
	got, want := expect.Must(r.Capture(3)), jt.Capture(all[2].Impact, 64)
	for sensor, row := range want.Volts {
		if !slices.EqualFunc(got.Volts[sensor], row, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }) {
			t.Errorf("sensor %d's waveform differs", sensor)
		}
	}
	if got.Volts, want.Volts = nil, nil; !reflect.DeepEqual(got, want) {
		t.Errorf("capture %+v, want %+v", got, want)
	}
	m := expect.Must(r.Recall())
	if len(m.Open) != 1 || m.Open[0].ImpactID != 3 || m.ToInspectCount != 1 || m.ToInspect[0].ID != 3 || m.Shelf.Who != crew.Who || m.LastAlarmID != 2 {
		t.Errorf("recalled %+v", m)
	}
	blind := []alarm.Blind{{ID: 1, From: jt.Noon, To: crew.At, Cause: "unplugged"}, {ID: 2, From: crew.At, Cause: journal.NotRunning}}
	if got := expect.Must(r.Blind()); !slices.Equal(got, blind) {
		t.Errorf("blind %+v", got)
	}
	if len(expect.Must(r.Alarms())) != 2 || len(expect.Must(r.Shelves())) != 1 || expect.Must(r.Model()).Panel.Name != "Left flap" {
		t.Error("alarms, shelves or the panel are missing")
	}
}

func TestWhatIsStoredIsReadBackFromOneFile(t *testing.T) {
	l := jt.New(t)
	shift(t, l)
	copied := filepath.Join(t.TempDir(), "a copy? #1 100%.journal")
	expect.NoError(t, os.WriteFile(copied, expect.Must(os.ReadFile(l.Path())), 0o400))
	checkShift(t, copied)
}

func TestVersion1OpensWholeAndCanBeAddedTo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "v1.journal")
	expect.NoError(t, os.WriteFile(path, expect.Must(os.ReadFile("../../testdata/v1.journal")), 0o600))
	if !journal.Is(path) {
		t.Error("not taken for a journal")
	}
	checkShift(t, path)
	l := jt.Resume(t, path)
	expect.NoError(t, l.Strike(impact.Danger, 64))
	if all := entries(t, l.Reader); len(all) != 4 || all[3].RunID != 2 || len(l.Alarms.Open) != 2 || !l.Previous.Stopped {
		t.Errorf("after another run: %+v", all)
	}
}

func TestOnlyTheOldestSafeWaveformsAreDropped(t *testing.T) {
	l := jt.New(t)
	l.LimitSafeBytes(3 * 6 * 100 * 2)
	expect.NoError(t, l.Strike(impact.Unknown, 100))
	for range 6 {
		expect.NoError(t, l.Strike(impact.Safe, 100))
	}
	for id, kept := range []bool{true, false, false, false, true, true, true} {
		if _, err := l.Capture(int64(id + 1)); (err == nil) != kept || !kept && !errors.Is(err, journal.ErrNoWaveform) {
			t.Errorf("impact %d: %v", id+1, err)
		}
	}
	if n := len(entries(t, l.Reader)); n != 7 {
		t.Errorf("%d results", n)
	}
}

func TestWhatTheDiskRefusesIsServedFromMemoryAndStoredLater(t *testing.T) {
	l := jt.New(t)
	expect.NoError(t, l.Exec(`PRAGMA max_page_count = 1`))
	for range 40 {
		expect.Error(t, l.Strike(impact.Danger, 5000), "full")
	}
	expect.Error(t, l.Beat(jt.Noon), "full")
	if c := expect.Must(l.Capture(40)); c.Len() != 5000 || !l.Holding() {
		t.Error("the last hit is not held")
	}
	var published int64
	for events := expect.Must(l.Unpublished("b")); len(events) > 0; events = expect.Must(l.Unpublished("b")) {
		if published++; events[0].ID != published {
			t.Fatalf("event %d came in place of %d", events[0].ID, published)
		}
		l.MarkPublished("b", published)
	}
	if published != 80 {
		t.Errorf("%d events reached the broker", published)
	}

	expect.NoError(t, l.Exec(`PRAGMA max_page_count = 1000000`), l.Beat(jt.Noon))
	for id := range int64(40) {
		expect.Must(l.Reader.Capture(id + 1))
	}
	if m := expect.Must(l.Recall()); len(m.Open) != 40 || m.ToInspectCount != 40 {
		t.Errorf("%d alarms and %d impacts were stored", len(m.Open), m.ToInspectCount)
	}
}

func TestAnotherProgramsLockIsWaitedForOnlyOnce(t *testing.T) {
	l := jt.New(t)
	browser := expect.Must(sql.Open("sqlite", l.Path()))
	defer browser.Close()
	edit := expect.Must(browser.Begin())
	expect.Must(edit.Exec(`DELETE FROM published`))
	expect.NoError(t, l.Exec(`PRAGMA busy_timeout = 1`))
	if err := l.Strike(impact.Danger, 10); !errors.Is(err, journal.ErrLocked) || expect.Must(l.PatienceMS()) != 0 {
		t.Errorf("under a lock: %v, and it would wait %d ms", err, expect.Must(l.PatienceMS()))
	}
	expect.NoError(t, edit.Rollback(), l.Beat(jt.Noon))
	if l.Holding() || expect.Must(l.PatienceMS()) == 0 {
		t.Error("it has not recovered")
	}
}

func TestClosingWithResultsUnstoredIsAnError(t *testing.T) {
	l := jt.New(t)
	expect.NoError(t, l.Exec(`PRAGMA query_only = 1`))
	expect.Error(t, l.Strike(impact.Danger, 10), "readonly")
	expect.Error(t, l.Close(jt.Noon), "2 events and 1 waveforms could not be stored")
}

func TestARunThatDiesAtOnceLeavesTheGapBeforeItToTheNext(t *testing.T) {
	l := jt.New(t)
	expect.NoError(t, l.Close(crew.At))
	runs := expect.Must(jt.Resume(t, l.Path()).Runs())
	if len(runs) != 2 || runs[1].Until != crew.At {
		t.Errorf("%+v", runs)
	}
}

func TestRefusals(t *testing.T) {
	create := func(path string, widthMM float64) error {
		m := jt.Model()
		m.Panel.WidthMM = widthMM
		_, err := journal.Create(path, "-", m, jt.Noon)
		return err
	}
	l := jt.New(t)
	if err := create(l.Path(), 300); !errors.Is(err, journal.ErrBusy) {
		t.Errorf("a second writer: %v", err)
	}
	expect.NoError(t, l.Close(jt.Noon), journal.AwaitRelease(t.Context(), l.Path()))
	expect.Error(t, create(l.Path(), 400), "another panel")

	l = jt.Resume(t, l.Path())
	expect.NoError(t, l.Exec(`PRAGMA user_version = 2`), l.Close(jt.Noon))
	expect.Error(t, create(l.Path(), 300), "update panelwatch")

	notes, text := filepath.Join(t.TempDir(), "notes.txt"), strings.Repeat("not a journal\n", 100)
	expect.NoError(t, os.WriteFile(notes, []byte(text), 0o600))
	expect.Error(t, create(notes, 300), "cannot be read as a journal")
	if string(expect.Must(os.ReadFile(notes))) != text || journal.Is(notes) {
		t.Error("another file was changed, or taken for a journal")
	}
}

func TestAPanelsNameFindsItsJournal(t *testing.T) {
	state := t.TempDir()
	t.Setenv("XDG_STATE_HOME", state)
	path := expect.Must(journal.DefaultPath("../Left Flap!", jt.Model().Panel))
	jt.Resume(t, path)
	if path != filepath.Join(state, "panelwatch", "left-flap.journal") || journal.Find("left flap") != path {
		t.Errorf("default %s, found %s", path, journal.Find("left flap"))
	}
	wider := jt.Model().Panel
	wider.WidthMM, wider.Aircraft = 400, "G-TEST"
	if same, other := expect.Must(journal.DefaultPath("left flap", jt.Model().Panel)), expect.Must(journal.DefaultPath("left flap", wider)); same != path ||
		filepath.Base(other) != "left-flap-g-test-400x200.journal" {
		t.Errorf("the same panel gets %s, and another %s", same, other)
	}
	_, err := journal.Open(journal.Find("rudder"))
	expect.Error(t, err, "one of: left-flap")
}

// captures is a sink that keeps what a journal replays.
type captures []*wave.Capture

func (c *captures) Begin(f wave.Format) error { *c = append(*c, f.Capture); return nil }
func (*captures) Samples(wave.Block)          {}
func (*captures) Break()                      {}
func (*captures) Link(wave.Link)              {}

func TestReplayMatchesSensorsByNameAndSaysWhatItSkips(t *testing.T) {
	l := jt.New(t)
	l.Fill(2)
	expect.NoError(t, l.Strike(impact.Danger, 64))
	p := jt.Model().Panel
	p.Sensors = p.Sensors[:4]
	slices.Reverse(p.Sensors)
	var got captures
	var warning string
	source := journal.Source{Path: l.Path(), Panel: p, Warn: func(text string) { warning = text }}
	expect.NoError(t, source.Run(context.Background(), &got))
	if len(got) != 1 || len(got[0].Volts) != 4 || slices.Max(got[0].Volts[0]) < 3.9 || !strings.Contains(warning, "of 2 impacts") {
		t.Errorf("%d captures; warned %q", len(got), warning)
	}
	p.Sensors[0].Name = "Tip"
	expect.Error(t, source.Run(context.Background(), &got), `no sensor "Tip"`)
}
