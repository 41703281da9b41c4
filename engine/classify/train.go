package classify

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/viterin/vek/vek32"

	"panelwatch/engine/dsp"
	"panelwatch/engine/impact"
	"panelwatch/engine/nn"
)

// Train teaches a network of the given kind (empty for the default) from the
// references that have a capture and a class. With fewer than two classes
// among them there is nothing to tell apart, and it returns nil.
// The same references give the same network. progress may be nil.
func Train(ctx context.Context, kind string, references []impact.Reference, progress func(done, total int)) (*Classifier, error) {
	kind = cmp.Or(kind, Kinds[0])
	if err := CheckKind(kind); err != nil {
		return nil, err
	}
	c := newCourse(kind, references)
	if c == nil {
		return nil, nil
	}
	lesson := c.lesson()
	lesson.Progress = progress
	var err error
	if c.Weights, err = nn.Train(ctx, c.design(), lesson); err != nil {
		return nil, err
	}
	return c.Classifier, nil
}

// course is the labelled spectra that a network learns from.
type course struct {
	*Classifier
	spectra []spectrum
	labels  []int // indices into Classes
}

// newCourse returns nil if the references hold fewer than two classes.
func newCourse(kind string, references []impact.Reference) *course {
	c := &course{Classifier: &Classifier{Kind: kind}}
	references = slices.DeleteFunc(slices.Clone(references), func(r impact.Reference) bool {
		return r.Capture == nil || !slices.Contains(impact.Graded, r.Class)
	})
	for _, class := range impact.Graded {
		if slices.ContainsFunc(references, func(r impact.Reference) bool { return r.Class == class }) {
			c.Classes = append(c.Classes, class)
		}
	}
	if len(c.Classes) < 2 {
		return nil
	}
	lengthsS := make([]float64, len(references))
	for i, r := range references {
		lengthsS[i] = heardS(r.Capture)
	}
	c.LengthS = dsp.Median(lengthsS)
	for _, r := range references {
		s := newSpectrum(r.Capture, c.LengthS)
		c.spectra, c.Seen = append(c.spectra, s), append(c.Seen, s.outline())
		c.labels = append(c.labels, slices.Index(c.Classes, r.Class))
	}
	c.Typical = mean(c.spectra)
	return c
}

// How both networks are taught. The paper's 150 epochs at a fixed rate score no better.
const (
	epochs     = 30
	leastSteps = 250

	farShare     = 0.1  // of the mildest and hardest examples, made up to ten times more so
	stretchShare = 0.7  // of all examples, stretched along the frequency axis
	mostStretch  = 0.25 // either way
	doubt        = 0.02 // the probability that a label is wrong
)

func (c *course) lesson() nn.Lesson {
	return nn.Lesson{
		Examples: len(c.spectra),
		Steps:    max(epochs*len(c.spectra)/nn.BatchSize, leastSteps),
		Rate:     3e-3,
		Decay:    0.01,
		Input:    c.input,
		Gradient: c.gradient,
	}
}

// input varies an example in two ways that keep its class. Scaling it outwards
// teaches that beyond the hardest class is harder still. Stretching it moves the
// plate's resonances, or the network would learn the references' places by heart.
func (c *course) input(dst []float32, example int, random *rand.Rand) {
	s := spectrum(dst[:len(c.Typical)])
	if random.Float64() < stretchShare {
		s.stretch(c.spectra[example], 1+mostStretch*(2*random.Float32()-1))
	} else {
		copy(s, c.spectra[example])
	}
	if random.Float64() < farShare {
		switch gain := float32(math.Pow(10, random.Float64())); c.labels[example] {
		case 0:
			vek32.DivNumber_Inplace(s, gain)
		case len(c.Classes) - 1:
			vek32.MulNumber_Inplace(s, gain)
		}
	}
	c.encode(dst)
}

// gradient is that of cross-entropy.
func (c *course) gradient(output []float32, example int) {
	clear(output[len(c.Classes):])
	output = output[:len(c.Classes)]
	nn.Softmax(output)
	vek32.SubNumber_Inplace(output, doubt/float32(len(output)))
	output[c.labels[example]] -= 1 - doubt
}

// mean returns the mean spectrum, raised to a floor so that it can divide another.
func mean(spectra []spectrum) spectrum {
	sum := make(spectrum, len(spectra[0]))
	for _, s := range spectra {
		vek32.Add_Inplace(sum, s)
	}
	vek32.DivNumber_Inplace(sum, float32(len(spectra)))
	vek32.MaximumNumber_Inplace(sum, max(0.02*vek32.Mean(sum), 1e-12))
	return sum
}
