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
	Kind    string
	Classes []impact.Class // those among the references, mildest first
	LengthS float64        // how much of the window the references filled
	Typical []float32      // the references' mean spectrum
	Weights []float32
	Seen    []Outline // of each reference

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
		Unfamiliar:    heardS(capture) < leastHeard*c.LengthS || !s.outline().isLike(c.Seen),
	}
	for i, class := range c.Classes {
		answer.Probabilities[class] = float64(probabilities[i])
	}
	return answer
}

func (c *Classifier) design() nn.Design {
	return networks[c.Kind].design(spectrum(c.Typical).sensors())
}

// predict returns the probability of each of Classes.
func (c *Classifier) predict(s spectrum) []float32 {
	r, ok := c.runners.Get().(*runner)
	if !ok {
		design := c.design()
		r = &runner{design.New(c.Weights), make([]float32, design.In.Len())}
	}
	defer c.runners.Put(r)
	copy(r.input, s)
	c.encode(r.input)
	probabilities := slices.Clone(r.net.Forward(r.input)[:len(c.Classes)])
	nn.Softmax(probabilities)
	return probabilities
}

// encode turns the spectrum at the start of input into the network's input:
// log((amplitude/typical + 1)/2), which is zero for a typical hit.
func (c *Classifier) encode(input []float32) {
	s := spectrum(input[:len(c.Typical)])
	clear(input[len(s):])
	vek32.Div_Inplace(s, c.Typical)
	vek32.AddNumber_Inplace(s, 1)
	vek32.MulNumber_Inplace(s, 0.5)
	vek32.Log_Inplace(s)
	if !networks[c.Kind].normalises {
		return
	}
	// Layer normalisation would remove a change common to all sensors, which is
	// just what a harder hit makes. Alternate signs turn that change into a
	// contrast, and a fixed pattern at right angles to it gives it a scale.
	for i := range spectrum(input).sensors() {
		feature := spectrum(input).sensor(i)
		vek32.MulNumber_Inplace(feature, float32(1-2*(i&1)))
		vek32.AddNumber_Inplace(feature, float32(1-(i&2)))
	}
}
