// Package classify says how hard a hit was from its spectrum, with the
// classification paper's Transformer or its baseline CNN, and says when the
// spectrum is unlike any that the network was trained on.
package classify

import (
	"slices"
	"sync"

	"github.com/viterin/vek/vek32"

	"panelwatch/engine/impact"
	"panelwatch/engine/nn"
	"panelwatch/engine/wave"
)

// Classifier is a trained network. It is safe for concurrent use.
type Classifier struct {
	Kind       string
	Classes    []impact.Class // those among the references, mildest first
	LengthS    float64        // how much of the window the references filled
	Typical    []float32      // the references' mean spectrum
	Weights    []float32
	Experience Experience

	runners sync.Pool
}

type runner struct {
	net   *nn.Net
	input []float32
}

// leastHeard is the share of LengthS below which a capture reads as a softer hit.
const leastHeard = 0.6

// Classify returns the network's answer, or nil if no sensor is usable.
// A nil usable means that all are.
func (c *Classifier) Classify(capture *wave.Capture, usable []bool) *impact.Classifier {
	if usable != nil && !slices.Contains(usable, true) {
		return nil
	}
	s := newSpectrum(capture, c.LengthS)
	s.fill(c.Typical, usable)
	probabilities := c.predict(s)
	answer := &impact.Classifier{
		Name:          c.Kind,
		Class:         c.Classes[vek32.ArgMax(probabilities)],
		Probabilities: map[impact.Class]float64{},
		Unfamiliar:    heardS(capture) < leastHeard*c.LengthS || !c.Experience.knows(s.outline()),
	}
	for i, class := range c.Classes {
		answer.Probabilities[class] = float64(probabilities[i])
	}
	return answer
}

// predict returns the probability of each of Classes.
func (c *Classifier) predict(s spectrum) []float32 {
	r, ok := c.runners.Get().(*runner)
	if !ok {
		design := networks[c.Kind].design(s.sensors())
		r = &runner{design.New(c.Weights), make([]float32, design.In.Len())}
	}
	defer c.runners.Put(r)
	copy(r.input, s)
	c.encode(r.input)
	probabilities := slices.Clone(r.net.Forward(r.input)[:len(c.Classes)])
	nn.Softmax(probabilities)
	return probabilities
}

var Tune = map[string]float64{"knee": 1, "scale": 1, "carrier": 1, "rate": 3e-3, "epochs": 30, "decay": 0.01, "jitter": 0.0, "dead": 0.1, "far": 0.1, "min": 400, "smooth": 0.02, "blend": 0}

// encode turns the spectrum at the start of input into the network's input.
func (c *Classifier) encode(input []float32) {
	s := spectrum(input[:len(c.Typical)])
	clear(input[len(s):])
	knee := float32(Tune["knee"])
	vek32.Div_Inplace(s, c.Typical)
	vek32.AddNumber_Inplace(s, knee)
	vek32.DivNumber_Inplace(s, 1+knee)
	vek32.Log_Inplace(s)
	vek32.MulNumber_Inplace(s, float32(Tune["scale"]))
	carrier := networks[c.Kind].carrier * float32(Tune["carrier"])
	if carrier == 0 {
		return
	}
	for i := range spectrum(input).sensors() {
		feature := spectrum(input).sensor(i)
		vek32.MulNumber_Inplace(feature, float32(1-2*(i&1)))
		vek32.AddNumber_Inplace(feature, carrier*float32(1-(i&2)))
	}
}
