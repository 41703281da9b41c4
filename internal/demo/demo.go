// Package demo is a simulated panel that needs no files. It is calibrated from
// simulated drops as any panel would be, and then struck without end.
package demo

import (
	"context"
	"errors"

	"panelwatch/engine/detect"
	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
	"panelwatch/engine/parallel"
	"panelwatch/engine/wave"
	"panelwatch/sources"
	"panelwatch/sources/plate"
)

// Demo is the simulated panel.
type Demo struct {
	Panel *panel.Panel
}

// New returns at once. The work is in Calibrate.
func New() *Demo {
	p := plate.Layout(300, 200, 6)
	p.Name, p.Part = "demo", "simulated 4 mm laminate"
	return &Demo{Panel: p}
}

// Calibrate trains a model, and returns it with an endless source, which runs
// flat out unless a replay paces it. progress, which may be nil, is told how much of each stage is done.
func (d *Demo) Calibrate(ctx context.Context, progress func(stage string, fraction float64)) (*model.Model, sources.Source, error) {
	report := func(stage string, done, total int) {
		if progress != nil {
			progress(stage, float64(done)/float64(max(total, 1)))
		}
	}
	report("dropping references", 0, 1)
	rig := plate.New(plate.Config{Panel: d.Panel, RateHz: 100e3, PeakVolts: 2, ScatterMM: 0.5, OffsetVolts: 0.02, HumVolts: 0.002, Seed: 1})
	drops := plate.Campaign(plate.Grid(d.Panel, 7, 5), 1, plate.Graded()...)
	recordings := parallel.Map(ctx, drops, rig.Record)
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	trigger := detect.Learn(d.Panel, recordings)
	var references []impact.Reference
	for i, capture := range parallel.Map(ctx, recordings, func(r wave.Recording) *wave.Capture {
		return detect.Strongest(detect.Captures(d.Panel, trigger, r))
	}) {
		if capture == nil {
			return nil, nil, errors.Join(ctx.Err(), errors.New("a simulated drop did not trigger"))
		}
		references = append(references, impact.Reference{Label: drops[i].Label(), Capture: capture})
	}
	m, _, err := model.Train(ctx, d.Panel, trigger, references, model.Options{Progress: report})
	if err != nil {
		return nil, nil, err
	}
	return m, plate.Stream{Plate: rig, Events: events(d.Panel)}, nil
}
