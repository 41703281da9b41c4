package nn

import (
	"slices"

	"github.com/viterin/vek/vek32"
)

type chain []step

func sequence(layers ...Layer) Layer {
	return func(net *Net, shape Shape) (step, Shape) {
		steps := make(chain, len(layers))
		for i, layer := range layers {
			steps[i], shape = layer(net, shape)
		}
		return steps, shape
	}
}

func (c chain) forward(x []float32) []float32 {
	for _, s := range c {
		x = s.forward(x)
	}
	return x
}

func (c chain) backward(dy []float32) []float32 {
	for _, s := range slices.Backward(c) {
		dy = s.backward(dy)
	}
	return dy
}

// Residual adds its input to the output of the layers, which must keep its shape.
func Residual(layers ...Layer) Layer {
	return func(net *Net, in Shape) (step, Shape) {
		inner, _ := sequence(layers...)(net, in)
		return &residual{inner, in.alloc(), in.alloc()}, in
	}
}

type residual struct {
	inner step
	y, dx []float32
}

func (r *residual) forward(x []float32) []float32 {
	return vek32.Add_Into(r.y, x, r.inner.forward(x))
}

func (r *residual) backward(dy []float32) []float32 {
	return vek32.Add_Into(r.dx, dy, r.inner.backward(dy))
}
