package report

import (
	"time"

	"panelwatch/engine/impact"
)

// timelineSlots divide the time that the report covers.
const timelineSlots = 240

// timeline shows when the panel was hit, and when nothing was listening.
type timeline struct {
	Slots [timelineSlots]struct {
		Worst impact.Class // empty if there was no hit
		Blind bool         // for any of it
	}
	from, to time.Time
}

func newTimeline(from, to time.Time) *timeline { return &timeline{from: from, to: to} }

func (t *timeline) slot(at time.Time) int {
	share := at.Sub(t.from).Seconds() / max(t.to.Sub(t.from).Seconds(), 1)
	return int(min(max(share*timelineSlots, 0), timelineSlots-1))
}

func (t *timeline) add(hit *impact.Impact) {
	if slot := &t.Slots[t.slot(hit.At)]; !hit.At.IsZero() && hit.Class.Severity() > slot.Worst.Severity() {
		slot.Worst = hit.Class
	}
}

func (t *timeline) addBlind(from, to time.Time) {
	for i := t.slot(from); i <= t.slot(to); i++ {
		t.Slots[i].Blind = true
	}
}
