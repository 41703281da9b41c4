package monitor

import (
	"context"
	"sync"
	"time"

	"panelwatch/engine"
	"panelwatch/engine/alarm"
	"panelwatch/engine/model"
	"panelwatch/internal/journal"
	"panelwatch/sources"
	"panelwatch/sources/replay"
)

const tick = 250 * time.Millisecond

// Run monitors a source until it ends, ctx does or a viewer stops it, and
// returns once every hit has been reported. Only a source's failure is an
// error. A replay.Player takes viewers' commands. Run is called once.
func (m *Monitor) Run(ctx context.Context, calibrated *model.Model, source sources.Source) error {
	e := engine.New(engine.Config{
		Model: calibrated, LastID: m.shown.Load().lastID(),
		OnImpact: m.onImpact, OnLink: m.onLink, OnHealth: m.onHealth, OnChange: m.redraw,
	})
	player, _ := source.(*replay.Player)
	m.running.Store(&running{e, player, e.Triggered()})

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var watcher sync.WaitGroup
	watcher.Go(func() {
		select {
		case <-m.stopped:
			cancel()
		case <-ctx.Done():
		}
	})
	err := source.Run(ctx, e)
	interrupted := ctx.Err() != nil
	e.Close()
	cancel()
	watcher.Wait()
	if interrupted {
		return nil
	}
	m.update(func(now time.Time) { m.sourceEnded(err, now) })
	return err
}

func (m *Monitor) sourceEnded(err error, now time.Time) {
	m.ended, m.stale = true, true
	switch {
	case err != nil && m.config.Attended && m.sight.heard.IsZero() && m.sight.noData == "":
		m.failure = err.Error()
	case err != nil:
		m.failure = err.Error()
		m.alarms.Fault(alarm.NoData, subjectSource, "No data: "+m.failure, now)
		m.sight.noData, m.sight.since = m.failure, now
	case m.config.Live:
		m.sight.noData, m.sight.since = "the source has ended", now
	}
	m.judgeSight(now)
}

// keepTime does what is due by the clock, until Close.
func (m *Monitor) keepTime() {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for ticks := 0; ; ticks++ {
		before := m.config.now()
		select {
		case <-m.closing:
			return
		case <-ticker.C:
		}
		woke := m.config.now()
		m.update(func(now time.Time) {
			m.judgeSleep(before, woke)
			m.alarms.Tick(now)
			if m.config.Journal != nil && ticks%int(journal.Heartbeat/tick) == 0 {
				m.judgeDisk(now)
				m.judgeJournal(m.config.Journal.Beat(now), now)
			}
		})
	}
}

// HasNewImpacts reports whether Run has found any.
func (m *Monitor) HasNewImpacts() bool {
	r := m.running.Load()
	return r != nil && r.engine.Triggered() > r.priorID
}
