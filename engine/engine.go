package engine

import (
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"panelwatch/engine/detect"
	"panelwatch/engine/health"
	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/engine/wave"
)

// Config sets up an engine. The callbacks may be nil. They are called from one
// goroutine, in the order of the stream, and may call Snapshot.
type Config struct {
	Model  *model.Model
	LastID int64 // impacts are numbered on from here

	OnImpact func(*impact.Impact, *wave.Capture) // before any snapshot shows the impact
	OnLink   func(wave.Link)                     // at each report from the source
	OnHealth func([]health.Sensor)               // when a fault comes or goes
	OnChange func()                              // once snapshots show a new impact, link state or fault
}

// Engine is the sink that finds and analyses hits. The trigger runs in the
// source's goroutine and the analysis in others; a source is held back only
// when the analysis falls far behind.
type Engine struct {
	config    Config
	queue     *queue
	view      *view
	triggered atomic.Int64

	// Only the source's goroutine uses these.
	format     wave.Format
	detector   *detect.Detector
	levels     []detect.Level
	stepFrames int64 // in one point of a trace
	next       int64 // the frame after the last that was scanned
	unread     bool  // the detector holds levels that no trace shows yet
	blockEnd   int64 // the frame after the last that arrived
	arrived    time.Time
}

// New starts an engine. Close stops it.
func New(config Config) *Engine {
	e := &Engine{config: config, queue: newQueue(), view: newView(config.Model, config.LastID)}
	e.levels = make([]detect.Level, len(config.Model.Panel.Sensors))
	e.triggered.Store(config.LastID)
	return e
}

// Begin starts a recording.
func (e *Engine) Begin(format wave.Format) error {
	if format.Channels != len(e.levels) {
		return fmt.Errorf("%s has %d channels but the panel has %d sensors; use the panel that matches", format.Origin, format.Channels, len(e.levels))
	}
	if !(format.RateHz > 0) {
		return fmt.Errorf("%s states no sample rate; set rate_hz in panel.toml", format.Origin)
	}
	e.Break()
	emit := e.stampAndEnqueue
	if format.Capture != nil {
		// The hit has been cut already, so the samples only draw the traces.
		e.enqueue(format.Capture)
		format.Capture, emit = nil, func(*wave.Capture) {}
	}
	e.format, e.next = format, 0
	e.stepFrames = max(1, int64(math.Round(TraceStepS*format.RateHz)))
	e.detector = detect.New(e.config.Model.Panel, e.config.Model.Trigger, format, emit)
	e.view.change(func(s *Snapshot) { s.Format, s.TimeS = format, 0 })
	return nil
}

// Samples scans the next block.
func (e *Engine) Samples(block wave.Block) {
	channels := int64(e.format.Channels)
	if e.format.Live {
		e.blockEnd, e.arrived = block.Start+int64(len(block.Volts))/channels, time.Now()
	}
	if skipped := block.Start/e.stepFrames - e.next/e.stepFrames; skipped > 0 {
		e.Break()
		e.view.skip(skipped - 1)
	}
	// Levels are read at fixed times on the sample clock, whatever the size of the blocks.
	for e.next = block.Start; len(block.Volts) >= int(channels); {
		frames := min(int64(len(block.Volts))/channels, e.stepFrames-e.next%e.stepFrames)
		e.detector.Samples(wave.Block{Start: e.next, Volts: block.Volts[:frames*channels]})
		block.Volts, e.next, e.unread = block.Volts[frames*channels:], e.next+frames, true
		if e.next%e.stepFrames == 0 {
			e.readLevels()
		}
	}
}

// Break ends a run of samples, so that a hit under way is reported at once.
func (e *Engine) Break() {
	if e.detector == nil {
		return
	}
	e.detector.Break()
	if e.unread {
		e.readLevels()
	}
}

// Link takes the state of a live source.
func (e *Engine) Link(link wave.Link) {
	e.queue.then(func() {
		if e.config.OnLink != nil {
			e.config.OnLink(link)
		}
		if e.view.setLink(link) {
			e.changed()
		}
	})
}

// Close returns once every hit has been reported. Call it after the source has stopped.
func (e *Engine) Close() {
	e.Break()
	e.queue.then(func() {
		e.view.change(func(s *Snapshot) { s.Ended = true })
		e.changed()
	})
	e.queue.close()
}

// Snapshot returns the latest state. Alarms, Replay and Recording are left for
// the caller to fill in, on a copy.
func (e *Engine) Snapshot() *Snapshot { return e.view.snapshot() }

// Triggered returns the ID of the latest hit found, which may not be analysed yet.
func (e *Engine) Triggered() int64 { return e.triggered.Load() }

func (e *Engine) readLevels() {
	e.unread = false
	e.detector.ReadLevels(e.levels)
	if e.view.addLevels(e.levels, float64(e.next)/e.format.RateHz) {
		e.queue.then(e.reportHealth)
	}
}

func (e *Engine) stampAndEnqueue(c *wave.Capture) {
	if e.format.Live {
		ago := float64(e.blockEnd)/c.RateHz - c.TimeS(float64(c.Trigger))
		c.At = e.arrived.Add(-time.Duration(ago * float64(time.Second))).UTC()
	}
	e.enqueue(c)
}

func (e *Engine) enqueue(c *wave.Capture) {
	id := e.triggered.Add(1)
	var hit *impact.Impact
	bytes := int64(c.Bytes())
	if !e.format.Live {
		bytes *= 4 // a file loses nothing by waiting, so it gets less of the queue
	}
	e.queue.add(bytes, func() {
		hit = analyzeSurely(e.config.Model, c)
		hit.ID = id
	}, func() {
		if e.config.OnImpact != nil {
			e.config.OnImpact(hit, c)
		}
		if e.view.addImpact(hit, c) {
			e.reportHealth()
		} else {
			e.changed()
		}
	})
}

func (e *Engine) reportHealth() {
	if e.config.OnHealth != nil {
		e.config.OnHealth(e.Snapshot().Sensors)
	}
	e.changed()
}

func (e *Engine) changed() {
	if e.config.OnChange != nil {
		e.config.OnChange()
	}
}

// TapCheck compares what each sensor made of a recent impact with its state at calibration.
func (e *Engine) TapCheck(impactID int64) (string, error) { return e.view.tapCheck(impactID) }
