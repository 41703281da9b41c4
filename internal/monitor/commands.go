package monitor

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"panelwatch/engine"
	"panelwatch/engine/alarm"
	"panelwatch/internal/plain"
)

// maxTextBytes is the longest name or note.
const maxTextBytes = 2000

// Do carries out a viewer's command and says what was done.
func (m *Monitor) Do(c engine.Command) (string, error) {
	if len(c.Who) > maxTextBytes || len(c.Note) > maxTextBytes {
		return "", fmt.Errorf("a name or note may hold %d bytes; shorten it", maxTextBytes)
	}
	switch c.Action {
	case engine.Acknowledge:
		return m.signed(c, m.acknowledge)
	case engine.Shelve:
		return m.signed(c, m.shelve)
	case engine.RecordOutcome:
		return m.signed(c, m.recordOutcome)
	case engine.Stop:
		return m.signed(c, m.stopFor)
	case engine.SaveReference:
		return m.saveReference(c)
	}
	r := m.running.Load()
	switch {
	case r == nil:
		return "", errors.New("monitoring has not begun yet")
	case c.Action == engine.TapCheck:
		return r.engine.TapCheck(c.ImpactID)
	}
	defer m.redraw()
	return r.steer(c)
}

// signed runs a command that goes on record under someone's name.
func (m *Monitor) signed(c engine.Command, do func(engine.Command, alarm.Signature, time.Time) (string, error)) (done string, err error) {
	open := m.update(func(now time.Time) {
		who := cmp.Or(strings.TrimSpace(plain.Line(c.Who)), "unnamed")
		done, err = do(c, alarm.Signature{Who: who, At: now.UTC(), Note: strings.TrimSpace(plain.Line(c.Note))}, now)
	})
	if !open {
		return "", errors.New("monitoring has stopped")
	}
	return done, err
}

func (m *Monitor) acknowledge(c engine.Command, by alarm.Signature, _ time.Time) (string, error) {
	switch signed := m.alarms.Acknowledge(c.AlarmIDs, c.ImpactID, by); signed {
	case 0:
		return "Already acknowledged", nil
	case 1:
		return "Acknowledged", nil
	default:
		return fmt.Sprintf("Acknowledged %d alarms", signed), nil
	}
}

func (m *Monitor) shelve(c engine.Command, by alarm.Signature, now time.Time) (string, error) {
	switch {
	case c.For > alarm.MaxShelf:
		return "", fmt.Errorf("alarms can be shelved for at most %.0f hours; give a shorter time", alarm.MaxShelf.Hours())
	case c.For <= 0:
		m.alarms.Unshelve(by)
		return "Alarms ring again", nil
	}
	m.alarms.Shelve(c.For, by, now)
	return "Alarms are shelved; hits are still recorded", nil
}

func (m *Monitor) recordOutcome(c engine.Command, by alarm.Signature, _ time.Time) (string, error) {
	switch {
	case c.ImpactID < 1 || c.ImpactID > m.shown.Load().lastID():
		return "", fmt.Errorf("there is no impact %d", c.ImpactID)
	case by.Note == "":
		return "", errors.New("an outcome needs a note of what the inspection found")
	}
	m.alarms.RecordOutcome(alarm.Outcome{ImpactID: c.ImpactID, Signature: by})
	// The list holds only the worst, so the next in line comes from the journal.
	if j := m.config.Journal; j != nil && m.alarms.ToInspectCount > int64(len(m.alarms.ToInspect)) {
		m.store(nil, by.At)
		if worst, count, err := j.ToInspect(); err == nil && !j.Holding() {
			m.alarms.ToInspect, m.alarms.ToInspectCount = worst, count
		}
	}
	return fmt.Sprintf("Recorded the outcome of impact %d", c.ImpactID), nil
}

func (m *Monitor) stopFor(_ engine.Command, by alarm.Signature, _ time.Time) (string, error) {
	if j := m.config.Journal; j != nil && j.Holding() && !m.warned {
		m.warned = true
		return "", errors.New("the journal cannot be written, and stopping would lose the results held in memory; do what its alarm says, or stop again")
	}
	m.stoppedBy = "stopped by " + by.Who
	m.stop()
	return "Monitoring has stopped", nil
}

func (m *Monitor) saveReference(c engine.Command) (string, error) {
	if m.config.SaveReference == nil {
		return "", errors.New("there is no panel of your own to save a reference for")
	}
	capture, err := m.Capture(c.ImpactID)
	if err != nil {
		return "", err
	}
	return m.config.SaveReference(capture, c.At)
}

// steer carries out a command for a replay.
func (r *running) steer(c engine.Command) (string, error) {
	if r.player == nil {
		return "", fmt.Errorf("only a replay can %s", c.Action)
	}
	switch c.Action {
	case engine.TogglePause:
		if r.player.TogglePause(); r.player.State().Paused {
			return "Paused", nil
		}
		return "Playing", nil
	case engine.SetSpeed:
		r.player.SetSpeed(c.Speed)
		return fmt.Sprintf("Speed %g×", c.Speed), nil
	case engine.NextImpact:
		last := r.engine.Triggered()
		r.player.Skip(func() bool { return r.engine.Triggered() > last })
		return "Skipping to the next impact", nil
	}
	return "", fmt.Errorf("this panelwatch cannot %s", c.Action)
}
