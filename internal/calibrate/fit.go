package calibrate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"panelwatch/engine/guide"
	"panelwatch/engine/model"
	"panelwatch/internal/campaign"
)

// ErrUnfinished means that a calibration stopped early. It can be resumed.
var ErrUnfinished = errors.New("the model is not written yet")

// fewestFitted is how many places it takes to leave one out and still locate it.
const fewestFitted = 5

// fitter is the state of the training that follows each tap.
type fitter struct {
	ctx        context.Context
	running    sync.WaitGroup
	stop       context.CancelFunc // nil unless a fit is under way
	accuracies []guide.Accuracy
	model      *model.Model // of every reference; nil if there is none yet
	failure    error
	saved      bool
}

// refit trains on the manifest exactly as train would, in place of any fit under way.
func (c *Calibration) refit() {
	if c.stop != nil {
		c.stop()
	}
	places := len(c.guide.Places())
	c.stop, c.model, c.failure, c.saved = nil, nil, nil, false
	c.accuracies = slices.DeleteFunc(c.accuracies, func(a guide.Accuracy) bool { return a.Places > places })
	if len(c.judge.Places()) > places { // it has learnt from a tap that was undone
		c.judge = model.Uncalibrated(c.config.Panel)
	}
	if places < fewestFitted {
		return
	}
	ctx, stop := context.WithCancel(c.ctx)
	c.stop = stop
	c.running.Go(func() {
		defer stop()
		m, unused, err := c.train(ctx)
		c.do(func() {
			if ctx.Err() == nil {
				c.adopt(m, unused, err)
			}
		})
	})
}

func (c *Calibration) train(ctx context.Context) (*model.Model, []campaign.Skipped, error) {
	hits, err := campaign.Load(ctx, c.book.path, c.config.Panel, nil)
	if err != nil {
		return nil, nil, err
	}
	m, _, err := model.Train(ctx, c.config.Panel, hits.Trigger, hits.References, model.Options{})
	return m, hits.Skipped, err
}

func (c *Calibration) adopt(m *model.Model, unused []campaign.Skipped, err error) {
	c.stop = nil
	for _, row := range unused {
		text := fmt.Sprintf("%s is not used: %v", row.Name, row.Reason)
		if !slices.ContainsFunc(c.notes, func(n guide.Note) bool { return n.Text == text }) {
			c.note(guide.Failed, "%s", text)
		}
	}
	if err == nil {
		c.model = m
		places := len(m.Places())
		c.accuracies = slices.DeleteFunc(c.accuracies, func(a guide.Accuracy) bool { return a.Places >= places })
		if m.ExpectedErrorMM > 0 {
			c.accuracies = append(c.accuracies, guide.Accuracy{Places: places, ErrorMM: m.ExpectedErrorMM})
		}
		if places >= guide.UsablePlaces {
			err = m.Save(c.config.ModelPath)
			c.judge, c.saved = m, err == nil
		}
	}
	if c.failure = err; err != nil {
		c.note(guide.Failed, "%v", err)
	}
}

// Finish waits for the fit under way, and returns the model that was written, or why none was.
func (c *Calibration) Finish() (*model.Model, error) {
	c.running.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	places := len(c.guide.Places())
	switch {
	case c.saved:
		return c.model, nil
	case c.failure != nil:
		return nil, fmt.Errorf("%w; the references are kept in %s", c.failure, c.book.path)
	case places < guide.UsablePlaces || c.model != nil:
		return nil, fmt.Errorf("%w: %d of the %d places that it needs are done; run the same command to go on", ErrUnfinished, places, guide.UsablePlaces)
	}
	return nil, fmt.Errorf("%w: interrupted while training; run the same command to go on", ErrUnfinished)
}
