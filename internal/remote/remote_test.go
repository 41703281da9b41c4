//go:build unix

package remote

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"panelwatch/engine"
	"panelwatch/engine/impact"
	"panelwatch/engine/wave"
	"panelwatch/internal/expect"
	jt "panelwatch/internal/journal/journaltest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// recorder is one whose snapshots the test sets.
type recorder struct {
	hang sync.RWMutex // held to make it stop answering
	mu   sync.Mutex
	now  engine.Snapshot
	next chan struct{}
}

func newRecorder() *recorder {
	return &recorder{next: make(chan struct{}), now: engine.Snapshot{
		Panel: jt.Model().Panel, Link: wave.Link{State: wave.Flowing}, Recording: &engine.Recording{},
		Traces: []engine.Trace{{PeakVolts: []float32{0, 1}}},
	}}
}

func (r *recorder) Snapshot() *engine.Snapshot {
	r.hang.RLock()
	defer r.hang.RUnlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	return new(r.now)
}

func (r *recorder) NextChange() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.next
}

func (*recorder) Capture(id int64) (*wave.Capture, error) {
	return jt.Capture(jt.Hit(id, impact.Safe), 64), nil
}

func (*recorder) Do(c engine.Command) (string, error) {
	if c.Who == "" {
		return "", errors.New("unsigned")
	}
	return "signed by " + c.Who, nil
}

// strike lists a hit beside the one before it, and keeps the first to inspect.
func (r *recorder) strike() {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := &r.now
	s.Revision, s.ImpactCount, s.Alarms.Rings = s.Revision+1, s.ImpactCount+1, s.Alarms.Rings+1
	if s.Impacts = append(s.Impacts[max(0, len(s.Impacts)-1):], jt.Hit(s.ImpactCount, impact.Danger)); s.ImpactCount == 1 {
		s.Alarms.ToInspect = s.Impacts
	}
	close(r.next)
	r.next = make(chan struct{})
}

func journalIn(t *testing.T, folder string, mode os.FileMode) string {
	path := filepath.Join(t.TempDir(), folder, "flap.journal")
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600), os.Chmod(path, mode)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryViewerSeesWhatTheRecorderDoes(t *testing.T) {
	t.Parallel()
	path, r := journalIn(t, strings.Repeat("long", 40), 0o600), newRecorder()
	server := expect.Must(Serve(path, r, Identity{Source: "-"}))
	defer server.Close("stopped")
	early := expect.Must(Attach(path))
	defer early.Close()
	for range 5 {
		r.strike()
		<-early.Changed()
	}
	late := expect.Must(Attach(path))
	for _, v := range []*Viewer{early, late} {
		expect.Eventually(t, "the hits and both viewers", func() bool { return v.Snapshot().ImpactCount == 5 && v.Snapshot().Recording.Viewers == 2 })
		got, want := v.Snapshot(), r.Snapshot()
		if !reflect.DeepEqual([]any{got.Impacts, got.Alarms, got.Traces, got.Panel}, []any{want.Impacts, want.Alarms, want.Traces, want.Panel}) {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
	}
	_, err := late.Do(engine.Command{})
	if err == nil || expect.Must(late.Do(engine.Command{Who: "me"})) != "signed by me" ||
		!reflect.DeepEqual(expect.Must(late.Capture(4)).Volts, expect.Must(r.Capture(4)).Volts) || late.Identity.Source != "-" {
		t.Error("commands, captures or the identity did not pass")
	}
	late.Close()
	expect.Eventually(t, "one to leave", func() bool { return early.Snapshot().Recording.Viewers == 1 })
}

func awaitLink(t *testing.T, v *Viewer, state wave.LinkState, cause string) {
	t.Helper()
	expect.Eventually(t, string(state)+" "+cause, func() bool {
		s := v.Snapshot()
		return s.Link.State == state && strings.Contains(s.Link.Cause, cause) && (s.Alarms.Unacknowledged() == 1) == (state == wave.NoData)
	})
}

func TestAViewerOutlivesItsRecorder(t *testing.T) {
	t.Parallel()
	path, r := journalIn(t, "", 0o600), newRecorder()
	if _, err := Attach(path); !errors.Is(err, ErrNoRecorder) {
		t.Errorf("with none: %v", err)
	}
	server := expect.Must(Serve(path, r, Identity{}))
	v := expect.Must(Attach(path))
	defer v.Close()
	r.strike()
	server.Close("stopped by the night shift")
	awaitLink(t, v, wave.NoData, "night shift")
	if s := v.Snapshot(); s.ImpactCount != 1 || s.Alarms.Rings != 2 || v.Recording() {
		t.Errorf("%+v", s)
	}

	r = newRecorder()
	server = expect.Must(Serve(path, r, Identity{}))
	defer server.Close("stopped")
	awaitLink(t, v, wave.Flowing, "")
	r.strike()
	expect.Eventually(t, "the bell", func() bool { return v.Snapshot().Alarms.Rings == 3 })
}

func TestARecorderThatHangsIsNoData(t *testing.T) {
	t.Parallel()
	path, r := journalIn(t, "", 0o600), newRecorder()
	server := expect.Must(Serve(path, r, Identity{}))
	defer server.Close("stopped")
	v := expect.Must(Attach(path))
	defer v.Close()
	r.hang.Lock()
	awaitLink(t, v, wave.NoData, "does not answer")
	if v.Recording() || v.Snapshot().Recording.Viewers != 0 {
		t.Error("it is said to be recording")
	}
	_, err := Attach(path)
	expect.Error(t, err, "not suspended")
	r.hang.Unlock()
	awaitLink(t, v, wave.Flowing, "")
}

func TestARecorderWhoseSourceHasEndedIsNotRecording(t *testing.T) {
	for _, ended := range []bool{false, true} {
		path, r := journalIn(t, "", 0o600), newRecorder()
		r.now.Ended = ended
		server := expect.Must(Serve(path, r, Identity{}))
		v := expect.Must(Attach(path))
		if v.Recording() == ended {
			t.Errorf("ended is %v, and so is recording", ended)
		}
		v.Close()
		server.Close("stopped")
	}
}

func TestOnlyThoseWhoMayWriteTheJournalMayAttach(t *testing.T) {
	for mode, want := range map[os.FileMode]os.FileMode{0o600: 0o600, 0o644: 0o600, 0o664: 0o620} {
		path := journalIn(t, "", mode)
		server := expect.Must(Serve(path, newRecorder(), Identity{}))
		if got := expect.Must(os.Stat(socketPath(path))).Mode(); got != os.ModeSocket|want {
			t.Errorf("a journal with %v has a socket with %v", mode, got)
		}
		server.Close("stopped")
		if left := expect.Must(os.ReadDir(filepath.Dir(path))); len(left) != 1 {
			t.Errorf("left behind: %v", left)
		}
	}
}
