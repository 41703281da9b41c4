package engine

import (
	"slices"
	"sync"

	"panelwatch/engine/detect"
	"panelwatch/engine/health"
	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/engine/wave"
)

// The most that a Snapshot lists.
const (
	MaxImpacts     = 500
	MaxTracePoints = 300
)

// view is the state behind the snapshots. It is copied only when someone looks,
// so a stream that nobody watches allocates nothing.
type view struct {
	mu        sync.Mutex
	state     Snapshot
	published *Snapshot
	health    *health.Monitor
}

func newView(m *model.Model, lastID int64) *view {
	v := &view{
		state:  Snapshot{Revision: 1, Panel: m.Panel, Calibration: CalibrationOf(m), ImpactCount: lastID},
		health: health.NewMonitor(m.Panel, m.Health),
	}
	for range m.Panel.Sensors {
		v.state.Traces = append(v.state.Traces, Trace{PeakVolts: make([]float32, 0, MaxTracePoints)})
	}
	return v
}

// CalibrationOf says what a model can do.
func CalibrationOf(m *model.Model) Calibration {
	return Calibration{
		Model: m.ID, Places: m.Places(), ExpectedErrorMM: m.ExpectedErrorMM,
		Energy: m.Energy.Classes(), Joules: m.Energy != nil && m.Energy.Joules, Limits: m.Energy.Limits(),
	}
}

func (v *view) snapshot() *Snapshot {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.published == nil {
		s := v.state
		s.Impacts, s.Sensors, s.Traces = slices.Clip(s.Impacts), v.health.Sensors(), slices.Clone(s.Traces)
		for i, trace := range s.Traces {
			s.Traces[i].PeakVolts = slices.Clone(trace.PeakVolts)
		}
		v.published = &s
	}
	return v.published
}

func (v *view) change(apply func(*Snapshot)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	apply(&v.state)
	v.state.Revision++
	v.published = nil
}

// setLink reports whether more than the counts changed.
func (v *view) setLink(link wave.Link) (changed bool) {
	v.change(func(s *Snapshot) {
		changed = link.State != s.Link.State || link.Cause != s.Link.Cause || link.Fault != s.Link.Fault
		s.Link = link
	})
	return changed
}

// addLevels moves the traces on by a point, and reports whether a fault came or went.
func (v *view) addLevels(levels []detect.Level, timeS float64) (faultsChanged bool) {
	v.change(func(s *Snapshot) {
		s.TimeS = timeS
		for i, level := range levels {
			s.Traces[i].add(level.PeakVolts)
		}
		faultsChanged = v.health.Idle(levels)
	})
	return faultsChanged
}

// skip leaves a gap in the traces.
func (v *view) skip(points int64) {
	v.change(func(s *Snapshot) {
		for i := range s.Traces {
			for range min(points, MaxTracePoints) {
				s.Traces[i].add(0)
			}
		}
	})
}

// addImpact reports whether a fault came or went.
func (v *view) addImpact(hit *impact.Impact, c *wave.Capture) (faultsChanged bool) {
	v.change(func(s *Snapshot) {
		// Snapshots share the list, which is safe as no entry is ever overwritten.
		s.Impacts = append(s.Impacts[max(0, len(s.Impacts)-MaxImpacts+1):], hit)
		s.ImpactCount = hit.ID
		faultsChanged = v.health.Hit(hit, c)
	})
	return faultsChanged
}

func (v *view) tapCheck(impactID int64) (string, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.health.TapCheck(impactID)
}

func (t *Trace) add(peakVolts float32) {
	if len(t.PeakVolts) == MaxTracePoints {
		t.PeakVolts = slices.Delete(t.PeakVolts, 0, 1)
	}
	t.PeakVolts = append(t.PeakVolts, peakVolts)
}
