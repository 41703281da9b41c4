package publish

import (
	"panelwatch/engine"
	"panelwatch/engine/alarm"
	"panelwatch/engine/wave"
)

// The states of a recorder. Only in the first would a hit be seen.
const (
	monitoring = "monitoring"
	blind      = "blind"
	stopped    = "stopped"
	offline    = "offline" // the last will
)

// status is the retained message. What is not known is null, never zero.
type status struct {
	Panel          string       `json:"panel"`
	State          string       `json:"state"`
	Cause          string       `json:"cause,omitempty"`
	Model          string       `json:"model,omitempty"`
	Impacts        *int64       `json:"impacts"`
	Unacknowledged *int         `json:"unacknowledged"`
	ToInspect      *int64       `json:"to_inspect"`
	Worst          *alarm.Alarm `json:"worst,omitempty"`
	Shelf          *alarm.Shelf `json:"shelf,omitempty"`
}

func statusOf(s *engine.Snapshot) status {
	now := status{
		Panel: s.Panel.Name, State: monitoring, Model: s.Calibration.Model, Shelf: s.Alarms.Shelf,
		Impacts: &s.ImpactCount, Unacknowledged: new(s.Alarms.Unacknowledged()), ToInspect: &s.Alarms.ToInspectCount,
	}
	if len(s.Alarms.Open) > 0 {
		now.Worst = &s.Alarms.Open[0]
	}
	if n := len(s.Alarms.Blind); n > 0 && s.Alarms.Blind[n-1].To.IsZero() {
		now.State, now.Cause = blind, s.Alarms.Blind[n-1].Cause
	} else if s.Link.State != wave.Flowing {
		now.State, now.Cause = blind, "no live data"
	} else if s.Link.Fault != "" {
		now.State, now.Cause = blind, s.Link.Fault
	}
	return now
}
