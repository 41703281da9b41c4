package engine

import (
	"time"

	"panelwatch/engine/panel"
)

// Action is something that a viewer asks for.
type Action string

// The actions. Each names the Command fields that it reads.
const (
	Acknowledge   Action = "acknowledge"    // AlarmIDs, Who, Note
	Shelve        Action = "shelve"         // For (0 ends the shelving), Who, Note
	RecordOutcome Action = "record outcome" // ImpactID, Who, Note
	SaveReference Action = "save reference" // ImpactID, At
	TapCheck      Action = "tap check"      // ImpactID
	TogglePause   Action = "toggle pause"
	SetSpeed      Action = "set speed" // Speed
	NextImpact    Action = "next impact"
	Stop          Action = "stop" // ends monitoring for every viewer; Who
)

// Command is an action with its arguments.
type Command struct {
	Action   Action
	AlarmIDs []int64 // only what the viewer saw, so that a newer alarm stays open
	ImpactID int64
	At       panel.Point
	For      time.Duration
	Speed    float64
	Who      string
	Note     string
}
