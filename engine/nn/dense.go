package nn

import "github.com/viterin/vek/vek32"

// Dense flattens its input and connects all of it to each output.
func Dense(outputs int) Layer {
	return func(net *Net, in Shape) (step, Shape) {
		out := Shape{1, 1, outputs}
		return &dense{
			in: in, weights: net.matrix(outputs, in.Len()), bias: net.param(outputs, 0, 0),
			x: make([]float32, in.Len()), scratch: make([]float32, in.Len()), y: out.alloc(), dx: in.alloc(),
		}, out
	}
}

type dense struct {
	in                Shape
	weights, bias     *param
	x, scratch, y, dx []float32
}

func (d *dense) forward(x []float32) []float32 {
	d.in.pack(d.x, x)
	multiply(d.y, d.weights.w, d.x, len(d.x))
	vek32.Add_Inplace(d.y[:d.bias.size], d.bias.w)
	return d.y
}

func (d *dense) backward(dy []float32) []float32 {
	dy = dy[:d.bias.size]
	vek32.Add_Inplace(d.bias.g, dy)
	for i, g := range dy {
		vek32.Add_Inplace(row(d.weights.g, i, len(d.x)), vek32.MulNumber_Into(d.scratch, d.x, g))
	}
	multiply(d.scratch, dy, d.weights.w, len(dy))
	d.in.pad(d.dx, d.scratch)
	return d.dx
}

// Pointwise is a dense layer across the channels, applied at each position.
func Pointwise(channels int) Layer {
	return func(net *Net, in Shape) (step, Shape) {
		return newPointwise(net, in, channels, true), Shape{channels, in.Rows, in.Cols}
	}
}

type pointwise struct {
	inputs, outputs, stride int
	weights, bias           *param // bias may be nil
	x, scratch, y, dx       []float32
}

func newPointwise(net *Net, in Shape, channels int, biased bool) *pointwise {
	p := &pointwise{
		inputs: in.Channels, outputs: channels, stride: in.stride(), weights: net.matrix(channels, in.Channels),
		scratch: make([]float32, channels*in.Channels), y: make([]float32, channels*in.stride()), dx: in.alloc(),
	}
	if biased {
		p.bias = net.param(channels, 0, 0)
	}
	return p
}

func (p *pointwise) forward(x []float32) []float32 {
	p.x = x
	multiply(p.y, p.weights.w, x, p.inputs)
	if p.bias != nil {
		for c, b := range p.bias.w {
			vek32.AddNumber_Inplace(row(p.y, c, p.stride), b)
		}
	}
	return p.y
}

func (p *pointwise) backward(dy []float32) []float32 {
	p.learn(dy)
	transpose(p.scratch, p.weights.w, p.inputs, p.inputs)
	multiply(p.dx, p.scratch, dy, p.outputs)
	return p.dx
}

// learn is the half of backward that concerns the weights.
func (p *pointwise) learn(dy []float32) {
	for c := range p.outputs {
		multiply(row(p.scratch, c, p.inputs), p.x, row(dy, c, p.stride), p.stride)
		if p.bias != nil {
			p.bias.g[c] += vek32.Sum(row(dy, c, p.stride))
		}
	}
	vek32.Add_Inplace(p.weights.g, p.scratch)
}
