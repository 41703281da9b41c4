package cnn

import (
	"testing"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/sources/plate"
)

func TestLocatesHarderHitsAtAnotherRateBetweenTheReferences(t *testing.T) {
	p := panel.Layout(300, 200, 4)
	references := plate.New(plate.Config{Panel: p, RateHz: 48e3}).References(plate.Campaign(plate.Grid(p, 6, 4), 1))
	network, err := Train(t.Context(), append(references, impact.Reference{Name: "no capture"}))
	if err != nil {
		t.Fatal(err)
	}
	rig, places, meanMM := plate.New(plate.Config{Panel: p, RateHz: 100e3}), plate.Anywhere(p, 12, 1), 0.0
	for _, at := range places {
		meanMM += network.Locate(rig.Capture(plate.Hit{At: at, HeightMM: 300})).DistanceMM(at) / float64(len(places))
	}
	if !(meanMM < 12) { // guessing the middle would be 48 mm off
		t.Errorf("the mean error is %.1f mm", meanMM)
	}
}

func TestTrainNeedsRecordings(t *testing.T) {
	if _, err := Train(t.Context(), []impact.Reference{{ArrivalUS: []float64{0, 1, 2}}}); err == nil {
		t.Error("it trained on arrival times")
	}
}
