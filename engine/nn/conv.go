package nn

import "github.com/viterin/vek/vek32"

// Conv is an unpadded convolution with a kernel of rows × cols.
func Conv(channels, rows, cols int) Layer {
	return func(net *Net, in Shape) (step, Shape) {
		out := Shape{channels, in.Rows - rows + 1, in.Cols - cols + 1}
		patches := Shape{in.Channels * rows * cols, out.Rows, out.Cols}
		c := &conv{cols: out.Cols, first: net.size == 0, patches: patches.alloc(), dx: in.alloc()}
		c.mix = newPointwise(net, patches, channels, true)
		for p := range patches.Channels {
			corner := p/(rows*cols)*in.stride() + p/cols%rows*in.Cols + p%cols
			for r := range out.Rows {
				c.runs = append(c.runs, run{corner + r*in.Cols, p*patches.stride() + r*out.Cols})
			}
		}
		return c, out
	}
}

// conv copies its input once for each place in the kernel, and mixes the copies as channels.
type conv struct {
	mix         *pointwise
	runs        []run
	cols        int
	first       bool // no weights lie before it, so nothing needs dx
	patches, dx []float32
}

// run is where one output row's worth of values starts.
type run struct{ input, patch int }

func (c *conv) forward(x []float32) []float32 {
	for _, r := range c.runs {
		copy(c.patches[r.patch:][:c.cols], x[r.input:])
	}
	return c.mix.forward(c.patches)
}

func (c *conv) backward(dy []float32) []float32 {
	if c.first {
		c.mix.learn(dy)
		return c.dx
	}
	patches := c.mix.backward(dy)
	clear(c.dx)
	for _, r := range c.runs {
		vek32.Add_Inplace(c.dx[r.input:][:c.cols], patches[r.patch:][:c.cols])
	}
	return c.dx
}
