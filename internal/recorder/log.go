package recorder

import (
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"panelwatch/engine/alarm"
	"panelwatch/internal/plain"
)

// Log writes a line for each event. If its output stalls it leaves lines out,
// and says so, rather than hold up monitoring.
type Log struct {
	events  chan alarm.Event
	written chan struct{}
	skipped atomic.Int64
}

// NewLog returns a log that writes to out.
func NewLog(out io.Writer) *Log {
	l := &Log{events: make(chan alarm.Event, 1000), written: make(chan struct{})}
	go func() {
		defer close(l.written)
		for event := range l.events {
			fmt.Fprintln(out, line(event))
			if len(l.events) == 0 && l.skipped.Load() > 0 {
				fmt.Fprintln(out, l.skipped.Swap(0), "lines were left out; the journal has them")
			}
		}
	}()
	return l
}

// Add never waits.
func (l *Log) Add(event alarm.Event) {
	select {
	case l.events <- event:
	default:
		l.skipped.Add(1)
	}
}

// Close waits a moment for the last lines.
func (l *Log) Close() {
	close(l.events)
	select {
	case <-l.written:
	case <-time.After(time.Second):
	}
}

func line(e alarm.Event) string { return e.At.Format(time.RFC3339) + " " + plain.Line(describe(e)) }

func describe(e alarm.Event) string {
	signed := func(s alarm.Signature) string { return strings.TrimSuffix(" by "+s.Who+": "+s.Note, ": ") }
	switch e.Change {
	case alarm.Detected:
		return fmt.Sprintf("impact %d: %s", e.Impact.ID, alarm.Describe(e.Impact))
	case alarm.Acknowledged:
		return fmt.Sprintf("alarm %d acknowledged%s", e.Alarm.ID, signed(*e.Alarm.Ack))
	case alarm.Inspected:
		return fmt.Sprintf("impact %d inspected%s", e.Outcome.ImpactID, signed(e.Outcome.Signature))
	case alarm.BlindBegan:
		return fmt.Sprintf("blind from %s: %s", e.Blind.From.Format(time.RFC3339), e.Blind.Cause)
	case alarm.BlindEnded:
		return fmt.Sprintf("blind period ended after %v", e.Blind.To.Sub(e.Blind.From).Round(time.Second/10))
	case alarm.ShelvingBegan:
		return fmt.Sprintf("alarms shelved until %s%s", e.Shelf.Until.Format(time.RFC3339), signed(e.Shelf.Signature))
	case alarm.ShelvingEnded:
		return "alarms ring again"
	}
	if e.Change == alarm.Updated && e.Impact != nil {
		return fmt.Sprintf("alarm %d now has %d hits", e.Alarm.ID, e.Alarm.Hits)
	}
	return fmt.Sprintf("alarm %d %s: %s", e.Alarm.ID, e.Change, e.Alarm.Text)
}
