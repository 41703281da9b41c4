package tui

import (
	"cmp"
	"slices"
	"time"

	"panelwatch/engine"
	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	"panelwatch/engine/wave"
	"panelwatch/tui/grid"
)

// view is all that panes draw from: a snapshot, and one viewer's place in it.
type view struct {
	*engine.Snapshot
	now    time.Time
	screen *screen
	cursor cursor
	hit    *impact.Impact // the selected impact, if there is one
	waves  *waveforms

	zoom         zoom
	wholeCapture bool // of the waveforms, not only their onset

	dialog     *dialog
	help       bool
	notice     span
	noticeEnds time.Time
	who        string
	muted      bool
}

// screen is one page of the console, built around a list with a cursor.
type screen struct {
	name  string
	draw  func(grid.Area, *view)
	list  list
	badge func(*view) span // what waits there, for the tab; may be nil
	hints []*action
}

// screens are in the order of their tabs and number keys.
var screens = []*screen{&panelScreen, &alarmsScreen, &inspectScreen, &sensorsScreen, &wavesScreen}

// list gives a screen's rows, from the top: what each is called and the impact that it selects.
type list struct {
	length func(*view) int
	row    func(v *view, index int) (id int64, hit *impact.Impact)
	latest bool // it is the list of the latest impacts
}

// cursor stays on the top row until it is moved. Then it holds on to its row's
// ID, so that nothing else slides under a key that is about to be pressed.
type cursor struct {
	index int
	id    int64
	held  bool
}

func (v *view) following() bool { return !v.cursor.held }

// open goes to a screen. Screens that list impacts share their selection.
func (v *view) open(s *screen) {
	if !listsImpacts(s) || !listsImpacts(v.screen) {
		v.cursor = cursor{}
	}
	v.screen = s
}

func listsImpacts(s *screen) bool { return s != nil && s.list.latest }

// hold selects an impact on the panel screen, even one too old to be listed.
func (v *view) hold(hit *impact.Impact) {
	v.screen, v.hit, v.cursor = &panelScreen, hit, cursor{id: hit.ID, held: true}
}

// move steps the cursor. Moving up from the top row lets go of it.
func (v *view) move(by int) {
	rows := v.screen.list.length(v)
	if rows == 0 || by < 0 && v.cursor.index+by <= 0 {
		v.cursor = cursor{}
		return
	}
	index := min(v.cursor.index+by, rows-1)
	id, _ := v.screen.list.row(v, index)
	v.cursor = cursor{index, id, true}
}

// settleCursor finds the cursor's row in the present snapshot, and selects its impact.
func (v *view) settleCursor() {
	rows := v.screen.list.length(v)
	if v.cursor.held {
		for index := range rows {
			if id, hit := v.screen.list.row(v, index); id == v.cursor.id {
				v.cursor.index, v.hit = index, hit
				return
			}
		}
		if listsImpacts(v.screen) {
			v.cursor.index = rows
			return
		}
	}
	v.cursor.index, v.hit = min(v.cursor.index, max(rows-1, 0)), nil
	if rows > 0 {
		v.cursor.id, v.hit = v.screen.list.row(v, v.cursor.index)
	}
}

// latest returns the newest impact, or nil.
func (v *view) latest() *impact.Impact {
	if len(v.Impacts) == 0 {
		return nil
	}
	return v.Impacts[len(v.Impacts)-1]
}

// impactByID returns an impact that the snapshot still holds, or nil.
func (v *view) impactByID(id int64) *impact.Impact {
	if i, found := slices.BinarySearchFunc(v.Impacts, id, func(hit *impact.Impact, id int64) int { return cmp.Compare(hit.ID, id) }); found {
		return v.Impacts[i]
	}
	for _, hit := range v.Alarms.ToInspect {
		if hit.ID == id {
			return hit
		}
	}
	return nil
}

// alarmHit returns the newest hit of an alarm that is not a rebound, or nil.
func (v *view) alarmHit(a alarm.Alarm) *impact.Impact { return v.impactByID(a.LatestID) }

// unacknowledged returns the alarms that wait for someone, worst first.
func (v *view) unacknowledged() []alarm.Alarm {
	end := slices.IndexFunc(v.Alarms.Open, func(a alarm.Alarm) bool { return a.Ack != nil })
	if end < 0 {
		return v.Alarms.Open
	}
	return v.Alarms.Open[:end]
}

func (v *view) isPaused() bool { return v.Replay != nil && v.Replay.Paused }

// isLive reports whether a real panel is being watched, so that quitting matters.
func (v *view) isLive() bool { return v.Replay == nil && (v.Format.Live || v.Recording != nil) }

// blindness says why a hit would go unseen now. Its word is empty if none would.
func (v *view) blindness() (word, cause string) {
	switch {
	case v.Link.State == wave.NoData:
		return "NO DATA", v.Link.Cause
	case v.Ended && v.isLive():
		return "STOPPED", "the source has ended, and the panel is not being watched"
	case v.Ended:
		return "", ""
	case v.Link.State == wave.Waiting && v.isLive():
		return "NO DATA", cmp.Or(v.Link.Cause, "nothing has arrived yet")
	case v.Link.State == wave.Waiting:
		return "STARTING", v.Link.Cause
	case v.Link.Fault != "":
		return "BAD DATA", v.Link.Fault
	}
	return "", ""
}

// isSilent reports whether the panel is blind with no samples arriving, so that its levels are old.
func (v *view) isSilent() bool {
	blind, _ := v.blindness()
	return blind != "" && (v.Ended || v.Link.State != wave.Flowing)
}

func (v *view) faultySensors() (count int) {
	for _, s := range v.Sensors {
		if s.Fault != "" {
			count++
		}
	}
	return count
}
