package evaluate

import (
	"context"
	"fmt"

	"panelwatch/engine/classify"
	"panelwatch/engine/impact"
)

func (e Experiment) energyTrial(name string, s Split) trial {
	e.Splits = []Split{s}
	return trial{name, e, e.withEveryNetwork}
}

func planShare(e Experiment) (trials []trial, err error) {
	hits := classed(e.everything())
	for percent := 10; percent <= 80; percent += 10 {
		if s := byShare(hits, float64(percent)/100); len(s.Hits) > 0 {
			trials = append(trials, e.energyTrial(fmt.Sprintf("%d%%", percent), s))
		}
	}
	return trials, nil
}

// planTransfer has the rows of the classification paper's table A1. A manifest
// does not name the impactor, so steel to silicone is references to test hits.
func planTransfer(e Experiment) (trials []trial, err error) {
	const papersShare = 0.85
	add := func(name string, s Split) {
		if len(s.References) > 0 && len(s.Hits) > 0 {
			trials = append(trials, e.energyTrial(name, s))
		}
	}
	references := classed(e.references())
	add("references, 85% to 15%", byShare(references, papersShare))
	add("upright to angled", divide(references, func(i int) bool { return isUpright(references[i]) }))
	if len(e.Splits) == 1 {
		add("references to test hits", Split{references, classed(e.Splits[0].Hits)})
		add("all mixed, 85% to 15%", byShare(classed(e.everything()), papersShare))
	}
	return trials, nil
}

func isUpright(hit impact.Reference) bool { return hit.AngleDeg == 0 || hit.AngleDeg >= 80 }

// withEveryNetwork answers as the product does, and as each kind of network does under its own name.
func (e Experiment) withEveryNetwork(ctx context.Context, s Split) (judge, error) {
	m, err := e.train(ctx, s)
	if err != nil {
		return nil, err
	}
	if m.Classifier == nil {
		return nil, errNoClasses
	}
	var networks []*classify.Classifier
	for _, kind := range classify.Kinds {
		network := m.Classifier
		if kind != network.Kind {
			if network, err = classify.Train(ctx, kind, s.References, nil); err != nil {
				return nil, err
			}
		}
		networks = append(networks, network)
	}
	product := judgeOf(m)
	return func(o *outcome) {
		product(o)
		delete(o.classes, Classifier)
		for _, network := range networks {
			if answer := network.Classify(o.Capture, o.usable); answer != nil {
				o.classes[network.Kind] = answer.Class
			}
		}
	}, nil
}
