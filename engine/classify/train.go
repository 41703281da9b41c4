package classify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/viterin/vek/vek32"

	"panelwatch/engine/impact"
	"panelwatch/engine/nn"
)

// Train teaches a network of the given kind (empty for the default) from the
// references that have a capture and a class. With fewer than two classes
// among them there is nothing to tell apart, and it returns nil.
// The same references give the same network. progress may be nil.
func Train(ctx context.Context, kind string, references []impact.Reference, progress func(done, total int)) (*Classifier, error) {
	c := &Classifier{Kind: cmp.Or(kind, Kinds[0])}
	network, ok := networks[c.Kind]
	if !ok {
		return nil, fmt.Errorf("there is no classifier %q; use %s", kind, strings.Join(Kinds, " or "))
	}
	references = slices.DeleteFunc(slices.Clone(references), func(r impact.Reference) bool {
		return r.Capture == nil || !slices.Contains(impact.Graded, r.Class)
	})
	for _, class := range impact.Graded {
		if slices.ContainsFunc(references, func(r impact.Reference) bool { return r.Class == class }) {
			c.Classes = append(c.Classes, class)
		}
	}
	if len(c.Classes) < 2 {
		return nil, nil
	}

	c.LengthS = medianLengthS(references)
	course := course{Classifier: c}
	for _, r := range references {
		course.spectra = append(course.spectra, newSpectrum(r.Capture, c.LengthS))
		course.labels = append(course.labels, slices.Index(c.Classes, r.Class))
	}
	c.Typical = mean(course.spectra)
	c.Experience = newExperience(course.spectra, references)

	var err error
	c.Weights, err = nn.Train(ctx, network.design(course.spectra[0].sensors()), nn.Lesson{
		Examples: len(references),
		Steps:    max(int(Tune["epochs"])*len(references)/nn.BatchSize, int(Tune["min"])),
		Rate:     Tune["rate"],
		Decay:    Tune["decay"],
		Seed:     uint64(Tune["seed"]),
		Input:    course.input,
		Gradient: course.gradient,
		Progress: progress,
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

func medianLengthS(references []impact.Reference) float64 {
	lengths := make([]float64, len(references))
	for i, r := range references {
		lengths[i] = heardS(r.Capture)
	}
	slices.Sort(lengths)
	return lengths[len(lengths)/2]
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

// course is the labelled spectra that a network learns from.
type course struct {
	*Classifier
	spectra []spectrum
	labels  []int // indices into Classes
}

func (c course) input(dst []float32, example int, random *rand.Rand) {
	s := spectrum(dst[:len(c.Typical)])
	gain := math.Exp(Tune["jitter"] * random.NormFloat64())
	if random.Float64() < Tune["far"] {
		switch c.labels[example] {
		case 0:
			gain /= math.Pow(10, random.Float64())
		case len(c.Classes) - 1:
			gain *= math.Pow(10, random.Float64())
		}
	}
	vek32.MulNumber_Into(s, c.spectra[example], float32(gain))
	if random.Float64() < Tune["blend"] {
		other := random.IntN(len(c.labels))
		for c.labels[other] != c.labels[example] {
			other = random.IntN(len(c.labels))
		}
		share := random.Float32() / 2
		for i, v := range c.spectra[other] {
			s[i] += share * (v*float32(gain) - s[i])
		}
	}
	if random.Float64() < Tune["dead"] {
		usable := slices.Repeat([]bool{true}, s.sensors())
		usable[random.IntN(len(usable))] = false
		s.fill(c.Typical, usable)
	}
	c.encode(dst)
}

// gradient is that of cross-entropy, against a target that leaves a little doubt.
func (c course) gradient(output []float32, example int) {
	clear(output[len(c.Classes):])
	output = output[:len(c.Classes)]
	nn.Softmax(output)
	doubt := float32(Tune["smooth"])
	vek32.SubNumber_Inplace(output, doubt/float32(len(output)))
	output[c.labels[example]] -= 1 - doubt
}
