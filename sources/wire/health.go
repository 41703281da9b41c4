package wire

import (
	"time"

	"panelwatch/engine/wave"
)

const (
	quietAfter  = 250 * time.Millisecond // with no bytes, after which nothing held back waits any longer
	beatMissed  = 750 * time.Millisecond // with no bytes from a device that sends bursts; heartbeats come twice a second
	noDataAfter = time.Second            // with nothing understood
	firstWait   = 5 * time.Second        // for the first data, before that too is NO DATA
	reportEvery = time.Second
	faultHolds  = 5 * time.Second // after its last sign
	// longestStep is the most that one tick counts towards a time-out. When the
	// whole process was held up, the link is not to blame.
	longestStep = 100 * time.Millisecond
)

// fault is a reason to distrust data that does arrive. The worst come first.
type fault int

const (
	outOfStep fault = iota
	wrongRate
	wrongScale
	lostBurst
	secondSender
	faultCount
)

// health is what is known about a link.
type health struct {
	link      wave.Link
	complaint string // why the bytes that arrive give no samples
	worked    bool   // something has been understood

	wall, wallAlive time.Time
	now, lastAlive  time.Duration // spent listening

	beyondRange int // values, since the last report
	faults      [faultCount]struct {
		text  string
		until time.Duration
	}
}

func (h *health) advance(wall time.Time) {
	if !h.wall.IsZero() {
		h.now += min(wall.Sub(h.wall), longestStep)
	}
	h.wall = wall
}

func (h *health) understood() {
	if h.link.State == wave.NoData && h.worked {
		h.link.Reconnects++
	}
	h.link.State, h.link.Cause, h.complaint = wave.Flowing, "", ""
	h.worked, h.lastAlive, h.wallAlive = true, h.now, h.wall
}

func (h *health) sinceAlive() time.Duration { return h.wall.Sub(h.wallAlive) }

// raise reports a fault for a while. Its text stays as it first was, so that it makes one alarm.
func (h *health) raise(f fault, text string, holds time.Duration) {
	if h.faults[f].until <= h.now {
		h.faults[f].text = text
	}
	h.faults[f].until = h.now + holds
}

func (h *health) worstFault() string {
	for _, f := range h.faults {
		if f.until > h.now {
			return f.text
		}
	}
	return ""
}
