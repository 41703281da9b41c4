// Package evaluate scores a model on hits whose truth is known, and repeats the
// papers' studies on them. Hits are analysed by the code that watches a panel,
// and one that is missed counts against every score.
package evaluate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"panelwatch/engine/detect"
	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
	"panelwatch/engine/parallel"
)

// The keys of the product's answer, the localisation paper's, and the network's.
const (
	Product    = "default"
	Paper      = "bima"
	Classifier = "classifier"
)

// Experiment is one or more rounds of training and testing, whose outcomes are pooled.
type Experiment struct {
	Panel      *panel.Panel
	Trigger    detect.Settings
	Splits     []Split
	Classifier string                              // one of classify.Kinds; empty for the default
	Progress   func(stage string, done, total int) // may be nil
}

// Split is the references to train on and the hits to test on. A hit with
// neither a capture nor arrival times is one that the trigger missed.
type Split struct{ References, Hits []impact.Reference }

func missed(hit impact.Reference) bool { return hit.Capture == nil && hit.ArrivalUS == nil }

// heard returns the references that can be trained on.
func (s Split) heard() []impact.Reference {
	return slices.DeleteFunc(slices.Clone(s.References), missed)
}

// outcome is what each method made of one hit. A method with no answer has no entry.
type outcome struct {
	impact.Reference
	positions   map[string]panel.Estimate
	classes     map[string]impact.Class
	energy      *impact.Energy
	usable      []bool // the sensors that the product trusted
	atReference bool
}

// Score tests a model that is already trained, on every split's hits.
func (e Experiment) Score(ctx context.Context, m *model.Model) (*Result, error) {
	return e.run(ctx, "testing", func(context.Context, Split) (judge, error) { return judgeOf(m), nil })
}

// Run trains a model on each split's references and tests it on the split's hits.
func (e Experiment) Run(ctx context.Context) (*Result, error) {
	return e.run(ctx, "training and testing", e.product)
}

// judge answers for one hit that was heard. It must be safe for concurrent use.
type judge func(*outcome)

// trainer makes a judge from a split's references.
type trainer func(context.Context, Split) (judge, error)

func (e Experiment) train(ctx context.Context, s Split) (*model.Model, error) {
	if len(s.References) == 0 {
		return model.Uncalibrated(e.Panel), nil
	}
	m, _, err := model.Train(ctx, e.Panel, e.Trigger, s.heard(), model.Options{Classifier: e.Classifier})
	return m, err
}

func (e Experiment) product(ctx context.Context, s Split) (judge, error) {
	m, err := e.train(ctx, s)
	return judgeOf(m), err
}

func judgeOf(m *model.Model) judge {
	return func(o *outcome) {
		var hit *impact.Impact
		if o.Capture != nil {
			hit = m.Analyze(o.Capture)
		} else {
			hit = m.AnalyzeArrivals(o.ArrivalUS)
		}
		o.atReference = slices.Contains(m.Places(), o.At)
		if hit.Position != nil {
			o.positions[Product] = *hit.Position
		}
		if hit.BIMA != nil {
			o.positions[Paper] = hit.BIMA.Estimate
			maps.Copy(o.positions, hit.BIMA.Rivals)
		}
		o.classes[Product], o.energy, o.usable = hit.Class, hit.Energy, hit.Usable()
		if hit.Classifier != nil {
			o.classes[Classifier] = hit.Classifier.Class
		}
	}
}

func (e Experiment) run(ctx context.Context, stage string, train trainer) (*Result, error) {
	// Training and testing each count for half of a split.
	var done atomic.Int64
	total := 0
	for _, s := range e.Splits {
		total += 2 * len(s.Hits)
	}
	advance := func(by int) {
		if e.Progress != nil {
			e.Progress(stage, int(done.Add(int64(by))), total)
		}
	}
	var outcomes []outcome
	for _, s := range e.Splits {
		advance(0)
		answer, err := train(ctx, s)
		if err != nil {
			return nil, fmt.Errorf("cannot train on %d of the references: %w", len(s.References), err)
		}
		advance(len(s.Hits))
		outcomes = append(outcomes, parallel.Map(ctx, s.Hits, func(hit impact.Reference) outcome {
			defer advance(1)
			o := outcome{Reference: hit, positions: map[string]panel.Estimate{}, classes: map[string]impact.Class{}}
			if !missed(hit) {
				answer(&o)
			}
			return o
		})...)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return newResult(e.Panel, outcomes), nil
}
