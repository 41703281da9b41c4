package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	"panelwatch/internal/words"
	"panelwatch/tui/grid"
)

// headline is what the banner says.
type headline struct {
	look
	text    string
	details []string // shown while there is room, the most useful first
	keys    string
}

func bannerRows(whole grid.Area) int {
	if whole.H >= 38 {
		return 3
	}
	return 1
}

// headline picks the one thing that matters most. Safe is said only of the
// latest hit, and only with nothing waiting, no fault and the data flowing.
func (v *view) headline() headline {
	blind, cause := v.blindness()
	waiting, last := v.unacknowledged(), v.latest()
	switch {
	case len(waiting) > 0 && (blind == "" || waiting[v.foremost()].Kind == alarm.Hit):
		return v.alarmHeadline(waiting)
	case blind == "STARTING":
		return headline{look: calmLook('·', blind), text: cause}
	case blind != "":
		h := headline{look: faultLook(blind), text: cause}
		if n := len(v.Alarms.Blind); n > 0 && v.Alarms.Blind[n-1].To.IsZero() {
			h.details = []string{"blind for " + words.Lasting(v.now.Sub(v.Alarms.Blind[n-1].From))}
		}
		if len(waiting) > 0 {
			h.keys = "a acknowledge"
		}
		return h
	case len(v.Alarms.Open) > 0:
		a := v.Alarms.Open[0]
		return headline{look: alarmLook(a), text: v.alarmText(a), details: []string{"acknowledged by " + a.Ack.Who}}
	case len(v.Alarms.ToInspect) > 0:
		worst := v.Alarms.ToInspect[0]
		return headline{
			look: calmLook('●', fmt.Sprint(v.Alarms.ToInspectCount, " TO INSPECT")),
			text: "worst: " + classLook(worst.Class).word + " " + blow(worst), keys: "3 list",
		}
	case v.Ended:
		return headline{look: calmLook('■', "ENDED"), text: words.Counted(v.ImpactCount, "impact"), details: v.shortcomings()}
	case last == nil:
		return headline{look: calmLook('●', "WATCHING"), text: "no impacts yet", details: v.shortcomings()}
	case last.Class == impact.Safe && v.faultySensors() == 0 && !v.blindSince(last.At):
		safe := classLook(impact.Safe)
		safe.word = "SAFE"
		return headline{look: safe, text: "last hit " + blow(last), details: []string{v.hitTime(last), v.age(last.At)}}
	}
	return headline{look: calmLook('●', "WATCHING"), text: "no open alarms", details: v.shortcomings()}
}

// foremost returns the index of the unacknowledged alarm that the banner is about.
// A hit goes before a fault that is over, and before blindness, which is told beside it.
func (v *view) foremost() int {
	blind, _ := v.blindness()
	return max(slices.IndexFunc(v.unacknowledged(), func(a alarm.Alarm) bool {
		return a.Kind == alarm.Hit || a.Active && blind == ""
	}), 0)
}

// blindSince reports whether a hit could have gone unseen after a given time.
func (v *view) blindSince(t time.Time) bool {
	n := len(v.Alarms.Blind)
	return n > 0 && (v.Alarms.Blind[n-1].To.IsZero() || v.Alarms.Blind[n-1].To.After(t))
}

func (v *view) alarmHeadline(waiting []alarm.Alarm) headline {
	a := waiting[v.foremost()]
	h := headline{look: alarmLook(a), text: v.alarmText(a), keys: "a acknowledge"}
	if len(waiting) > 1 {
		h.details = append(h.details, fmt.Sprintf("+%d more", len(waiting)-1))
	}
	when, at := v.clockTime(a.Raised), a.Raised
	if hit := v.alarmHit(a); hit != nil {
		when, at = fmt.Sprintf("impact %d, %s", hit.ID, v.hitTime(hit)), hit.At
	}
	h.details = append(h.details, when, v.age(at))
	return h
}

// alarmText says what an alarm is about, without its class or kind.
func (v *view) alarmText(a alarm.Alarm) string {
	text, hit := a.Text, v.alarmHit(a)
	if hit != nil {
		text = blow(hit)
	}
	switch {
	case a.LatestID > a.ImpactID && hit != nil:
		return fmt.Sprintf("%s, last of %d hits", text, a.Hits)
	case a.LatestID > a.ImpactID:
		return fmt.Sprintf("%s, first of %d hits", text, a.Hits)
	case a.Hits > 1:
		return text + ", " + words.Counted(a.Hits-1, "rebound")
	case a.Kind == alarm.NoData:
		return strings.TrimPrefix(text, "No data: ")
	case a.Kind != alarm.Hit && !a.Active:
		return "now over: " + text
	}
	return text
}

// shortcomings lists what the model in use cannot do.
func (v *view) shortcomings() []string {
	var missing []string
	if v.Calibration.Model == "" {
		missing = append(missing, string(impact.Uncalibrated))
	}
	if !v.Calibration.Energy {
		missing = append(missing, v.whyUnclassed())
	}
	return missing
}

// whyUnclassed says what a model that cannot class hits lacks.
func (v *view) whyUnclassed() string {
	if v.Calibration.Joules {
		return "no limits set"
	}
	return string(impact.EnergyUncalibrated)
}

func alarmLook(a alarm.Alarm) look {
	if a.Kind == alarm.Hit {
		return classLook(cmp.Or(a.Class, impact.Unknown))
	}
	if a.Kind == alarm.NoData && !a.Active {
		return faultLook("WAS BLIND")
	}
	return faultLook(strings.ToUpper(string(a.Kind)))
}

func drawBanner(a grid.Area, v *view) {
	h := v.headline()
	fillBanner(a, h.fill)
	// A hit's alarm must not hide that the panel has since gone unwatched.
	if blind, _ := v.blindness(); blind != "" && blind != h.word {
		var also grid.Area
		chip := "  " + faultLook(blind).String() + "  "
		a, also = a.SplitX(max(a.W-grid.Width(chip), grid.Width(h.String())+2))
		fillBanner(also, inkFillFault)
		also.Text(0, also.H/2, chip, inkFillFault)
	}
	line := a.Row(a.H/2).Inset(min(a.H, 2), 0)
	text := h.String() + "   " + h.text
	if grid.Width(text)+2+grid.Width(h.keys) > line.W {
		text = h.String() + " " + h.text
	}
	const essential = 56 // the class, the energy and the place
	if h.keys != "" && min(grid.Width(text), essential)+2+grid.Width(h.keys) <= line.W {
		line, _ = line.SplitX(line.TextRight(0, h.keys, h.fill) - 2)
	}
	x := line.Text(0, 0, text, h.fill)
	for _, detail := range h.details {
		if detail != "" && x+3+grid.Width(detail) <= line.W {
			x = line.Text(x+3, 0, detail, h.fill)
		}
	}
}

// fillBanner keeps half a row clear above and below a tall banner.
func fillBanner(a grid.Area, fill grid.Ink) {
	a.Fill(' ', fill)
	if a.H > 1 {
		a.Row(0).Fill('▄', edgeOf(fill))
		a.Row(a.H-1).Fill('▀', edgeOf(fill))
	}
}
