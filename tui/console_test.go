package tui

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"panelwatch/engine"
	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/internal/words"
)

func TestDangerOutlastsLightTapsAndAcknowledgingIsNotInspecting(t *testing.T) {
	f := newFeed(6)
	b := newBench(t, f, 80, 24)
	wantText(t, b.banner(), "WATCHING")
	f.hit(impact.Safe, 90, 60)
	wantText(t, b.banner(), "SAFE", "0.040 J at x 90, y 60 mm")
	f.hit(impact.Danger, 132, 87)
	f.hit(impact.Safe, 100, 100)
	wantText(t, b.banner(), "DANGER", "x 132, y 87")
	wantText(t, b.keys("enter").text(), "Impact 2")
	wantText(t, b.keys("a", "enter").banner(), "1 TO INSPECT", "DANGER")
	wantText(t, b.keys("3", "o", "enter").text(), "This is needed")
	wantText(t, b.keys("no damage", "enter").banner(), "SAFE")
}

func TestAModelWithJoulesLacksOnlyLimits(t *testing.T) {
	f := newFeed(6)
	f.change(func(s *engine.Snapshot) { s.Calibration.Energy, s.Calibration.Joules = false, true })
	wantText(t, newBench(t, f, 80, 24).banner(), "no limits set")
}

func TestNeverSafeWhenBlindOrUnsure(t *testing.T) {
	link := func(l wave.Link) func(*madeUpFeed) {
		return func(f *madeUpFeed) { f.change(func(s *engine.Snapshot) { s.Link = l }) }
	}
	for name, c := range map[string]struct {
		trouble func(*madeUpFeed)
		word    string
	}{
		"silent":             {(*madeUpFeed).goBlind, "NO DATA"},
		"silent, no alarm":   {link(wave.Link{State: wave.NoData}), "NO DATA"},
		"never heard":        {link(wave.Link{State: wave.Waiting}), "NO DATA"},
		"channels rotated":   {link(wave.Link{State: wave.Flowing, Fault: "rotated"}), "BAD DATA"},
		"source ended":       {func(f *madeUpFeed) { f.change(func(s *engine.Snapshot) { s.Ended = true }) }, "STOPPED"},
		"blind since":        {func(f *madeUpFeed) { f.goBlind(); f.recover() }, "WAS BLIND"},
		"sensor at fault":    {func(f *madeUpFeed) { f.breakSensor(1) }, "SENSOR FAULT"},
		"a hit of no class":  {func(f *madeUpFeed) { f.hit(impact.Unknown, 50, 50) }, "INSPECT"},
		"a hit with no spot": {func(f *madeUpFeed) { f.hit(impact.Warning, 0, 0, func(hit *impact.Impact) { hit.Position = nil }) }, "not located"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFeed(6)
			b := newBench(t, f, 80, 24)
			f.hit(impact.Safe, 90, 60)
			wantText(t, b.banner(), "SAFE")
			c.trouble(f)
			wantText(t, b.banner(), c.word)
			if banner := b.keys("A", "enter").banner(); strings.Contains(strings.ToLower(banner), "safe") {
				t.Errorf("once acknowledged, the banner says %q", banner)
			}
		})
	}
}

func TestAHitAndNoDataShowTogether(t *testing.T) {
	unsure := uncalibratedFeed()
	unsure.goBlind()
	b := newBench(t, unsure, 80, 24)
	wantText(t, b.banner(), "INSPECT", "NO DATA")
	wantText(t, b.keys("1a", "enter").banner(), "NO DATA", "check the lead", "a acknowledge")

	f := busyFeed(6)
	f.goBlind()
	for _, width := range []int{30, 80, 200} {
		wantText(t, newBench(t, f, width, 24).banner(), "DANGER", "NO DATA")
	}
}

func TestNewcomersSeeAlarmsAndBlindPeriodsFirst(t *testing.T) {
	f := newFeed(6)
	wantText(t, newBench(t, f, 80, 24).text(), "Plate")
	f.goBlind()
	f.recover()
	wantText(t, newBench(t, f, 80, 24).keys("a", "enter").text(), "Open alarms", "Blind periods", "7 min")
	wantText(t, newBench(t, f, 80, 24).text(), "No open alarms", "check the lead")
}

func TestKeysSendCommands(t *testing.T) {
	for name, c := range map[string]struct {
		keys []string
		want engine.Command
	}{
		"acknowledge":     {[]string{"1a", "enter"}, engine.Command{Action: engine.Acknowledge, AlarmIDs: []int64{2}, ImpactID: 4, Who: "inspector"}},
		"the second":      {[]string{"2jaseen it", "enter"}, engine.Command{Action: engine.Acknowledge, AlarmIDs: []int64{1}, ImpactID: 2, Who: "inspector", Note: "seen it"}},
		"all, as another": {[]string{"A", "tab", "ctrl+u", "night shift", "enter"}, engine.Command{Action: engine.Acknowledge, AlarmIDs: []int64{2, 1}, ImpactID: 4, Who: "night shift"}},
		"shelve":          {[]string{"s", "enter"}, engine.Command{Action: engine.Shelve, For: 15 * time.Minute, Who: "inspector"}},
		"shelve for":      {[]string{"s90", "tab", "riveting", "enter"}, engine.Command{Action: engine.Shelve, For: 90 * time.Minute, Who: "inspector", Note: "riveting"}},
		"outcome":         {[]string{"3jodent", "enter"}, engine.Command{Action: engine.RecordOutcome, ImpactID: 2, Who: "inspector", Note: "dent"}},
		"reference":       {[]string{"1jr110,5", "enter", "139.5", "enter"}, engine.Command{Action: engine.SaveReference, ImpactID: 3, At: panel.Point{XMM: 110.5, YMM: 139.5}, Who: "inspector"}},
		"tap check":       {[]string{"t", "enter"}, engine.Command{Action: engine.TapCheck, ImpactID: 4, Who: "inspector"}},
		"stop":            {[]string{"qs"}, engine.Command{Action: engine.Stop, Who: "inspector"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := busyFeed(6)
			newBench(t, f, 80, 24).keys(c.keys...)
			if want := []engine.Command{c.want}; !reflect.DeepEqual(f.commands, want) {
				t.Errorf("sent %+v, want %+v", f.commands, want)
			}
		})
	}
}

func TestMistakesSendNothing(t *testing.T) {
	for said, keys := range map[string][]string{
		"minutes must be a number from 0 to 720": {"s9999", "enter"},
		"minutes must be a number":               {"snan", "enter"},
		"x must be a number from 0 to 290":       {"r300", "tab", "50", "enter"},
		"Only a replay":                          {"space"},
		"Open alarms":                            {"a", "esc"},
	} {
		f := busyFeed(6)
		wantText(t, newBench(t, f, 80, 24).keys(keys...).text(), said)
		if f.commands != nil {
			t.Errorf("%v sent %+v", keys, f.commands)
		}
	}
}

func TestPastedTextIsNotKeys(t *testing.T) {
	b := newBench(t, busyFeed(6), 80, 24)
	b.deliver(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("qs"), Paste: true})
	if b.dialog != nil || b.feed.commands != nil {
		t.Errorf("a paste acted: %+v", b.feed.commands)
	}
}

func TestARefusalStaysOnScreen(t *testing.T) {
	f := busyFeed(6)
	f.refusal = errors.New("the disk is full")
	b := newBench(t, f, 80, 24).keys("qs")
	f.hit(impact.Safe, 1, 1)
	wantText(t, b.text(), "Not done: stop", "the disk is full")
	if b.quitting {
		t.Error("it quit although monitoring did not stop")
	}
}

func TestAnAlarmThatArrivesMidDialogStaysOpen(t *testing.T) {
	f := newFeed(6)
	f.hit(impact.Warning, 50, 50)
	b := newBench(t, f, 80, 24).keys("A")
	f.hit(impact.Danger, 200, 100)
	wantText(t, b.banner(), "DANGER")
	wantText(t, b.keys("enter").banner(), "DANGER", "acknowledge")
}

func TestQuitSaysWhatBecomesOfMonitoring(t *testing.T) {
	f := newFeed(6)
	b := newBench(t, f, 80, 24)
	wantText(t, b.keys("q").text(), "GOES ON")
	if b.keys("enter"); !b.quitting || f.commands != nil {
		t.Errorf("leaving: quitting is %v, sent %+v", b.quitting, f.commands)
	}
	f.change(func(s *engine.Snapshot) { s.Recording = &engine.Recording{Detached: true} })
	wantText(t, newBench(t, f, 80, 24).keys("q").text(), "NOT being watched")
	f.change(func(s *engine.Snapshot) { s.Recording = &engine.Recording{} })
	wantText(t, newBench(t, f, 80, 24).keys("q").text(), "STOPS")
	f.change(func(s *engine.Snapshot) { s.Replay = &engine.Replay{Speed: 1} })
	if !newBench(t, f, 80, 24).keys("q").quitting {
		t.Error("a replay asked before quitting")
	}
}

func TestReplayKeys(t *testing.T) {
	f := busyFeed(6)
	f.change(func(s *engine.Snapshot) { s.Replay = &engine.Replay{Speed: 2} })
	b := newBench(t, f, 80, 24)
	wantText(t, b.keys("pp").text(), "Impact 2", "REPLAY ×2")
	wantText(t, b.keys("nn").text(), "Impact 4")
	b.keys("n", "space", "+-")
	want := []engine.Command{{Action: engine.NextImpact}, {Action: engine.TogglePause}, {Action: engine.SetSpeed, Speed: 4}, {Action: engine.SetSpeed, Speed: 1}}
	for i := range want {
		want[i].Who = "inspector"
	}
	if !reflect.DeepEqual(f.commands, want) {
		t.Errorf("sent %+v, want %+v", f.commands, want)
	}
}

func TestAPausedScreenStandsStill(t *testing.T) {
	f := busyFeed(6)
	f.change(func(s *engine.Snapshot) { s.Replay = &engine.Replay{Paused: true, Speed: 1} })
	b := newBench(t, f, 120, 40)
	before := b.text()
	f.now = f.now.Add(48 * time.Hour)
	if after := b.text(); after != before {
		t.Errorf("it changed to:\n%s", after)
	}
}

func TestAHeldImpactStaysSelected(t *testing.T) {
	f := busyFeed(6)
	b := newBench(t, f, 120, 40).keys("1", "down")
	for range engine.MaxImpacts + 1 {
		f.hit(impact.Safe, 10, 10)
	}
	wantText(t, b.text(), "Impact 3 ", "Waveforms 3 ", "held")
	wantText(t, b.keys("esc").text(), "Impact 505", "Waveforms 505")
}

func TestTheBell(t *testing.T) {
	f := busyFeed(6)
	b := newBench(t, f, 80, 24)
	wait := func() { f.now = f.now.Add(time.Minute) }
	for _, step := range []struct {
		what  string
		do    func()
		bells int
	}{
		{"old alarms", func() {}, 0},
		{"a safe hit", func() { f.hit(impact.Safe, 1, 1) }, 0},
		{"a warning", func() { f.hit(impact.Warning, 1, 1) }, 1},
		{"a minute of open Danger", wait, 1},
		{"a minute once acknowledged", func() { b.keys("A", "enter"); wait() }, 0},
		{"Danger, shelved", func() { b.keys("s", "enter"); f.hit(impact.Danger, 1, 1); wait() }, 0},
	} {
		b.bells = 0
		step.do()
		if b.keys("1", "1"); b.bells != step.bells {
			t.Errorf("%s: %d bells, want %d", step.what, b.bells, step.bells)
		}
	}
	f = newFeed(6)
	b = newBench(t, f, 80, 24).keys("b")
	f.hit(impact.Danger, 1, 1)
	if wantText(t, b.text(), "bell off"); b.bells != 0 {
		t.Error("it rang while off")
	}
}

func TestSlowWaveformsDoNotHoldUpTheScreen(t *testing.T) {
	f := newFeed(6)
	b := newBench(t, f, 80, 24)
	f.hit(impact.Warning, 50, 50)
	b.Update(changedMsg{}) // its request for waveforms is never answered
	wantText(t, b.banner(), "WARNING")
	f.now = f.now.Add(usualTick)
	wantText(t, b.text(), "Impact 1")
}

// Over a minute of hits every three seconds, the link's budget holds and each banner is on time.
func TestTrafficStaysWithinBudget(t *testing.T) {
	for limit, options := range map[int]Options{20_000: {}, 2_000: {SlowLink: true}} {
		f := newFeed(6)
		b := newBench(t, f, 120, 40)
		now, link := shiftStart, newDisplay(options)
		b.clock, b.budget, b.paidOff = func() time.Time { return now }, link.budget, time.Time{}
		sent, shown := 0, make([]string, 40)
		for step := range 600 {
			now = now.Add(100 * time.Millisecond)
			f.change(func(s *engine.Snapshot) {
				for _, trace := range s.Traces {
					copy(trace.PeakVolts, trace.PeakVolts[1:])
					trace.PeakVolts[len(trace.PeakVolts)-1] = float32(math.Exp(-float64(step % 10)))
				}
			})
			if step%30 == 0 {
				f.hit(impact.Danger, float64(step/3+20), float64(step%170))
				wantText(t, b.banner(), "DANGER "+"  0.21 J at "+words.Place(f.state.Impacts[step/30].Position))
			}
			b.deliver(tickMsg{})
			for y, line := range strings.Split(b.View(), "\n") {
				if line != shown[y] {
					shown[y], sent = line, sent+len(line)+lineOverhead
				}
			}
		}
		if sent/60 > limit {
			t.Errorf("sent %d bytes a second, over %d", sent/60, limit)
		}
	}
}
