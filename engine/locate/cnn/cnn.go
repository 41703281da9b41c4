// Package cnn is the localisation paper's baseline: a convolutional network
// from raw waveforms to a position. It serves only for comparison. The paper
// gives its window and its loss; the layers are our own.
package cnn

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/stat"

	"panelwatch/engine/dsp"
	"panelwatch/engine/impact"
	"panelwatch/engine/nn"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

const (
	longestS = 0.01
	points   = 512 // in the window, whatever the sample rate
	lead     = 32  // of them, before the trigger
	play     = 4   // how many points a trigger may be early or late, which training allows for
)

// Network is a trained baseline. It is safe for concurrent use.
type Network struct {
	windowS      float64
	mean, spread [2]float64 // of the references' positions
	design       nn.Design
	weights      []float32
}

// Train learns from the references that have a capture, the same way each time.
func Train(ctx context.Context, references []impact.Reference) (*Network, error) {
	references = slices.DeleteFunc(slices.Clone(references), func(r impact.Reference) bool { return r.Capture == nil })
	if len(references) == 0 {
		return nil, errors.New("no reference has a recording")
	}
	var lengthsS []float64
	var axes [2][]float64
	for _, r := range references {
		lengthsS = append(lengthsS, float64(r.Capture.Len()-r.Capture.Trigger)/r.Capture.RateHz)
		axes = [2][]float64{append(axes[0], r.At.XMM), append(axes[1], r.At.YMM)}
	}
	n := &Network{windowS: min(dsp.Median(lengthsS), longestS), design: design(len(references[0].Capture.Volts))}
	for a, values := range axes {
		n.mean[a], n.spread[a] = stat.PopMeanStdDev(values, nil)
		n.spread[a] = max(n.spread[a], 1)
	}
	windows := make([][][]float32, len(references))
	for i, r := range references {
		windows[i] = n.window(r.Capture)
	}
	var err error
	n.weights, err = nn.Train(ctx, n.design, nn.Lesson{
		Examples: len(references), Steps: max(30*len(references)/nn.BatchSize, 1000), Rate: 3e-3, Decay: 0.01,
		Input: func(dst []float32, example int, random *rand.Rand) {
			cut(dst, windows[example], random.IntN(2*play+1))
		},
		Gradient: func(output []float32, example int) { // of the squared error
			for a := range axes {
				output[a] -= float32((axes[a][example] - n.mean[a]) / n.spread[a])
			}
		},
	})
	return n, err
}

func design(sensors int) nn.Design {
	return nn.Design{
		In: nn.Shape{Channels: sensors, Rows: 1, Cols: points},
		Layers: []nn.Layer{
			nn.Conv(16, 1, 7), nn.MaxPool(1, 4), nn.LeakyReLU(),
			nn.Conv(32, 1, 5), nn.MaxPool(1, 4), nn.LeakyReLU(),
			nn.Conv(32, 1, 3), nn.MaxPool(1, 2), nn.LeakyReLU(),
			nn.Dense(64), nn.LeakyReLU(),
			nn.Dense(2),
		},
	}
}

// Locate places a hit. The network gives no ellipse.
func (n *Network) Locate(c *wave.Capture) panel.Point {
	input := make([]float32, n.design.In.Len())
	cut(input, n.window(c), play)
	output := n.design.New(n.weights).Forward(input)
	return panel.Point{XMM: n.mean[0] + n.spread[0]*float64(output[0]), YMM: n.mean[1] + n.spread[1]*float64(output[1])}
}

// window returns each sensor's points with play at both ends, scaled together
// to unit RMS so that the strength of the hit plays no part.
func (n *Network) window(c *wave.Capture) (rows [][]float32) {
	step := n.windowS * c.RateHz / points
	var squares float64
	for _, resampled := range dsp.Resample(c.Volts, points+2*play, float64(c.Trigger)-(lead+play)*step, step) {
		row := vek32.FromFloat64(resampled)
		rows, squares = append(rows, row), squares+float64(vek32.Dot(row, row))
	}
	for _, row := range rows {
		vek32.DivNumber_Inplace(row, float32(math.Sqrt(squares/float64(len(rows)*len(row)))+1e-20))
	}
	return rows
}

func cut(dst []float32, rows [][]float32, from int) {
	for s, row := range rows {
		copy(dst[s*points:], row[from:from+points])
	}
}
