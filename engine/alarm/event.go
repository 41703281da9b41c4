package alarm

import (
	"time"

	"panelwatch/engine/impact"
)

// Change is what an event reports.
type Change string

// The changes. Each names the Event fields that it sets.
const (
	Detected      Change = "impact"         // Impact
	Raised        Change = "raised"         // Alarm, and Impact for a hit
	Updated       Change = "updated"        // Alarm, and Impact for a hit that joined it
	Cleared       Change = "cleared"        // Alarm
	Acknowledged  Change = "acknowledged"   // Alarm
	Inspected     Change = "inspected"      // Outcome
	BlindBegan    Change = "blind began"    // Blind
	BlindEnded    Change = "blind ended"    // Blind
	ShelvingBegan Change = "shelving began" // Shelf
	ShelvingEnded Change = "shelving ended" // Shelf, and the worst Alarm that waits
)

// Event is one change, as it is stored and published. IDs give the order;
// the wall clock may step.
type Event struct {
	ID      int64          `json:"id"`
	Change  Change         `json:"event"`
	At      time.Time      `json:"at"`
	Ring    bool           `json:"ring,omitempty"` // it calls for someone's attention
	Alarm   *Alarm         `json:"alarm,omitempty"`
	Impact  *impact.Impact `json:"impact,omitempty"`
	Outcome *Outcome       `json:"outcome,omitempty"`
	Blind   *Blind         `json:"blind,omitempty"`
	Shelf   *Shelf         `json:"shelf,omitempty"`
}

// Outcome is what an inspection found, in its Note.
type Outcome struct {
	ImpactID int64 `json:"impact"`
	Signature
}

// Notice is an event as it is told to other programs, which may hear of many panels.
type Notice struct {
	Panel string `json:"panel"`
	Event
}
