package report

import (
	"time"

	"panelwatch/engine"
	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/internal/journal"
)

// The most that each part of the page lists.
const (
	maxToInspect = 150
	maxRows      = 60
	maxWaveforms = 18
)

// worstFirst is the order in which classes are listed.
var worstFirst = []impact.Class{impact.Danger, impact.Warning, impact.Unknown, impact.Safe}

// page is all that the template shows.
type page struct {
	Panel         *panel.Panel
	Journal       string
	Version       string
	From, Written time.Time
	Recording     bool // something is watching now
	Replayed      bool // some run played a recording
	PanelChanged  bool // earlier runs had another size, face or origin

	Impacts   int
	Classes   []*classCount // worst first
	ToInspect list[journal.Entry]
	Inspected list[journal.Entry]
	Repeats   list[*repeat]
	Map       *plateMap
	Timeline  *timeline
	Waveforms list[waveform]

	Alarms         list[alarm.Alarm]
	Unacknowledged int
	Faults         []alarm.Alarm // that still stand
	Shelves        list[alarm.Shelf]
	Blind          list[blindPeriod]
	BlindFor       time.Duration

	Models []*modelUse
	Energy []string // how well the latest model judges it
}

// list is the part of a list that is shown.
type list[T any] struct {
	Shown []T
	Total int
}

// More returns how many are left out.
func (l list[T]) More() int { return l.Total - len(l.Shown) }

func first[T any](all []T, limit int) list[T] { return list[T]{all[:min(len(all), limit)], len(all)} }

type classCount struct {
	Class            impact.Class
	Total, ToInspect int

	waiting, inspected []journal.Entry // the latest, oldest first
}

type modelUse struct {
	engine.Calibration
	From    time.Time
	Source  string
	Impacts int
}

type blindPeriod struct {
	alarm.Blind
	Lasted time.Duration
}

// Span returns the time that the report covers.
func (p *page) Span() time.Duration { return p.Written.Sub(p.From) }

// BlindPercent returns how much of that nothing could be heard for.
func (p *page) BlindPercent() float64 {
	return min(100, 100*p.BlindFor.Seconds()/max(p.Span().Seconds(), 1))
}

// Worst returns the worst class that waits for an inspection, or "".
func (p *page) Worst() impact.Class {
	if len(p.ToInspect.Shown) == 0 {
		return ""
	}
	return p.ToInspect.Shown[0].Class
}
