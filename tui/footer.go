package tui

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"panelwatch/engine/wave"
	"panelwatch/internal/words"
	"panelwatch/tui/grid"
)

func hint(key, verb string) []span { return []span{{key, inkKey}, {" " + verb, inkFaint}} }

func (a *action) hint() []span { return hint(a.Help().Key, a.Help().Desc) }

// drawTabs names the screens, with what waits on each, and then the keys that suit this one.
func drawTabs(a grid.Area, v *view) {
	x := 0
	for i, s := range screens {
		tab := []span{{" " + strconv.Itoa(i+1), inkKey}, {" " + s.name + " ", inkText}}
		if s == v.screen {
			tab[0].ink, tab[1].ink = inkSelected, inkSelected
		}
		if s.badge != nil {
			if badge := s.badge(v); badge.text != "" {
				tab = append(tab, span{"(" + badge.text + ") ", inkIf(s == v.screen, inkSelected, badge.ink)})
			}
		}
		x = drawSpans(a, x, 0, tab...)
	}
	var hints [][]span
	if !v.following() && listsImpacts(v.screen) {
		hints = append(hints, keyBack.hint())
	}
	for _, key := range v.screen.hints {
		hints = append(hints, key.hint())
	}
	if v.Replay != nil && !v.Ended && listsImpacts(v.screen) {
		hints = append(hints, keyPause.hint(), keySpeed.hint(), keyStep.hint())
	}
	_, rest := a.SplitX(x + 1)
	drawItemsRight(rest, hints...)
}

// drawItemsRight draws as many whole items as fit against the right edge, and returns where they begin.
func drawItemsRight(a grid.Area, items ...[]span) int {
	items, width := fitItems(a.W, items)
	_, right := a.SplitX(a.W - width)
	right.Fill(' ', inkText)
	drawItems(right, 1, 0, items...)
	return a.W - width
}

// drawStatus says where the samples come from and how they fare. The clock of
// a live panel ticks, so that a stalled terminal cannot pass for a quiet one.
func drawStatus(a grid.Area, v *view) {
	if v.notice.text != "" {
		drawSpans(a, 1, 0, v.notice)
		return
	}
	a, _ = a.SplitX(drawItemsRight(a, keyHelp.hint(), keyQuit.hint()))
	items := [][]span{{v.sourceState()}}
	add := func(when bool, text string, ink grid.Ink) {
		if when {
			items = append(items, []span{{text, ink}})
		}
	}
	add(v.isLive(), v.now.Format(time.TimeOnly), inkText)
	if shelf := v.Alarms.Shelf; shelf != nil {
		add(true, "SHELVED "+words.Lasting(shelf.Until.Sub(v.now)), inkWarning)
	}
	add(v.muted, "bell off", inkUnknown)
	if v.Format.Channels > 0 {
		for _, word := range v.shortcomings() {
			add(true, word, inkUnknown)
		}
	}
	blind, _ := v.blindness()
	faulty, lost := v.faultySensors(), v.Link.LostPackets
	add(len(v.Sensors) > 0 && blind == "", fmt.Sprintf("sensors %d/%d", len(v.Sensors)-faulty, len(v.Sensors)), inkIf(faulty > 0, inkWarning, inkFaint))
	add(v.isLive(), fmt.Sprint(lost, " lost"), inkIf(lost > 0, inkWarning, inkFaint))
	add(v.Format.Origin != "", shortOrigin(v.Format.Origin), inkFaint)
	add(v.Format.Channels > 0, fmt.Sprintf("%d ch %s", v.Format.Channels, words.Quantity(v.Format.RateHz, "S/s")), inkFaint)
	add(v.Link.Reconnects > 0, words.Counted(v.Link.Reconnects, "reconnection"), inkFaint)
	if r := v.Recording; r != nil {
		add(r.Viewers > 1, words.Counted(r.Viewers, "viewer"), inkFaint)
		add(true, "journal "+filepath.Base(r.Journal), inkFaint)
	}
	drawItems(a, 1, 0, items...)
}

func (v *view) sourceState() span {
	blind, _ := v.blindness()
	switch r := v.Replay; {
	case blind != "":
		return span{blind, inkIf(v.isLive() || v.Link.State != wave.Waiting, inkWarning, inkStrong)}
	case v.Ended:
		return span{"ENDED", inkStrong}
	case r == nil:
		return span{"LIVE", inkKey}
	default:
		text := "REPLAY"
		if r.Paused {
			text = "PAUSED"
		}
		switch {
		case r.Speed == 0:
			text += " flat out"
		case r.Speed != 1:
			text += fmt.Sprintf(" ×%.3g", r.Speed)
		}
		if seconds := int(v.TimeS); seconds > 0 {
			text += fmt.Sprintf(" %d:%02d", seconds/60, seconds%60)
		}
		return span{text, inkIf(r.Paused, inkUnknown, inkKey)}
	}
}

// shortOrigin drops a URL's settings, or a file's folders.
func shortOrigin(origin string) string {
	if scheme, rest, isURL := strings.Cut(origin, "://"); isURL {
		address, _, _ := strings.Cut(rest, "?")
		return scheme + " " + address
	}
	return filepath.Base(origin)
}
