package alarm

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"panelwatch/engine/impact"
)

const (
	// A tool dropped from head height lands again within about a second, close by.
	reboundS  = 1.5
	reboundMM = 60

	// ISA-18.2 calls ten alarms in ten minutes a flood. Past these counts of
	// open alarms, hits join the newest of their class.
	floodAlarms       = 10
	floodDangerAlarms = 50
)

// bounce is the last alarming hit, which may still be rebounding.
type bounce struct {
	hit     *impact.Impact
	alarmID int64
	lastS   float64
}

// Hit takes in an impact. All but Safe ones latch and wait for an inspection.
// A hit never joins an alarm of a milder class, so none can be buried, nor
// signed away by someone who saw only the milder one.
func (l *List) Hit(hit *impact.Impact, now time.Time) {
	l.emit(Event{Change: Detected, Impact: hit}, now)
	if hit.Class != impact.Safe {
		l.awaitInspection(hit)
	}
	if a := l.reboundOf(hit); a != nil {
		a.Hits++
		l.bouncing.lastS = hit.TimeS
		l.emit(Event{Change: Updated, Alarm: new(*a), Impact: hit}, now)
		return
	}
	if hit.Class == impact.Safe {
		return
	}
	if a := l.groupFor(hit); a != nil {
		a.Hits++
		a.LatestID, l.joined[a.ID] = hit.ID, hit
		l.announce(Updated, *a, hit, now)
		l.bouncing = bounce{hit, a.ID, hit.TimeS}
		return
	}
	l.raise(hitAlarm(hit), hit, now)
	l.bouncing = bounce{hit, l.LastAlarmID, hit.TimeS}
}

// RecordOutcome takes an impact off the to-inspect list.
func (l *List) RecordOutcome(outcome Outcome) {
	if i := slices.IndexFunc(l.ToInspect, func(hit *impact.Impact) bool { return hit.ID == outcome.ImpactID }); i >= 0 {
		l.ToInspect = slices.Delete(l.ToInspect, i, i+1)
		l.ToInspectCount--
	}
	l.emit(Event{Change: Inspected, Outcome: &outcome}, outcome.At)
}

// reboundOf returns the open alarm of the hit that this one rebounds from.
func (l *List) reboundOf(hit *impact.Impact) *Alarm {
	first := l.bouncing.hit
	if first == nil || first.File != hit.File || hit.Class.Severity() > first.Class.Severity() {
		return nil
	}
	if afterS := hit.TimeS - l.bouncing.lastS; afterS <= 0 || afterS > reboundS {
		return nil
	}
	if hit.Position != nil && first.Position != nil && hit.Position.DistanceMM(first.Position.Point) > reboundMM {
		return nil
	}
	if hit.Energy != nil && first.Energy != nil && hit.Energy.NormalJ > first.Energy.NormalJ {
		return nil
	}
	if i := slices.IndexFunc(l.Open, func(a Alarm) bool { return a.ID == l.bouncing.alarmID }); i >= 0 {
		return &l.Open[i]
	}
	return nil
}

// groupFor returns the alarm that a hit joins in a flood, or on a panel where
// every hit is unknown for want of an energy calibration.
func (l *List) groupFor(hit *impact.Impact) *Alarm {
	room := floodAlarms
	switch {
	case hit.Class == impact.Danger:
		room = floodDangerAlarms
	case hit.Class == impact.Unknown && hit.Has(impact.EnergyUncalibrated):
		room = 1
	}
	var newest *Alarm
	for i := range l.Open {
		if l.Open[i].Class == hit.Class {
			newest = &l.Open[i]
			room--
		}
	}
	if room > 0 {
		return nil
	}
	return newest
}

func (l *List) awaitInspection(hit *impact.Impact) {
	i, _ := slices.BinarySearchFunc(l.ToInspect, hit, worstFirst)
	l.ToInspect = slices.Insert(l.ToInspect, i, hit)
	l.ToInspect = l.ToInspect[:min(len(l.ToInspect), MaxToInspect)]
	l.ToInspectCount++
}

// worstFirst orders impacts by class, and the newest first within a class.
func worstFirst(a, b *impact.Impact) int {
	return cmp.Or(cmp.Compare(b.Class.Severity(), a.Class.Severity()), cmp.Compare(b.ID, a.ID))
}

func hitAlarm(hit *impact.Impact) Alarm {
	return Alarm{Kind: Hit, Class: hit.Class, ImpactID: hit.ID, LatestID: hit.ID, Hits: 1, Text: Describe(hit)}
}

// Describe says in one line how hard a hit was, and where.
func Describe(hit *impact.Impact) string {
	text := map[impact.Class]string{impact.Danger: "Danger", impact.Warning: "Warning", impact.Safe: "Safe"}[hit.Class]
	text = cmp.Or(text, "Inspect") + ": hit"
	switch e := hit.Energy; {
	case e != nil && e.AtLeast:
		text += fmt.Sprintf(" of at least %.3g J", e.NormalJ)
	case e != nil:
		text += fmt.Sprintf(" of %.3g J", e.NormalJ)
	}
	if p := hit.Position; p != nil {
		text += fmt.Sprintf(" at x %.0f, y %.0f mm", p.XMM, p.YMM)
	} else {
		text += ", not located"
	}
	return text
}
