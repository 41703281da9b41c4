package alarm

import "time"

// BeginBlind opens a blind period. One that is open for another cause ends
// where this one begins.
func (l *List) BeginBlind(cause string, from, now time.Time) {
	id := int64(1)
	if n := len(l.Blind); n > 0 {
		last := l.Blind[n-1]
		if last.To.IsZero() && last.Cause == cause {
			return
		}
		l.EndBlind(from, now)
		id, from = last.ID+1, later(from, earlier(l.Blind[n-1].To, now))
	}
	blind := Blind{ID: id, From: from.UTC(), Cause: cause}
	l.Blind = append(l.Blind[max(0, len(l.Blind)-MaxBlind+1):], blind)
	l.emit(Event{Change: BlindBegan, Blind: &blind}, now)
}

// EndBlind closes the open blind period, if there is one.
func (l *List) EndBlind(to, now time.Time) {
	if n := len(l.Blind); n > 0 && l.Blind[n-1].To.IsZero() {
		last := &l.Blind[n-1]
		last.To = later(to, last.From).UTC() // the clock may have stepped back
		l.emit(Event{Change: BlindEnded, Blind: new(*last)}, now)
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
