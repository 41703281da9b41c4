package engine

import (
	"panelwatch/engine/alarm"
	"panelwatch/engine/health"
	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

// Snapshot is all that a viewer shows. Nothing in it changes once published.
type Snapshot struct {
	Revision    uint64 // differs whenever anything else does
	Panel       *panel.Panel
	Calibration Calibration
	Format      wave.Format
	Link        wave.Link
	TimeS       float64 // the sample clock
	Ended       bool    // the source has no more to give
	Traces      []Trace // one a sensor
	Sensors     []health.Sensor
	Impacts     []*impact.Impact // the latest, oldest first
	ImpactCount int64            // all of them, including those no longer listed
	Alarms      alarm.State
	Replay      *Replay    // nil unless the source can be paused
	Recording   *Recording // nil unless there is a journal
}

// Calibration says what the model in use can do.
type Calibration struct {
	Model           string        // its identity; empty with only a panel
	Places          []panel.Point // where the references were struck
	ExpectedErrorMM float64       // 0 if not known
	Energy          bool          // hits can be classed
	Joules          bool          // hits have an energy, even with no limits to class it by
	Limits          panel.Limits
}

// Trace is the recent level of one channel, for a sparkline.
type Trace struct {
	PeakVolts []float32 // one for each TraceStepS, oldest first
}

// TraceStepS is the time that one point of a Trace covers.
const TraceStepS = 0.1

// Replay is the position of a source that can be paused.
type Replay struct {
	Paused bool
	Speed  float64 // 1 is real time
}

// Recording says where impacts are stored, and what quitting a viewer does.
type Recording struct {
	Journal  string
	Detached bool // monitoring goes on when this viewer quits
	Viewers  int  // 0 while Detached means that this viewer has lost the recorder
}
