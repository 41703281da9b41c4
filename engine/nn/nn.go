// Package nn is a small float32 neural network library: the layers of the
// papers' Transformer and CNNs, and Adam.
//
// Values are held a channel after another, so that every layer works on long
// contiguous vectors with SIMD kernels. A Net handles one example at a time,
// which stays in the processor's cache, and allocates nothing once built.
package nn

import (
	"math"
	"math/rand/v2"
)

// Shape is the size of what passes between two layers.
type Shape struct{ Channels, Rows, Cols int }

// Len returns the number of values.
func (s Shape) Len() int { return s.Channels * s.plane() }

func (s Shape) plane() int { return s.Rows * s.Cols }

// stride is a channel's length in memory, padded to the width of the kernels'
// unrolled loops. The padding holds finite values whose gradient is zero.
func (s Shape) stride() int { return (s.plane() + 31) &^ 31 }

func (s Shape) alloc() []float32 { return make([]float32, s.Channels*s.stride()) }

func (s Shape) pad(dst, packed []float32) {
	for c := range s.Channels {
		copy(row(dst, c, s.stride()), row(packed, c, s.plane()))
	}
}

func (s Shape) pack(dst, padded []float32) {
	for c := range s.Channels {
		copy(row(dst, c, s.plane()), row(padded, c, s.stride()))
	}
}

// step is a built layer. Each method returns a buffer of its own and leaves
// its argument alone. backward adds to the gradients of the step's weights.
type step interface {
	forward(x []float32) (y []float32)
	backward(dy []float32) (dx []float32)
}

// Layer builds its part of a Net, and gives the shape of its output.
type Layer func(net *Net, in Shape) (step, Shape)

// Design is an architecture.
type Design struct {
	In     Shape
	Layers []Layer
}

// Net is a Design with buffers, for use by one goroutine.
type Net struct {
	in, out   Shape
	body      step
	params    []*param
	size      int
	x, y, dy  []float32
	gradients []float32
	dropout   *rand.Rand // nil unless training
}

// param is a run of the network's weights, with their gradients. They start
// uniformly within spread of centre.
type param struct {
	w, g           []float32
	size           int
	centre, spread float32
}

func (n *Net) param(size int, centre, spread float32) *param {
	p := &param{size: size, centre: centre, spread: spread}
	n.params, n.size = append(n.params, p), n.size+size
	return p
}

// matrix returns the weights of a linear map, which start as PyTorch's do.
func (n *Net) matrix(outputs, inputs int) *param {
	return n.param(outputs*inputs, 0, float32(1/math.Sqrt(float64(inputs))))
}

func (d Design) build() *Net {
	n := &Net{in: d.In, x: d.In.alloc()}
	n.body, n.out = sequence(d.Layers...)(n, d.In)
	n.y, n.dy = make([]float32, n.out.Len()), n.out.alloc()
	return n
}

// Parameters returns the number of trainable weights.
func (d Design) Parameters() int { return d.build().size }

// New returns a network that uses the weights without copying them.
func (d Design) New(weights []float32) *Net {
	n := d.build()
	n.gradients = make([]float32, n.size)
	at := 0
	for _, p := range n.params {
		p.w, p.g = weights[at:at+p.size], n.gradients[at:at+p.size]
		at += p.size
	}
	return n
}

func (d Design) randomWeights(random *rand.Rand) []float32 {
	var weights []float32
	for _, p := range d.build().params {
		for range p.size {
			weights = append(weights, p.centre+p.spread*(2*random.Float32()-1))
		}
	}
	return weights
}

// Forward returns the output for an input laid out by channel, row and column.
// It is valid until the next call.
func (n *Net) Forward(input []float32) []float32 {
	n.in.pad(n.x, input)
	n.out.pack(n.y, n.body.forward(n.x))
	return n.y
}

// backward adds the last example's share to the gradients.
func (n *Net) backward(outputGradient []float32) {
	n.out.pad(n.dy, outputGradient)
	n.body.backward(n.dy)
}
