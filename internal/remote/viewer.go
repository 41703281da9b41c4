package remote

import (
	"errors"
	"fmt"
	"io/fs"
	"net/rpc"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"panelwatch/engine"
	"panelwatch/engine/alarm"
	"panelwatch/engine/wave"
)

// ErrNoRecorder means that nothing answers at a journal's socket.
var ErrNoRecorder = errors.New("nothing is recording")

var errSilent = errors.New("the recorder does not answer; check that it is not suspended")

// Viewer is a tui.Feed on a recorder in another process. If the recorder goes
// or hangs it shows no data, and it attaches again when it can.
type Viewer struct {
	Identity Identity // of the recorder that it first attached to

	path      string
	client    atomic.Pointer[rpc.Client] // nil while there is no recorder
	snapshot  atomic.Pointer[engine.Snapshot]
	stopped   atomic.Bool
	changed   chan struct{}
	closing   chan struct{}
	closeOnce sync.Once
	follower  sync.WaitGroup

	// Only the following goroutine uses these.
	held     held
	rings    int64 // the bell's count, which runs on over recorders
	lastRing int64
}

// Attach connects to the recorder of a journal, and returns with its first snapshot.
func Attach(journalPath string) (*Viewer, error) {
	v := &Viewer{path: journalPath, changed: make(chan struct{}, 1), closing: make(chan struct{})}
	v.snapshot.Store(&engine.Snapshot{})
	var err error
	if v.Identity, err = v.connect(); err != nil {
		return nil, err
	}
	v.follower.Go(v.follow)
	return v, nil
}

// Snapshot returns the latest state without waiting.
func (v *Viewer) Snapshot() *engine.Snapshot { return v.snapshot.Load() }

// Changed signals a new impact, alarm or link state.
func (v *Viewer) Changed() <-chan struct{} { return v.changed }

// Capture returns an impact's waveforms.
func (v *Viewer) Capture(impactID int64) (*wave.Capture, error) {
	w, err := call[Waveforms](v.client.Load(), "Capture", impactID, 10*patience)
	if err != nil {
		return nil, err
	}
	return w.capture(), nil
}

// Do has the recorder carry out a command.
func (v *Viewer) Do(command engine.Command) (string, error) {
	client := v.client.Load()
	if client == nil && command.Action == engine.Stop && !v.answers() {
		return "Monitoring had already stopped", nil
	}
	done, err := call[string](client, "Do", command, 10*patience)
	if err != nil {
		return "", err
	}
	if command.Action == engine.Stop {
		v.stopped.Store(true)
	}
	return *done, nil
}

// Recording reports whether the recorder still answers, has a source, and has not been told to stop.
func (v *Viewer) Recording() bool {
	return !v.stopped.Load() && !v.Snapshot().Ended && v.client.Load() != nil && v.answers()
}

func (v *Viewer) answers() bool {
	conn, err := dial(v.path)
	return err == nil && conn.Close() == nil
}

// Close leaves the recorder running.
func (v *Viewer) Close() {
	v.closeOnce.Do(func() { close(v.closing) })
	v.disconnect()
	v.follower.Wait()
	v.disconnect()
}

func (v *Viewer) connect() (Identity, error) {
	conn, err := dial(v.path)
	if errors.Is(err, fs.ErrPermission) {
		return Identity{}, fmt.Errorf("you may not attach to %s; ask for leave to write that file, as a member of its group", v.path)
	} else if err != nil {
		return Identity{}, fmt.Errorf("%w to %s", ErrNoRecorder, v.path)
	}
	client := rpc.NewClient(conn)
	identity, err := call[Identity](client, "Identify", struct{}{}, patience)
	if err == nil && identity.Protocol != protocol {
		err = fmt.Errorf("its recorder (process %d) is another release of panelwatch; attach with that one, or restart it", identity.PID)
	}
	if err == nil {
		v.held, v.lastRing = held{}, 0
		_, err = v.pull(client)
	}
	if err != nil {
		_ = client.Close()
		return Identity{}, fmt.Errorf("cannot attach to %s: %w", v.path, err)
	}
	return *identity, nil
}

func (v *Viewer) disconnect() {
	if client := v.client.Swap(nil); client != nil {
		_ = client.Close()
	}
}

func (v *Viewer) follow() {
	for {
		farewell, err := v.pull(v.client.Load())
		if err == nil && farewell == "" && !v.closed(0) {
			continue
		}
		v.disconnect()
		switch {
		case farewell != "":
			v.showBlind(farewell)
		case errors.Is(err, errSilent):
			v.showBlind(errSilent.Error())
		default:
			v.showBlind("the recorder has gone, so nothing is being monitored; start it again")
		}
		for connected := false; !connected; {
			if v.closed(heartbeat / 4) {
				return
			}
			_, err := v.connect()
			connected = err == nil
		}
	}
}

// closed waits up to a time for Close to be called.
func (v *Viewer) closed(within time.Duration) bool {
	select {
	case <-v.closing:
		return true
	case <-time.After(within):
		return false
	}
}

// pull takes in the next frame.
func (v *Viewer) pull(client *rpc.Client) (farewell string, err error) {
	f, err := call[Frame](client, "Next", struct{}{}, patience)
	if err != nil {
		return "", err
	}
	s := f.Snapshot
	switch {
	case s == nil:
		return "", nil
	case f.Relisted:
		if v.held, err = v.held.restore(f); err != nil {
			return "", err
		}
	default:
		s.Impacts, s.Alarms.ToInspect = v.Snapshot().Impacts, v.Snapshot().Alarms.ToInspect
	}
	v.rings, v.lastRing = v.rings+s.Alarms.Rings-v.lastRing, s.Alarms.Rings
	v.client.Store(client) // before it is shown, so that its impacts can be asked for
	v.show(s, f.Urgent)
	return f.Farewell, nil
}

// showBlind keeps what was last seen, with an alarm that says it is no longer live.
func (v *Viewer) showBlind(cause string) {
	s, now := *v.Snapshot(), time.Now().UTC()
	s.Link.State, s.Link.Cause, s.Ended, s.Replay = wave.NoData, cause, false, nil
	s.Traces = make([]engine.Trace, len(s.Traces))
	lost := alarm.Alarm{Kind: alarm.NoData, Subject: "recorder", Text: "No data: " + cause, Raised: now, Active: true}
	s.Alarms.Open = append(slices.Clone(s.Alarms.Open), lost)
	slices.SortFunc(s.Alarms.Open, alarm.MostUrgentFirst)
	s.Recording = &engine.Recording{Journal: v.path, Detached: true} // no viewers: even this one has lost it
	if !v.stopped.Load() {
		v.rings++
	}
	v.show(&s, true)
}

func (v *Viewer) show(s *engine.Snapshot, urgent bool) {
	s.Revision, s.Alarms.Rings = v.Snapshot().Revision+1, v.rings
	v.snapshot.Store(s)
	if urgent {
		select {
		case v.changed <- struct{}{}:
		default:
		}
	}
}

// call asks the recorder for something, and gives up after a time.
func call[Reply any](client *rpc.Client, method string, argument any, within time.Duration) (*Reply, error) {
	if client == nil {
		return nil, errors.New("the recorder is not running; start it again")
	}
	reply := new(Reply)
	select {
	case answered := <-client.Go("Recorder."+method, argument, reply, make(chan *rpc.Call, 1)).Done:
		if answered.Error != nil {
			return nil, answered.Error
		}
		return reply, nil
	case <-time.After(within):
		return nil, errSilent
	}
}
