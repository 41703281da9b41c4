package alarm

import (
	"cmp"
	"slices"
	"time"

	"panelwatch/engine/impact"
)

// Memory is what a List carries over a restart.
type Memory struct {
	State
	LastAlarmID, LastEventID int64
}

// List is the alarm list. It reads no clock and stores nothing: callers give
// the time and collect the events. It is not safe for concurrent use.
type List struct {
	Memory
	events    []Event
	bouncing  bounce
	joined    map[int64]*impact.Impact // by alarm: the newest hit to join it, rebounds apart
	shelfEnds time.Time                // with the monotonic reading that Shelf.Until loses
}

// NewList returns a list that carries on from memory, which may be zero.
func NewList(memory Memory) *List {
	l := &List{Memory: memory, joined: map[int64]*impact.Impact{}}
	if l.Shelf != nil {
		l.shelfEnds = l.Shelf.Until
	}
	return l
}

// View returns a copy of the state that later changes leave alone.
func (l *List) View() State {
	state := l.State
	state.Open, state.ToInspect, state.Blind = slices.Clone(l.Open), slices.Clone(l.ToInspect), slices.Clone(l.Blind)
	slices.SortFunc(state.Open, MostUrgentFirst)
	return state
}

// Drain returns the events since it was last called.
func (l *List) Drain() []Event {
	events := l.events
	l.events = nil
	return events
}

// Fault reports that something is wrong, and may be repeated while it is. A
// fault that comes and goes stays one alarm until it is acknowledged.
func (l *List) Fault(kind Kind, subject, text string, now time.Time) {
	a := l.fault(kind, subject)
	switch {
	case a == nil:
		l.raise(Alarm{Kind: kind, Subject: subject, Text: text, Active: true}, nil, now)
	case !a.Active:
		a.Active, a.Text = true, text
		l.announce(Updated, *a, nil, now)
	case kind == NoData && a.Text != text: // its cause holds the remedy; other texts hold figures that drift
		a.Text = text
		l.emit(Event{Change: Updated, Alarm: new(*a)}, now)
	}
}

// Clear reports that a fault is gone. Its alarm stays until it is acknowledged.
func (l *List) Clear(kind Kind, subject string, now time.Time) {
	if a := l.fault(kind, subject); a != nil && a.Active {
		a.Active = false
		l.emit(Event{Change: Cleared, Alarm: new(*a)}, now)
		l.sweep()
	}
}

// Acknowledge signs the alarms that a viewer saw, and returns how many still
// needed it. A hit that joined one of them after lastSeen, an impact's ID,
// raises a new alarm; zero means that the viewer saw them all.
func (l *List) Acknowledge(ids []int64, lastSeen int64, by Signature) int {
	signed := 0
	var unseen []*impact.Impact
	for i := range l.Open {
		a := &l.Open[i]
		if a.Ack != nil || !slices.Contains(ids, a.ID) {
			continue
		}
		a.Ack = &by
		signed++
		l.emit(Event{Change: Acknowledged, Alarm: new(*a)}, by.At)
		if hit := l.joined[a.ID]; hit != nil && lastSeen > 0 && hit.ID > lastSeen {
			unseen = append(unseen, hit)
		}
		delete(l.joined, a.ID)
	}
	l.sweep()
	for _, hit := range unseen {
		l.raise(hitAlarm(hit), hit, by.At)
	}
	return signed
}

func (l *List) fault(kind Kind, subject string) *Alarm {
	i := slices.IndexFunc(l.Open, func(a Alarm) bool { return a.Kind == kind && a.Subject == subject })
	if i < 0 {
		return nil
	}
	return &l.Open[i]
}

func (l *List) raise(a Alarm, hit *impact.Impact, now time.Time) {
	l.LastAlarmID++
	a.ID, a.Raised, a.Shelved = l.LastAlarmID, now.UTC(), l.Shelf != nil
	l.Open = append(l.Open, a)
	l.announce(Raised, a, hit, now)
}

// announce emits a change that rings unless alarms are shelved.
func (l *List) announce(change Change, a Alarm, hit *impact.Impact, now time.Time) {
	l.emit(Event{Change: change, Alarm: &a, Impact: hit, Ring: l.Shelf == nil}, now)
}

func (l *List) emit(event Event, now time.Time) {
	l.LastEventID++
	event.ID, event.At = l.LastEventID, now.UTC()
	if event.Ring {
		l.Rings++
	}
	l.events = append(l.events, event)
}

func (l *List) sweep() {
	l.Open = slices.DeleteFunc(l.Open, func(a Alarm) bool { return !a.IsOpen() })
}

// MostUrgentFirst puts unacknowledged alarms first, then the worst, then the newest.
func MostUrgentFirst(a, b Alarm) int {
	return cmp.Or(cmp.Compare(b.Urgency(), a.Urgency()), cmp.Compare(b.ID, a.ID))
}

// Urgency ranks an alarm: unacknowledged above acknowledged, then by how bad it is.
func (a Alarm) Urgency() int {
	ladder := []string{string(SensorFault), string(SystemFault), string(impact.Unknown), string(NoData), string(impact.Warning), string(impact.Danger)}
	rung := slices.Index(ladder, cmp.Or(string(a.Class), string(a.Kind)))
	if a.Ack == nil {
		rung += len(ladder)
	}
	return rung
}
