// Package alarm latches what a crew must see until someone acknowledges it,
// after ISA-18.2.
package alarm

import (
	"time"

	"panelwatch/engine/impact"
)

// Kind is what raised an alarm.
type Kind string

// The kinds of alarm.
const (
	Hit         Kind = "impact"
	NoData      Kind = "no data"
	SensorFault Kind = "sensor fault"
	SystemFault Kind = "system fault" // a full disk, or a stream that cannot be trusted
)

// Alarm is one entry in the alarm list. It may stand for a group of hits.
type Alarm struct {
	ID       int64        `json:"id"`
	Kind     Kind         `json:"kind"`
	Subject  string       `json:"subject,omitempty"` // what is at fault, such as a sensor's name
	Class    impact.Class `json:"class,omitempty"`   // the worst in the group
	ImpactID int64        `json:"impact,omitempty"`  // the hit that raised it; none in the group has a worse class
	LatestID int64        `json:"latest,omitempty"`  // the newest hit in the group that is not a rebound
	Hits     int          `json:"hits,omitempty"`
	Text     string       `json:"text"`
	Raised   time.Time    `json:"raised"`
	Active   bool         `json:"active"`            // the fault is still there
	Shelved  bool         `json:"shelved,omitempty"` // raised in silence, under a shelf
	Ack      *Signature   `json:"ack,omitempty"`
}

// IsOpen reports whether the alarm is unacknowledged or still active.
func (a Alarm) IsOpen() bool { return a.Ack == nil || a.Active }

// Signature records who did something, when and why.
type Signature struct {
	Who  string    `json:"who"`
	At   time.Time `json:"at"`
	Note string    `json:"note,omitempty"`
}

// Shelf is a timed silencing of alarms. Hits are still recorded under it.
type Shelf struct {
	Signature
	Until time.Time `json:"until"`
}

// Blind is a period in which a hit could have gone unseen.
type Blind struct {
	ID    int64     `json:"id"`
	From  time.Time `json:"from"`
	To    time.Time `json:"to,omitzero"` // zero while it lasts
	Cause string    `json:"cause"`
}

// State is what viewers see of the alarms.
type State struct {
	Open           []Alarm          `json:"open"`             // unacknowledged or still active, worst first
	ToInspect      []*impact.Impact `json:"to_inspect"`       // no outcome recorded yet, worst first
	ToInspectCount int64            `json:"to_inspect_count"` // including those beyond MaxToInspect
	Blind          []Blind          `json:"blind"`            // the latest, oldest first
	Shelf          *Shelf           `json:"shelf,omitempty"`
	Rings          int64            `json:"rings"` // goes up each time the bell should ring
}

// The most that a State lists. A journal keeps the rest.
const (
	MaxToInspect = 500
	MaxBlind     = 50
)

// Unacknowledged counts the alarms that wait for someone.
func (s State) Unacknowledged() (count int) {
	for _, a := range s.Open {
		if a.Ack == nil {
			count++
		}
	}
	return count
}
