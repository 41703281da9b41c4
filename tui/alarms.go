package tui

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	"panelwatch/internal/words"
	"panelwatch/tui/grid"
)

var alarmsScreen = screen{
	name: "Alarms", draw: drawAlarmsScreen,
	hints: []*action{keyAcknowledge, keyAcknowledgeAll, keyShelve, keyOpen, keyMove},
	list: list{
		length: func(v *view) int { return len(v.Alarms.Open) },
		row: func(v *view, index int) (int64, *impact.Impact) {
			a := v.Alarms.Open[index]
			return a.ID, v.alarmHit(a)
		},
	},
	badge: func(v *view) span {
		if len(v.Alarms.Open) == 0 {
			return span{}
		}
		return span{strconv.Itoa(len(v.Alarms.Open)), alarmLook(v.Alarms.Open[0]).ink}
	},
}

// awaitsNewcomer reports whether someone who arrives has alarms or past blind periods to see first.
func awaitsNewcomer(s alarm.State) bool {
	return len(s.Open) > 0 || slices.ContainsFunc(s.Blind, func(b alarm.Blind) bool { return !b.To.IsZero() })
}

func drawAlarmsScreen(a grid.Area, v *view) {
	tight := isTight(a)
	if !tight {
		a = withEvidence(a, v)
	}
	blindRows := min(max(len(v.Alarms.Blind), 1), max(a.H/3, a.H-len(v.Alarms.Open)-10))
	alarms, blind := stack(a, a.H-blindRows-2, tight)
	drawAlarms(alarms, v)
	drawBlindPeriods(blind, v)
}

// drawAlarms lists the open alarms, worst first, and tells the selected one in full.
func drawAlarms(a grid.Area, v *view) {
	open := v.Alarms.Open
	inside := pane(a, "Open alarms", fmt.Sprint(len(v.unacknowledged()), " to acknowledge"))
	if shelf := v.Alarms.Shelf; shelf != nil {
		text := fmt.Sprintf("Shelved until %s by %s", v.clockTime(shelf.Until), shelf.Who)
		inside.Text(0, 0, joined(": ", text, shelf.Note), inkWarning)
		_, inside = inside.SplitY(1)
	}
	if len(open) == 0 {
		placeholder(inside, "No open alarms.\nPress 1 for the panel.")
		return
	}
	story := grid.Wrap(v.alarmStory(open[v.cursor.index]), inside.W)
	rows, below := inside.SplitY(max(inside.H-len(story)-1, (inside.H+1)/2))
	below.Row(0).Fill('─', inkBorder)
	for y, line := range story {
		below.Text(0, y+1, line, inkText)
	}
	drawTable(rows, v, 0, func(index int) []span {
		a := open[index]
		l, state := alarmLook(a), "new"
		if a.Ack != nil {
			l.ink, state = inkFaint, "seen"
		}
		return []span{{l.String(), l.ink}, {state, inkFaint}, {v.clockTime(a.Raised), inkFaint}, {v.alarmText(a), inkText}}
	})
}

func (v *view) alarmStory(a alarm.Alarm) string {
	story := v.alarmText(a) + "\n" + joined(", ", "Raised "+v.clockTime(a.Raised), v.age(a.Raised))
	if a.Shelved {
		story += ", while shelved"
	}
	if a.Kind == alarm.Hit {
		story += fmt.Sprint(", by impact ", a.ImpactID)
	}
	if a.Ack == nil {
		return story + ". Not acknowledged."
	}
	return story + ". Still active.\n" + joined(": ", fmt.Sprintf("Acknowledged by %s at %s", a.Ack.Who, v.clockTime(a.Ack.At)), a.Ack.Note)
}

// drawBlindPeriods lists the times in which a hit could have gone unseen, the latest first.
func drawBlindPeriods(a grid.Area, v *view) {
	periods := v.Alarms.Blind
	end := func(b alarm.Blind) time.Time {
		if b.To.IsZero() {
			return v.now
		}
		return b.To
	}
	var total time.Duration
	for _, b := range periods {
		total += end(b).Sub(b.From)
	}
	if len(periods) == 0 {
		placeholder(pane(a, "Blind periods", ""), "None.")
		return
	}
	inside := pane(a, "Blind periods", fmt.Sprintf("%s in %s", words.Lasting(total), words.Counted(len(periods), "period")))
	for y := range min(inside.H, len(periods)) {
		b := periods[len(periods)-1-y]
		to, ink := "now", inkWarning
		if !b.To.IsZero() {
			to, ink = v.clockTime(b.To), inkText
		}
		drawSpans(inside, 0, y,
			span{fmt.Sprintf("%-20s  ", v.clockTime(b.From)+" to "+to), ink},
			span{fmt.Sprintf("%6s  ", words.Lasting(end(b).Sub(b.From))), inkStrong}, span{b.Cause, inkFaint})
	}
}
