package alarm

import (
	"slices"
	"time"
)

// MaxShelf is the longest shelving: one long shift.
const MaxShelf = 12 * time.Hour

// Shelve silences the bell for a time, in place of any earlier shelving.
// Alarms still latch.
func (l *List) Shelve(span time.Duration, by Signature, now time.Time) {
	l.shelfEnds = now.Add(min(span, MaxShelf))
	l.Shelf = &Shelf{Signature: by, Until: l.shelfEnds.UTC()}
	l.emit(Event{Change: ShelvingBegan, Shelf: l.Shelf}, now)
}

// Unshelve ends the shelving, and rings if an alarm waits.
func (l *List) Unshelve(by Signature) {
	if l.Shelf == nil {
		return
	}
	event := Event{Change: ShelvingEnded, Shelf: &Shelf{Signature: by, Until: by.At}}
	if len(l.Open) > 0 {
		if worst := slices.MinFunc(l.Open, MostUrgentFirst); worst.Ack == nil {
			event.Alarm, event.Ring = &worst, true
		}
	}
	l.Shelf = nil
	l.emit(event, by.At)
}

// Tick ends a shelving that has run out by the wall clock or the monotonic
// one, so that neither a step of the clock nor a sleep prolongs it.
func (l *List) Tick(now time.Time) {
	if l.Shelf != nil && (!now.Before(l.shelfEnds) || !now.Before(l.Shelf.Until) || now.Before(l.Shelf.At)) {
		l.Unshelve(Signature{At: now.UTC(), Note: "ran out"})
	}
}
