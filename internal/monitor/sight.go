package monitor

import (
	"cmp"
	"time"

	"panelwatch/engine/alarm"
	"panelwatch/engine/wave"
	"panelwatch/internal/journal"
	"panelwatch/sources"
)

const (
	startUp = time.Second     // a shorter wait for the first data counts as not running
	asleep  = 3 * time.Second // a tick this late means that nothing was listening

	// Losing less than this in a second leaves enough of any hit to raise its alert.
	lossS = 0.01
	// Loss must stay away this long, so that a poor link is one alarm and one blind period.
	lossHold = 5 * time.Second
)

// sight is what decides whether a hit on a live panel would be seen.
type sight struct {
	started  time.Time
	link     wave.Link
	reported time.Time // when link came
	heard    time.Time // data is known to have arrived after this; zero until some has
	lastLoss time.Time

	// Each reason for being blind, or empty.
	noData, loss, deaf string
	since              time.Time // when the newest of them began, if that was before it was noticed
}

// begin accounts for the time since the journal's last run.
func (m *Monitor) begin(now time.Time) {
	m.sight.started = now
	j := m.config.Journal
	if j == nil || j.Previous == nil {
		return
	}
	// What is still wrong will be reported afresh. Only data clears the want of it,
	// so that a service that keeps restarting on a missing port rings once.
	m.clearFaults(func(a alarm.Alarm) bool {
		return !m.config.Live || a.Kind != alarm.NoData || a.Subject != subjectSource
	}, now)
	wasLive := sources.IsLive(j.Previous.Source)
	if wasLive && !journal.SaysNotRunning(m.alarms.Blind) {
		m.alarms.BeginBlind(journal.NotRunning, j.Previous.Until, now)
	}
	if !m.config.Live {
		return // a replay does not watch the panel
	}
	m.alarms.EndBlind(now, now)
	if wasLive && !j.Previous.Stopped {
		text := "Monitoring ended without being stopped, and has begun again; check for hits in the blind period"
		m.notify(alarm.NoData, subjectRestart, text, now)
	}
}

func (m *Monitor) onLink(link wave.Link) {
	if !m.config.Live {
		return
	}
	m.update(func(now time.Time) {
		s := &m.sight
		switch link.State {
		case wave.Flowing:
			m.flowing(link, now)
		case wave.NoData:
			if s.noData == "" {
				s.since = cmp.Or(s.heard, s.started)
			}
			s.noData = cmp.Or(link.Cause, "the source is silent")
		}
		s.link, s.reported = link, now
		m.setFault(alarm.SystemFault, subjectStream, link.Fault != "", "The stream cannot be trusted: "+link.Fault, now)
		m.judgeSight(now)
	})
}

func (m *Monitor) flowing(link wave.Link, now time.Time) {
	s := &m.sight
	if s.heard.IsZero() && s.noData == "" && now.Sub(s.started) > startUp {
		m.alarms.BeginBlind("waiting for the first data", s.started, now)
	}
	s.noData = ""
	if s.link.State != wave.Flowing {
		s.heard = now
		return
	}
	if link.Packets > s.link.Packets {
		s.heard = s.reported
	}
	rateHz := m.Snapshot().Format.RateHz
	switch lostS := float64(link.LostFrames-s.link.LostFrames) / rateHz; {
	case lostS >= lossS:
		if s.loss == "" {
			s.since = s.reported
		}
		s.loss, s.lastLoss = "samples are being lost; check the device, the link and the computer's load", now
	case now.Sub(s.lastLoss) > lossHold:
		s.loss = ""
	}
}

// judgeSleep records a time in which the program did not run. Only the wall
// clock counts a computer's sleep, so a step of that clock looks the same.
func (m *Monitor) judgeSleep(before, after time.Time) {
	if gap := max(after.Sub(before), after.Round(0).Sub(before.Round(0))); m.config.Live && gap > asleep {
		m.alarms.BeginBlind("the computer was suspended, or its clock was set forward", after.Add(-gap), after)
		m.alarms.EndBlind(after, after)
		m.judgeSight(after)
	}
}

// judgeSight brings the blind period and the alarms into line with the reasons.
func (m *Monitor) judgeSight(now time.Time) {
	s := &m.sight
	if !m.config.Live {
		return
	}
	if cause := cmp.Or(s.noData, s.deaf, s.loss); cause != "" {
		m.alarms.BeginBlind(cause, cmp.Or(s.since, now), now)
	} else {
		m.alarms.EndBlind(now, now)
	}
	s.since = time.Time{}
	if silent := cmp.Or(s.noData, s.deaf); silent != "" || !s.heard.IsZero() {
		m.setFault(alarm.NoData, subjectSource, silent != "", "No data: "+silent, now)
	}
	m.setFault(alarm.NoData, subjectLoss, s.loss != "", "Gaps in the data: "+s.loss, now)
}
