package tui

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"panelwatch/engine"
	"panelwatch/engine/alarm"
	"panelwatch/engine/health"
	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

var shiftStart = time.Date(2026, 3, 9, 14, 0, 0, 0, time.UTC)

// madeUpFeed is a live panel whose hits are written by formula, with a real alarm list.
type madeUpFeed struct {
	mu       sync.Mutex
	state    engine.Snapshot
	alarms   *alarm.List
	now      time.Time
	changed  chan struct{}
	commands []engine.Command
	refusal  error
}

func newFeed(sensors int) *madeUpFeed {
	p := &panel.Panel{Name: "Flap skin", WidthMM: 290, HeightMM: 200, FullScaleVolts: 10, Face: "outer face", Origin: "from the inboard trailing corner"}
	f := &madeUpFeed{alarms: alarm.NewList(alarm.Memory{}), now: shiftStart, changed: make(chan struct{}, 1)}
	f.state = engine.Snapshot{
		Panel:       p,
		Calibration: engine.Calibration{Model: "3f9a", ExpectedErrorMM: 2.4, Energy: true, Limits: panel.Limits{WarningJ: 0.07, DangerJ: 0.15}},
		Format:      wave.Format{Origin: "udp://:5004?format=rtp", RateHz: 500e3, Channels: sensors, Live: true},
		Link:        wave.Link{State: wave.Flowing},
		Recording:   &engine.Recording{Journal: "/var/lib/flap.journal", Detached: true, Viewers: 1},
	}
	across := (sensors + 1) / 2
	for i := range sensors {
		name := fmt.Sprint("S", i+1)
		p.Sensors = append(p.Sensors, panel.Sensor{Name: name, XMM: 30 + 230*float64(i%across)/float64(across-1), YMM: 25 + 150*float64(i/across)})
		f.state.Sensors = append(f.state.Sensors, health.Sensor{Name: name, NoiseVolts: 0.002 + 0.0003*float64(i%4), TriggerVolts: 0.02})
		peaks := make([]float32, engine.MaxTracePoints)
		for j := range peaks {
			peaks[j] = float32(0.005 + 3*math.Exp(-float64((j+i/3)%44)))
		}
		f.state.Traces = append(f.state.Traces, engine.Trace{PeakVolts: peaks})
	}
	for i := range 35 {
		f.state.Calibration.Places = append(f.state.Calibration.Places, panel.Point{XMM: 85 + 20*float64(i%7), YMM: 60 + 20*float64(i/7)})
	}
	return f
}

// busyFeed has seen a few hits, of which a Warning and a Danger wait.
func busyFeed(sensors int) *madeUpFeed {
	f := newFeed(sensors)
	f.hit(impact.Safe, 88, 61)
	f.hit(impact.Warning, 201, 132, func(hit *impact.Impact) { hit.Flags = []impact.Flag{impact.OutsideGrid} })
	f.hit(impact.Safe, 110, 140)
	f.hit(impact.Danger, 132, 87)
	return f
}

func (f *madeUpFeed) change(apply func(*engine.Snapshot)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	apply(&f.state)
	f.state.Alarms = f.alarms.View()
	f.state.Revision++
	select {
	case f.changed <- struct{}{}:
	default:
	}
}

func (f *madeUpFeed) hit(class impact.Class, xMM, yMM float64, edits ...func(*impact.Impact)) {
	f.change(func(s *engine.Snapshot) {
		f.now = f.now.Add(31 * time.Second)
		s.ImpactCount++
		at := panel.Point{XMM: xMM, YMM: yMM}
		j := map[impact.Class]float64{impact.Safe: 0.04, impact.Unknown: 0.066, impact.Warning: 0.11, impact.Danger: 0.21}[class]
		hit := &impact.Impact{
			ID: s.ImpactCount, TimeS: f.now.Sub(shiftStart).Seconds(), At: f.now, Class: class, Method: "waveform",
			Position: &panel.Estimate{Point: at, CovMM2: [2][2]float64{{1.6, 0.5}, {0.5, 0.9}}},
			BIMA: &impact.BIMA{
				Estimate: panel.Estimate{Point: panel.Point{XMM: xMM + 6, YMM: yMM - 4}, CovMM2: [2][2]float64{{60, -20}, {-20, 35}}},
				Weights:  map[string]float64{"cos": 0.2, "rbf": 0.3, "comp": 0.5},
			},
			Energy:     &impact.Energy{NormalJ: j, LowJ: j * 0.86, HighJ: j * 1.17, ContactMS: new(0.42), PeakForceN: new(1240.0), ForceShape: []float64{0.2, 0.6, 1, 0.8, 0.5, 0.6, 0.4, 0.1}},
			Classifier: &impact.Classifier{Name: "transformer", Class: class, Probabilities: map[impact.Class]float64{impact.Safe: 0.02, impact.Warning: 0.02, impact.Danger: 0.02}},
		}
		hit.Classifier.Probabilities[class] = 0.96
		nearest := math.Inf(1)
		for _, sensor := range s.Panel.Sensors {
			nearest = min(nearest, at.DistanceMM(sensor.At()))
		}
		for _, sensor := range s.Panel.Sensors {
			mm := at.DistanceMM(sensor.At())
			us := (mm - nearest) * 1.6
			hit.TDOAUS = append(hit.TDOAUS, &us)
			hit.Sensors = append(hit.Sensors, impact.Reading{Name: sensor.Name, PeakVolts: 400 / (mm + 30), ArrivalS: new(hit.TimeS + us/1e6)})
		}
		for _, edit := range edits {
			edit(hit)
		}
		s.Impacts = append(slices.Clip(s.Impacts[max(len(s.Impacts)-engine.MaxImpacts+1, 0):]), hit)
		f.alarms.Hit(hit, f.now)
	})
}

func (f *madeUpFeed) goBlind() {
	f.change(func(s *engine.Snapshot) {
		s.Link = wave.Link{State: wave.NoData, Cause: "nothing has arrived for 2 s; check the lead"}
		f.alarms.BeginBlind(s.Link.Cause, f.now, f.now)
		f.alarms.Fault(alarm.NoData, "", s.Link.Cause, f.now)
	})
}

func (f *madeUpFeed) recover() {
	f.change(func(s *engine.Snapshot) {
		f.now = f.now.Add(7 * time.Minute)
		s.Link = wave.Link{State: wave.Flowing, Reconnects: 1}
		f.alarms.EndBlind(f.now, f.now)
		f.alarms.Clear(alarm.NoData, "", f.now)
	})
}

func (f *madeUpFeed) breakSensor(i int) {
	f.change(func(s *engine.Snapshot) {
		s.Sensors = slices.Clone(s.Sensors)
		s.Sensors[i].Fault, s.Sensors[i].NoiseVolts, s.Sensors[i].Detail = health.Noisy, 0.014, "7 times its usual noise; check its lead and shield"
		f.alarms.Fault(alarm.SensorFault, s.Sensors[i].Name, s.Sensors[i].Name+" is noisy", f.now)
	})
}

func (f *madeUpFeed) clock() time.Time {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.now.Add(12 * time.Second)
}

func (f *madeUpFeed) Snapshot() *engine.Snapshot {
	f.mu.Lock()
	defer f.mu.Unlock()
	return new(f.state)
}

func (f *madeUpFeed) Changed() <-chan struct{} { return f.changed }

func (f *madeUpFeed) Capture(id int64) (*wave.Capture, error) {
	hit := (&view{Snapshot: f.Snapshot()}).impactByID(id)
	if hit == nil {
		return nil, fmt.Errorf("impact %d has no waveforms", id)
	}
	c := &wave.Capture{RateHz: 500e3, Start: int64(hit.TimeS*500e3) - 200}
	for _, s := range hit.Sensors {
		volts := make([]float32, 2000)
		for i := range volts {
			if s.ArrivalS == nil {
				break
			}
			if ms := (c.TimeS(float64(i)) - *s.ArrivalS) * 1000; ms > 0.001 {
				volts[i] = float32(s.PeakVolts * ms * 18 * math.Exp(-7*ms) * math.Sin(40*math.Sqrt(ms)))
			}
		}
		c.Volts = append(c.Volts, volts)
	}
	return c, nil
}

func (f *madeUpFeed) Do(c engine.Command) (string, error) {
	f.change(func(*engine.Snapshot) {
		f.commands = append(f.commands, c)
		by := alarm.Signature{Who: c.Who, At: f.now, Note: c.Note}
		switch c.Action {
		case engine.Acknowledge:
			f.alarms.Acknowledge(c.AlarmIDs, c.ImpactID, by)
		case engine.Shelve:
			f.alarms.Shelve(c.For, by, f.now)
		case engine.RecordOutcome:
			f.alarms.RecordOutcome(alarm.Outcome{ImpactID: c.ImpactID, Signature: by})
		}
	})
	return "done: " + string(c.Action), f.refusal
}

// bench drives a console with no terminal and no waiting.
type bench struct {
	*console
	feed  *madeUpFeed
	bells int
}

func newBench(t testing.TB, feed *madeUpFeed, width, height int) *bench {
	ended, end := context.WithCancel(t.Context())
	end()
	b := &bench{console: newConsole(ended, feed, Options{Who: "inspector"}), feed: feed}
	b.clock, b.pens, b.tick, b.budget = feed.clock, newTheme(colorprofile.ANSI256), 0, math.Inf(1)
	b.sevenBit, b.rungAt, b.bell = false, feed.clock(), func() tea.Msg { b.bells++; return nil }
	b.deliver(tea.WindowSizeMsg{Width: width, Height: height})
	return b
}

// deliver passes on a message, and the answers to the commands that follow from it.
func (b *bench) deliver(msg tea.Msg) {
	_, command := b.Update(msg)
	b.follow(command)
}

func (b *bench) follow(command tea.Cmd) {
	if command == nil {
		return
	}
	switch msg := command().(type) {
	case tea.BatchMsg:
		for _, command := range msg {
			b.follow(command)
		}
	case *waveforms, replyMsg:
		b.deliver(msg)
	}
}

// keys presses each named key, or types it if it is not a name.
func (b *bench) keys(keys ...string) *bench {
	named := map[string]tea.KeyType{
		"enter": tea.KeyEnter, "esc": tea.KeyEsc, "tab": tea.KeyTab, "up": tea.KeyUp, "down": tea.KeyDown, "end": tea.KeyEnd,
		"space": tea.KeySpace, "ctrl+u": tea.KeyCtrlU, "ctrl+c": tea.KeyCtrlC,
	}
	for _, name := range keys {
		b.deliver(tickMsg{})
		if kind, ok := named[name]; ok {
			b.deliver(tea.KeyMsg{Type: kind})
		} else {
			b.deliver(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)})
		}
	}
	return b
}

// text returns the screen after a tick, without its colours.
func (b *bench) text() string {
	b.deliver(tickMsg{})
	return ansi.Strip(b.View())
}

func (b *bench) banner() string {
	lines := strings.Split(b.text(), "\n")
	return strings.Join(lines[:bannerRows(b.blank())], "")
}

func wantText(t *testing.T, screen string, wanted ...string) {
	t.Helper()
	for _, text := range wanted {
		if !strings.Contains(screen, text) {
			t.Errorf("%q is not in:\n%s", text, screen)
		}
	}
}
