package model

import (
	"context"

	"panelwatch/engine/classify"
	"panelwatch/engine/detect"
	"panelwatch/engine/energy"
	"panelwatch/engine/health"
	"panelwatch/engine/impact"
	"panelwatch/engine/locate"
	"panelwatch/engine/panel"
)

// Options adjusts training. The zero value is the default.
type Options struct {
	Classifier string                              // one of classify.Kinds
	Progress   func(stage string, done, total int) // may be nil
}

func (o Options) stage(name string) func(done, total int) {
	return func(done, total int) {
		if o.Progress != nil {
			o.Progress(name, done, total)
		}
	}
}

// Report is what training found out.
type Report struct {
	Location *locate.Report
}

// Train makes a model from references. The same references give the same model.
func Train(ctx context.Context, p *panel.Panel, trigger detect.Settings, references []impact.Reference, options Options) (*Model, *Report, error) {
	m, report := &Model{Panel: p, Trigger: trigger}, &Report{}
	var err error
	if m.Locator, report.Location, err = locate.Train(ctx, p, references, options.stage("locating")); err != nil {
		return nil, nil, err
	}
	m.ExpectedErrorMM = report.Location.MeanErrorMM
	references = without(references, report.Location.Unused)
	m.Health = health.Fit(p, references)
	references = energy.Label(p, references)
	if m.Energy, err = energy.Fit(ctx, p, references); err != nil {
		return nil, nil, err
	}
	if m.Classifier, err = classify.Train(ctx, options.Classifier, references, options.stage("classifying")); err != nil {
		return nil, nil, err
	}
	file, err := m.Encode()
	if err != nil {
		return nil, nil, err
	}
	m.ID = identity(file)
	return m, report, nil
}

// without leaves out the references whose signal or label the locator found wanting.
func without(references []impact.Reference, unused []locate.Unused) (kept []impact.Reference) {
	dropped := map[int]bool{}
	for _, u := range unused {
		dropped[u.Index] = true
	}
	for i, r := range references {
		if !dropped[i] {
			kept = append(kept, r)
		}
	}
	return kept
}
