package monitor

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"panelwatch/engine/alarm"
	"panelwatch/engine/health"
	"panelwatch/internal/journal"
)

// The subjects of the monitor's own faults.
const (
	subjectSource  = "source"
	subjectLoss    = "lost samples"
	subjectRestart = "restart"
	subjectStream  = "stream"
	subjectJournal = "journal"
	subjectMoved   = "journal moved"
	subjectFull    = "disk full"
	subjectDisk    = "disk"
)

// SetFault raises a system fault about a subject or, given nil, clears it.
func (m *Monitor) SetFault(subject string, err error) {
	m.update(func(now time.Time) {
		text := ""
		if err != nil {
			text = err.Error()
		}
		m.setFault(alarm.SystemFault, subject, text != "", text, now)
	})
}

// Notify raises a fault that needs only to be acknowledged.
func (m *Monitor) Notify(subject, text string) {
	m.update(func(now time.Time) { m.notify(alarm.SystemFault, subject, text, now) })
}

func (m *Monitor) notify(kind alarm.Kind, subject, text string, now time.Time) {
	m.alarms.Fault(kind, subject, text, now)
	m.alarms.Clear(kind, subject, now)
}

func (m *Monitor) setFault(kind alarm.Kind, subject string, present bool, text string, now time.Time) {
	if present {
		m.alarms.Fault(kind, subject, text, now)
	} else {
		m.alarms.Clear(kind, subject, now)
	}
}

// onHealth gives each fault of each sensor an alarm of its own, so that
// acknowledging one does not hide the next.
func (m *Monitor) onHealth(sensors []health.Sensor) {
	m.update(func(now time.Time) {
		var present, deaf []string
		for _, sensor := range sensors {
			if sensor.Fault == "" {
				continue
			}
			subject := fmt.Sprintf("%s %s", sensor.Name, sensor.Fault)
			present = append(present, subject)
			m.alarms.Fault(alarm.SensorFault, subject, fmt.Sprintf("Sensor %s is %s: %s", sensor.Name, sensor.Fault, sensor.Detail), now)
			if sensor.Fault == health.Flat || sensor.Fault == health.Saturated {
				deaf = append(deaf, sensor.Name)
			}
		}
		m.clearFaults(func(a alarm.Alarm) bool { return a.Kind == alarm.SensorFault && !slices.Contains(present, a.Subject) }, now)

		// The trigger needs two sensors to agree.
		if m.sight.deaf = ""; len(sensors)-len(deaf) < 2 {
			m.sight.deaf = "too few sensors are working (not " + strings.Join(deaf, ", ") + ")"
		}
		m.judgeSight(now)
	})
}

func (m *Monitor) clearFaults(gone func(alarm.Alarm) bool, now time.Time) {
	for _, a := range slices.Clone(m.alarms.Open) {
		if a.Active && gone(a) {
			m.alarms.Clear(a.Kind, a.Subject, now)
		}
	}
}

func (m *Monitor) judgeJournal(err error, now time.Time) {
	full := errors.Is(err, journal.ErrFull)
	m.setFault(alarm.SystemFault, subjectFull, full, "The journal's disk is full, so waveforms are not being stored; make room", now)
	remedy := "make room on its disk"
	if errors.Is(err, journal.ErrLocked) {
		remedy = "close that program"
	}
	text := fmt.Sprintf("The journal cannot be written (%v), so results are held in memory; %s before stopping", err, remedy)
	m.setFault(alarm.SystemFault, subjectJournal, err != nil && !full, text, now)
}

func (m *Monitor) judgeDisk(now time.Time) {
	m.setFault(alarm.SystemFault, subjectMoved, m.config.Journal.Moved(), "The journal has been moved or deleted; put it back, or restart monitoring", now)
	freeBytes, low := m.config.Journal.Room()
	m.setFault(alarm.SystemFault, subjectDisk, low, fmt.Sprintf("Only %d MB are free on the journal's disk; make room", freeBytes>>20), now)
}
