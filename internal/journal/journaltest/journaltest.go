// Package journaltest makes up impacts and journals for tests.
package journaltest

import (
	"math"
	"path/filepath"
	"testing"
	"time"

	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/internal/journal"
)

// Noon is when a Log begins.
var Noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

// Model returns an uncalibrated model of a panel with six sensors.
func Model() *model.Model {
	p := panel.Layout(300, 200, 6)
	p.Name = "Left flap"
	return model.Uncalibrated(p)
}

// Hit returns an impact with every part filled in, ten seconds after the one before.
func Hit(id int64, class impact.Class) *impact.Impact {
	at := panel.Estimate{
		Point:  panel.Point{XMM: 150 + 100*math.Sin(float64(id)), YMM: 100 + 60*math.Cos(float64(id))},
		CovMM2: [2][2]float64{{math.E, math.Ln2}, {math.Ln2, math.Pi}},
	}
	joules := 0.05 * float64(1+class.Severity())
	hit := &impact.Impact{
		ID: id, File: "udp://127.0.0.1:5004", TimeS: 10 * float64(id), At: Noon.Add(time.Duration(id) * 10 * time.Second),
		Position: &at, Method: "waveform", BIMA: &impact.BIMA{Estimate: at, Weights: map[string]float64{"cos": 1. / 7, "rbf": 2. / 7, "comp": 4. / 7}},
		Class: class, Energy: &impact.Energy{NormalJ: joules, LowJ: joules / 1.1, HighJ: joules * 1.1, ContactMS: new(math.Ln2)},
		Classifier: &impact.Classifier{Name: "transformer", Class: class, Probabilities: map[impact.Class]float64{class: 1}},
		Flags:      []impact.Flag{impact.SensorLeftOut},
	}
	for i := range 6 {
		delayUS := 100 * math.Sqrt(float64(i))
		hit.TDOAUS = append(hit.TDOAUS, &delayUS)
		hit.Sensors = append(hit.Sensors, impact.Reading{Name: "S" + string(rune('1'+i)), PeakVolts: math.Sqrt2, ArrivalS: new(hit.TimeS + delayUS/1e6)})
	}
	hit.TDOAUS[5], hit.Sensors[5].ArrivalS, hit.Sensors[5].LeftOut = nil, nil, impact.Dead
	return hit
}

// Capture returns waveforms for a Hit: a tone whose size is the sensor's number, but for the last sensor, which is dead.
func Capture(hit *impact.Impact, samples int) *wave.Capture {
	c := &wave.Capture{Origin: hit.File, RateHz: 1e5, Start: int64(hit.TimeS * 1e5), At: hit.At, Trigger: samples / 4, Clipped: make([][]wave.Span, 6)}
	for sensor := range 6 {
		row := make([]float32, samples)
		for i := c.Trigger; i < samples; i++ {
			row[i] = float32((sensor+1)%6) * float32(math.Sin(float64(i)/3))
		}
		c.Volts = append(c.Volts, row)
	}
	return c
}

// Log is a journal and the alarm list that feeds it.
type Log struct {
	*journal.Writer
	Alarms *alarm.List
	LastID int64
	t      testing.TB
}

// New begins a journal in a test's own folder. The test may close it.
func New(t testing.TB) *Log { return Resume(t, filepath.Join(t.TempDir(), "flap.journal")) }

// Resume begins another run in a journal.
func Resume(t testing.TB, path string) *Log {
	t.Helper()
	w, err := journal.Create(path, "udp://127.0.0.1:5004", Model(), Noon)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.Close(Noon) })
	l := &Log{Writer: w, Alarms: alarm.NewList(w.Memory), t: t}
	if n := len(w.Recent); n > 0 {
		l.LastID = w.Recent[n-1].ID
	}
	return l
}

// Strike adds a hit, with waveforms of some length.
func (l *Log) Strike(class impact.Class, samples int) error {
	l.LastID++
	hit := Hit(l.LastID, class)
	l.Alarms.Hit(hit, hit.At)
	return l.Append(l.Alarms.Drain(), Capture(hit, samples))
}

// Fill adds many hits with no waveforms; one in ten is a Warning.
func (l *Log) Fill(count int) {
	for i := range count {
		l.LastID++
		class := impact.Safe
		if i%10 == 0 {
			class = impact.Warning
		}
		hit := Hit(l.LastID, class)
		if l.Alarms.Hit(hit, hit.At); i%1000 == 999 {
			l.Store()
		}
	}
	l.Store()
}

// Store writes what has been done to the alarm list.
func (l *Log) Store() {
	l.t.Helper()
	if err := l.Append(l.Alarms.Drain(), nil); err != nil {
		l.t.Fatal(err)
	}
}
