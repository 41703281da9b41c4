package classify

import (
	"testing"

	"panelwatch/engine/nn"
	"panelwatch/sources/plate"
)

// benchRig has the classification paper's eight sensors.
func benchRig() *plate.Plate {
	return plate.New(plate.Config{Panel: plate.Layout(290, 200, 8), RateHz: 40e3})
}

// BenchmarkEpoch times one pass over 833 spectra, on all cores.
func BenchmarkEpoch(b *testing.B) {
	const examples = 833
	rig := benchRig()
	references := rig.References(plate.Campaign(plate.Grid(rig.Panel, 3, 3), 1, plate.Graded()...))
	for _, kind := range Kinds {
		b.Run(kind, func(b *testing.B) {
			c := newCourse(kind, references)
			lesson := c.lesson()
			lesson.Steps = b.N * ((examples + nn.BatchSize - 1) / nn.BatchSize)
			b.ResetTimer()
			if _, err := nn.Train(b.Context(), c.design(), lesson); err != nil {
				b.Fatal(err)
			}
		})
	}
}

// BenchmarkPredict times the network alone, and then the whole way from a capture.
func BenchmarkPredict(b *testing.B) {
	rig := benchRig()
	references := rig.References(plate.Campaign(plate.Grid(rig.Panel, 3, 3), 1, plate.Graded()...))
	capture := references[0].Capture
	for _, kind := range Kinds {
		c, err := Train(b.Context(), kind, references, nil)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(kind+"/spectrum", func(b *testing.B) {
			s := newSpectrum(capture, c.LengthS)
			for b.Loop() {
				c.predict(s)
			}
		})
		b.Run(kind+"/capture", func(b *testing.B) {
			for b.Loop() {
				c.Classify(capture, nil)
			}
		})
	}
}

// BenchmarkTrainSmall times the whole of training on a first calibration: nine places, three classes.
func BenchmarkTrainSmall(b *testing.B) {
	rig := benchRig()
	references := rig.References(plate.Campaign(plate.Grid(rig.Panel, 3, 3), 1, plate.Graded()...))
	for b.Loop() {
		mustTrain(Transformer, references)
	}
}
