package evaluate

import (
	"context"
	"errors"
	"fmt"

	"panelwatch/engine/locate/bima"
	"panelwatch/engine/locate/cnn"
	"panelwatch/engine/panel"
)

// LocationCNN is the key of the localisation paper's baseline.
const LocationCNN = "cnn"

func planScaling(e Experiment) (trials []trial, err error) {
	for _, variant := range []struct {
		name    string
		options bima.Options
	}{
		{"SSI + FSO", bima.Options{Inputs: bima.BySample}},
		{"SSI + O", bima.Options{Inputs: bima.BySample, RawOutputs: true}},
		{"FSI + FSO", bima.Options{Inputs: bima.ByFeature}},
		{"FSI + O", bima.Options{Inputs: bima.ByFeature, RawOutputs: true}},
	} {
		trials = append(trials, trial{variant.name, e, e.paperVariant(variant.options)})
	}
	return trials, nil
}

// paperVariant refits the paper's method in an otherwise usual model, so that arrivals are picked as ever.
func (e Experiment) paperVariant(options bima.Options) trainer {
	return func(ctx context.Context, s Split) (judge, error) {
		m, err := e.train(ctx, s)
		if err != nil {
			return nil, err
		}
		var arrivalUS [][]float64
		var at []panel.Point
		for _, r := range s.heard() {
			arrivalUS, at = append(arrivalUS, m.Locator.Arrivals(r)), append(at, r.At)
		}
		m.Locator.Paper, err = bima.Fit(arrivalUS, at, options)
		answer := judgeOf(m)
		return func(o *outcome) {
			answer(o)
			delete(o.positions, Product)
		}, err
	}
}

func planSensors(e Experiment) (trials []trial, err error) {
	all := len(e.Panel.Sensors)
	if all == panel.MinSensors {
		return nil, errors.New("the panel has no sensor to spare")
	}
	for _, count := range []int{all, 24, 16, 12, 8, 6, 5, 4, 3} {
		if len(trials) == 0 || count < all {
			fewer := e.withSensors(spreadOut(e.Panel.Sensors, count))
			trials = append(trials, trial{fmt.Sprintf("%d sensors", count), fewer, fewer.product})
		}
	}
	return trials, nil
}

// planReferences takes the paper's subsets from a 7×5 grid, and the like from any other.
func planReferences(e Experiment) ([]trial, error) {
	places := placesOf(e.references())
	trials := []trial{{fmt.Sprintf("all %d places", len(places)), e, e.product}}
	add := func(format string, subset []panel.Point) {
		if len(subset) < len(places) {
			trials = append(trials, trial{fmt.Sprintf(format, len(subset)), e.withPlaces(subset), e.product})
		}
	}
	nine := lattice(places, 3)
	if fifteen := lattice(places, 5); len(fifteen) > len(nine) {
		add("%d spanning", fifteen)
	}
	add("%d spanning", nine)
	add("%d innermost", innermost(places, 9))
	add("%d (uncalibrated)", nil)
	return trials, nil
}

// planCNN has the paper's three cases: everything, four sensors, and nine places.
func planCNN(e Experiment) (trials []trial, err error) {
	if !hasWaveforms(e) {
		return nil, errNoWaveforms
	}
	add := func(e Experiment, places int) {
		trials = append(trials, trial{fmt.Sprintf("%d sensors, %d places", len(e.Panel.Sensors), places), e, e.withCNN})
	}
	places := placesOf(e.references())
	add(e, len(places))
	if len(e.Panel.Sensors) > 4 {
		add(e.withSensors(spreadOut(e.Panel.Sensors, 4)), len(places))
	}
	if nine := lattice(places, 3); len(nine) < len(places) {
		add(e.withPlaces(nine), len(nine))
	}
	return trials, nil
}

func (e Experiment) withCNN(ctx context.Context, s Split) (judge, error) {
	product, err := e.product(ctx, s)
	if err != nil {
		return nil, err
	}
	network, err := cnn.Train(ctx, s.References)
	return func(o *outcome) {
		product(o)
		o.positions[LocationCNN] = panel.Estimate{Point: network.Locate(o.Capture)}
	}, err
}
