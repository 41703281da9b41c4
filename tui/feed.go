// Package tui draws the console: snapshots in, text out.
package tui

import (
	"panelwatch/engine"
	"panelwatch/engine/wave"
)

// Feed is what the console shows: an engine in this process, or a recorder in another.
type Feed interface {
	// Snapshot returns the latest state without waiting.
	Snapshot() *engine.Snapshot
	// Changed signals a new impact, alarm or link state, so that it is drawn before the next tick.
	Changed() <-chan struct{}
	// Capture returns an impact's waveforms. It may wait, so View never calls it.
	Capture(impactID int64) (*wave.Capture, error)
	// Do carries out a command and says what was done. It may wait too.
	Do(engine.Command) (string, error)
}
