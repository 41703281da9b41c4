package calibrate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"panelwatch/engine"
	"panelwatch/engine/guide"
	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/sources"
)

// Config sets up a calibration.
type Config struct {
	Panel     *panel.Panel
	ModelPath string
	Places    []panel.Point // from guide.Grid
	Drops     []guide.Drop

	// OnNote is told of each thing that happens, with the step to make next or nil. It may be
	// nil, and must not call the calibration.
	OnNote func(note guide.Note, next *guide.Step)
	OnLink func(wave.Link) // may be nil
}

// Calibration takes taps from a source. Each is on disk before it is shown as
// accepted, and the model is written anew after each from the ninth place on.
// It is safe for concurrent use.
type Calibration struct {
	config  Config
	book    book
	engine  *engine.Engine
	changed chan struct{}

	mu        sync.Mutex
	guide     *guide.Guide
	judge     *model.Model // analyses the taps
	previous  *impact.Impact
	rejected  *wave.Capture
	fault     string // why the stream cannot be trusted, if it cannot
	notes     []guide.Note
	published *guide.Progress
	fitter
}

// New starts a calibration, or resumes the one whose references lie beside the model.
// The models are fitted until ctx ends. Call Run once, and then Finish.
func New(ctx context.Context, config Config) (*Calibration, error) {
	c := &Calibration{
		config: config, book: book{ManifestPath(config.ModelPath), config.Panel},
		judge: model.Uncalibrated(config.Panel), changed: make(chan struct{}, 1), fitter: fitter{ctx: ctx},
	}
	rows, err := c.book.rows()
	if err != nil {
		return nil, err
	}
	var taken []impact.Label
	for _, row := range rows {
		taken = append(taken, row.Label)
	}
	c.guide = guide.New(config.Places, taken)
	if err := c.checkOwnsModel(); err != nil {
		return nil, err
	}
	if err := c.book.makeFolder(); err != nil {
		return nil, err
	}
	for _, drop := range config.Drops {
		c.guide.AddDrop(drop)
	}
	c.engine = engine.New(engine.Config{Model: c.judge, OnImpact: c.hear, OnLink: c.link, OnChange: c.signal})
	c.do(func() {
		if len(rows) == 0 {
			c.note(guide.Remark, "starting; references go to %s", c.book.path)
			return
		}
		c.note(guide.Remark, "resuming from the %d references in %s", len(rows), c.book.path)
		c.refit()
	})
	return c, nil
}

// checkOwnsModel refuses to replace a model with one made from fewer places than it had.
func (c *Calibration) checkOwnsModel() error {
	if _, err := os.Lstat(c.config.ModelPath); os.IsNotExist(err) {
		return nil
	}
	// An undo can leave the model a few places ahead of its references.
	if old, err := model.Load(c.config.ModelPath); err == nil && 2*len(c.guide.Places()) > len(old.Places()) {
		return nil
	}
	return fmt.Errorf("%s exists, and was not made from %s; name another model, or remove it to start afresh", c.config.ModelPath, c.book.path)
}

// Run takes taps until the source or ctx ends.
func (c *Calibration) Run(ctx context.Context, source sources.Source) error {
	defer c.engine.Close()
	return source.Run(ctx, c.engine)
}

// Snapshot returns the state of the source and the sensors.
func (c *Calibration) Snapshot() *engine.Snapshot { return c.engine.Snapshot() }

// Changed signals that there is something new to draw.
func (c *Calibration) Changed() <-chan struct{} { return c.changed }

// Progress returns the latest state.
func (c *Calibration) Progress() *guide.Progress {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.published == nil {
		c.published = &guide.Progress{
			Steps: c.guide.Steps(), Next: c.next(), Places: c.guide.Places(), Notes: slices.Clip(c.notes),
			Errors: slices.Clone(c.accuracies), Fitting: c.stop != nil, CanKeep: c.rejected != nil,
		}
		if c.saved {
			c.published.Saved = c.config.ModelPath
		}
	}
	return c.published
}

// Skip passes over the next step.
func (c *Calibration) Skip() {
	c.do(func() {
		if step := c.next(); step != nil {
			c.guide.Skip(*step)
			c.rejected = nil
			c.note(guide.Remark, "skipped the %v", step)
		}
	})
}

// Undo takes back the last tap or skip.
func (c *Calibration) Undo() {
	c.do(func() {
		step, ok := c.guide.Last()
		if !ok {
			c.note(guide.Remark, "there is nothing to undo")
			return
		}
		if step.Done {
			if err := c.book.remove(step.At); err != nil {
				c.note(guide.Failed, "%v", err)
				return
			}
			defer c.refit()
		}
		c.guide.Undo()
		c.rejected, c.previous = nil, nil
		c.note(guide.Remark, "undid the %v", step)
	})
}

// Keep takes the last hit although it was rejected.
func (c *Calibration) Keep() {
	c.do(func() {
		if step := c.next(); step != nil && c.rejected != nil {
			c.take(*step, c.rejected)
		}
	})
}

// AddDrop asks for a known drop at nine places.
func (c *Calibration) AddDrop(drop guide.Drop) {
	c.do(func() {
		if !c.guide.AddDrop(drop) {
			c.note(guide.Remark, "%v is in the plan already", drop)
			return
		}
		c.rejected = nil
		c.note(guide.Remark, "added %d drops of %v, which is %.3g J", guide.UsablePlaces, drop, drop.EnergyJ())
	})
}

// link notes a fault of the stream in full, which the banner has no room for.
func (c *Calibration) link(link wave.Link) {
	if c.config.OnLink != nil {
		c.config.OnLink(link)
	}
	c.do(func() {
		if link.Fault != "" && link.Fault != c.fault && c.config.OnLink == nil {
			c.note(guide.Failed, "%s", link.Fault)
		}
		c.fault = link.Fault
	})
}

func (c *Calibration) hear(hit *impact.Impact, capture *wave.Capture) {
	c.do(func() {
		step := c.next()
		if step == nil {
			return
		}
		// Positions are compared only as one model gives them.
		previous := c.previous
		if c.previous = hit; guide.IsBounce(c.config.Panel, previous, hit) {
			return
		}
		if c.judge.ID != "" {
			hit = c.judge.Analyze(capture)
		}
		objection := cmp.Or(c.fault, guide.Objection(c.judge, *step, hit, capture))
		if objection == "" {
			c.take(*step, capture)
			return
		}
		note := guide.Note{Outcome: guide.Rejected, Text: objection}
		if hit.Position != nil {
			note.Heard = &hit.Position.Point
		}
		c.rejected = capture
		c.tell(note)
	})
}

func (c *Calibration) take(step guide.Step, capture *wave.Capture) {
	c.rejected = nil
	if _, err := c.book.add(capture, step.Label()); err != nil {
		c.note(guide.Failed, "%v", err)
		return
	}
	c.guide.Take(step)
	c.note(guide.Accepted, "%v", step)
	c.refit()
}

func (c *Calibration) next() *guide.Step {
	if step, ok := c.guide.Next(); ok {
		return &step
	}
	return nil
}

// do makes a change, and has it drawn.
func (c *Calibration) do(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	c.published = nil
	c.signal()
}

func (c *Calibration) signal() {
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

func (c *Calibration) note(outcome guide.Outcome, format string, args ...any) {
	c.tell(guide.Note{Outcome: outcome, Text: fmt.Sprintf(format, args...)})
}

func (c *Calibration) tell(note guide.Note) {
	const kept = 100
	c.notes = append(c.notes[max(0, len(c.notes)-kept+1):], note)
	if c.config.OnNote != nil {
		c.config.OnNote(note, c.next())
	}
}
