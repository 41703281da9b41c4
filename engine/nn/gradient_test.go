package nn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomValues(random *rand.Rand, n int, size float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(size * random.NormFloat64())
	}
	return values
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	tokens, image := Shape{4, 1, 11}, Shape{2, 7, 9}
	for name, c := range map[string]struct {
		in     Shape
		size   float64
		layers []Layer
	}{
		"dense":                   {image, 1, []Layer{Dense(5)}},
		"pointwise":               {tokens, 1, []Layer{Pointwise(3)}},
		"leaky ReLU":              {tokens, 1, []Layer{LeakyReLU()}},
		"dropout":                 {tokens, 1, []Layer{Dropout(0.3)}},
		"layer norm":              {tokens, 1, []Layer{LayerNorm()}},
		"attention":               {tokens, 1, []Layer{SelfAttention(2)}},
		"attention of depth one":  {tokens, 1, []Layer{SelfAttention(4)}},
		"attention, large scores": {tokens, 6, []Layer{SelfAttention(2)}},
		"attention, many tokens":  {Shape{4, 1, 40}, 1, []Layer{SelfAttention(1)}},
		"convolution":             {image, 1, []Layer{Pointwise(2), Conv(3, 3, 2)}},
		"pooling":                 {image, 1, []Layer{MaxPool(2, 2)}},
		"pooling along a row":     {tokens, 1, []Layer{MaxPool(1, 4)}},
		"residual":                {tokens, 1, []Layer{Residual(Pointwise(6), Pointwise(4))}},
		"encoder": {tokens, 1, []Layer{
			Residual(SelfAttention(2)), LayerNorm(), Residual(Pointwise(4), Dropout(0.2)), LayerNorm(), Dense(3),
		}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProbe(Design{c.in, c.layers}, c.size)
			p.compare(t, "weight", p.weights, p.net.gradients)
			p.compare(t, "input", p.input, p.inputGradient)
		})
	}
}

func TestFirstConvolutionLearnsWithoutAnInputGradient(t *testing.T) {
	p := newProbe(Design{Shape{1, 6, 9}, []Layer{Conv(2, 3, 3), Conv(2, 2, 2)}}, 1)
	p.compare(t, "weight", p.weights, p.net.gradients)
}

// probe is a network under a loss that is a random mix of its outputs.
type probe struct {
	net                                *Net
	weights, input, mix, inputGradient []float32
}

func newProbe(design Design, inputSize float64) *probe {
	random := rand.New(rand.NewPCG(1, 2))
	p := &probe{weights: randomValues(random, design.Parameters(), 0.5), input: randomValues(random, design.In.Len(), inputSize)}
	p.net = design.New(p.weights)
	p.mix, p.inputGradient = randomValues(random, p.net.out.Len(), 1), make([]float32, len(p.input))
	// Twice, so that whatever one example leaves in the buffers would show.
	for range 2 {
		clear(p.net.gradients)
		p.loss()
		p.net.out.pad(p.net.dy, p.mix)
		design.In.pack(p.inputGradient, p.net.body.backward(p.net.dy))
	}
	return p
}

func (p *probe) loss() (sum float64) {
	p.net.dropout = rand.New(rand.NewPCG(3, 4))
	for i, y := range p.net.Forward(p.input) {
		sum += float64(y) * float64(p.mix[i])
	}
	return sum
}

func (p *probe) compare(t *testing.T, kind string, values, gradients []float32) {
	t.Helper()
	if len(values) == 0 {
		return
	}
	const nudge = 2e-3
	largest := float64(max(slices.Max(gradients), -slices.Min(gradients)))
	for i, v := range values {
		values[i] = v + nudge
		above := p.loss()
		values[i] = v - nudge
		below := p.loss()
		values[i] = v
		if want := (above - below) / (2 * nudge); !(math.Abs(float64(gradients[i])-want) <= 5e-3*largest) {
			t.Errorf("%s %d has gradient %g, want %g", kind, i, gradients[i], want)
		}
	}
}
