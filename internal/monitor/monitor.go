// Package monitor joins a source, the engine, the alarm list and a journal into
// what a viewer sees and commands. Nothing is shown until it has been offered
// to the journal.
package monitor

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"panelwatch/engine"
	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/internal/journal"
	"panelwatch/sources/replay"
)

// Config describes a monitor. Only Panel is needed.
type Config struct {
	Panel    *panel.Panel
	Waiting  string            // what viewers are told until Run is called
	Live     bool              // time without data is a blind period and an alarm
	Attended bool              // whoever starts it is told if the source will not open, so that needs no alarm
	Journal  *journal.Writer   // the caller closes it, after Close
	OnEvent  func(alarm.Event) // called in order, once the event is stored; must not wait

	// SaveReference keeps a hit whose true position is known, and says where.
	SaveReference func(*wave.Capture, panel.Point) (string, error)

	now func() time.Time
}

// Monitor is a tui.Feed. It is safe for concurrent use.
type Monitor struct {
	config  Config
	changed chan struct{}
	stopped chan struct{}
	stop    func()
	closing chan struct{}
	clock   sync.WaitGroup
	running atomic.Pointer[running]
	shown   atomic.Pointer[view]
	recent  recentCaptures

	mu        sync.Mutex // held over the disk, so no viewer and no source takes it
	alarms    *alarm.List
	impacts   []*impact.Impact
	sight     sight
	ended     bool
	failure   string // why the source ended early
	stale     bool   // the view that is shown lacks a change
	stoppedBy string // says which viewer ended it
	warned    bool   // of what stopping would lose
	closed    bool
}

// running is what Run has started.
type running struct {
	engine  *engine.Engine
	player  *replay.Player // nil unless the source can be paused
	priorID int64          // of the last impact before this run
}

// view is the monitor's own share of a snapshot.
type view struct {
	revision uint64
	impacts  []*impact.Impact
	alarms   alarm.State
	ended    bool
	failure  string
	outdated chan struct{} // closed when a newer view is published
}

// New returns a monitor that can be shown at once, with what its journal remembers.
func New(config Config) *Monitor {
	if config.now == nil {
		config.now = time.Now
	}
	m := &Monitor{config: config, changed: make(chan struct{}, 1), stopped: make(chan struct{}), closing: make(chan struct{}), stale: true}
	m.stop = sync.OnceFunc(func() { close(m.stopped) })
	var memory alarm.Memory
	if j := config.Journal; j != nil {
		memory, m.impacts = j.Memory, j.Recent
	}
	m.alarms = alarm.NewList(memory)
	m.shown.Store(&view{outdated: make(chan struct{})})
	m.update(m.begin)
	m.clock.Go(m.keepTime)
	return m
}

// Snapshot returns the latest state without waiting.
func (m *Monitor) Snapshot() *engine.Snapshot {
	v := m.shown.Load()
	s := engine.Snapshot{Panel: m.config.Panel, Link: wave.Link{State: wave.Waiting, Cause: m.config.Waiting}}
	if r := m.running.Load(); r != nil {
		s = *r.engine.Snapshot()
		if r.player != nil {
			state := r.player.State()
			s.Replay = &engine.Replay{Paused: state.Paused, Speed: state.Speed}
		}
	}
	s.Revision += v.revision
	s.Impacts, s.ImpactCount, s.Alarms, s.Ended = v.impacts, v.lastID(), v.alarms, v.ended
	if v.failure != "" {
		s.Link.State, s.Link.Cause = wave.NoData, v.failure
	}
	if j := m.config.Journal; j != nil {
		s.Recording = &engine.Recording{Journal: j.Path()}
	}
	return &s
}

func (v *view) lastID() int64 {
	if len(v.impacts) == 0 {
		return 0
	}
	return v.impacts[len(v.impacts)-1].ID
}

// Changed signals a new impact, alarm or link state to one viewer.
func (m *Monitor) Changed() <-chan struct{} { return m.changed }

// NextChange is Changed for any number of viewers: the channel closes at the next one.
func (m *Monitor) NextChange() <-chan struct{} { return m.shown.Load().outdated }

// Stopped closes when a viewer has asked for monitoring to end.
func (m *Monitor) Stopped() <-chan struct{} { return m.stopped }

// Capture returns an impact's waveforms.
func (m *Monitor) Capture(impactID int64) (*wave.Capture, error) {
	if capture := m.recent.get(impactID); capture != nil {
		return capture, nil
	}
	if j := m.config.Journal; j != nil {
		return j.Capture(impactID)
	}
	return nil, fmt.Errorf("impact %d: %w", impactID, journal.ErrNoWaveform)
}

// Close opens the blind period that lasts until the next run, and refuses
// further changes. It says why monitoring ended. Call it once.
func (m *Monitor) Close() (why string) {
	close(m.closing)
	m.clock.Wait()
	m.update(func(now time.Time) {
		why, m.closed = cmp.Or(m.stoppedBy, m.failure, "monitoring has stopped"), true
		if m.config.Live {
			m.alarms.BeginBlind(journal.NotRunningBecause(m.stoppedBy), now, now)
		}
	})
	return why
}

// update makes a change, stores what it brought about, and only then shows it.
// It reports false if the monitor is closed.
func (m *Monitor) update(change func(now time.Time)) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return false
	}
	now := m.config.now()
	change(now)
	if m.store(nil, now); m.stale {
		m.show()
	}
	return true
}

func (m *Monitor) onImpact(hit *impact.Impact, capture *wave.Capture) {
	m.recent.add(hit.ID, capture, m.config.Journal != nil)
	m.update(func(now time.Time) {
		m.alarms.Hit(hit, now)
		m.impacts = append(slices.Clip(m.impacts[max(0, len(m.impacts)-engine.MaxImpacts+1):]), hit)
		m.store(capture, now)
		if m.show(); m.config.Journal != nil {
			m.config.Journal.Tidy()
		}
	})
}

// store passes the alarm list's events to the journal and then to OnEvent.
func (m *Monitor) store(capture *wave.Capture, now time.Time) {
	for events := m.alarms.Drain(); len(events) > 0; events = m.alarms.Drain() {
		if j := m.config.Journal; j != nil {
			m.judgeJournal(j.Append(events, capture), now)
		}
		for _, event := range events {
			if m.config.OnEvent != nil {
				m.config.OnEvent(event)
			}
		}
		m.stale = true
	}
}

func (m *Monitor) show() {
	old := m.shown.Load()
	m.shown.Store(&view{old.revision + 1, m.impacts, m.alarms.View(), m.ended, m.failure, make(chan struct{})})
	m.stale = false
	close(old.outdated)
	select {
	case m.changed <- struct{}{}:
	default:
	}
}

// redraw wakes viewers for a change that the alarm list has no part in.
func (m *Monitor) redraw() { m.update(func(time.Time) { m.stale = true }) }
