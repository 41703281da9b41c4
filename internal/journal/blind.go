package journal

import (
	"strings"
	"time"

	"panelwatch/engine/alarm"
	"panelwatch/sources"
)

// NotRunning starts the cause of the blind period between two runs.
const NotRunning = "panelwatch was not running"

// NotRunningBecause returns that cause with a reason, which may be empty.
func NotRunningBecause(reason string) string {
	if reason == "" {
		return NotRunning
	}
	return NotRunning + " (" + reason + ")"
}

// SaysNotRunning reports whether a run left such a period open as it stopped.
func SaysNotRunning(periods []alarm.Blind) bool {
	n := len(periods)
	return n > 0 && periods[n-1].To.IsZero() && strings.HasPrefix(periods[n-1].Cause, NotRunning)
}

// Blind returns every blind period, oldest first. If a live panel is not
// being recorded now, the last one says so and has no end.
func (r *Reader) Blind() ([]alarm.Blind, error) {
	runs, err := r.Runs()
	if err != nil {
		return nil, err
	}
	periods, err := collect(r.db, whole[alarm.Blind], `SELECT json FROM blind ORDER BY id`)
	last := runs[len(runs)-1]
	if err != nil || !sources.IsLive(last.Source) || SaysNotRunning(periods) || (!last.Stopped && time.Since(last.Until) < 3*Heartbeat) {
		return periods, r.explain(err)
	}
	idle := alarm.Blind{ID: int64(len(periods)) + 1, From: last.Until, Cause: NotRunning}
	if n := len(periods); n > 0 && periods[n-1].To.IsZero() {
		periods[n-1].To = last.Until
	}
	return append(periods, idle), nil
}
