package nn

import "github.com/viterin/vek/vek32"

// LayerNorm standardises the channels at each position, then scales and shifts each channel.
func LayerNorm() Layer {
	return func(net *Net, in Shape) (step, Shape) {
		vector := Shape{1, in.Rows, in.Cols}
		return &layerNorm{
			gain: net.param(in.Channels, 1, 0), bias: net.param(in.Channels, 0, 0),
			unit: in.alloc(), y: in.alloc(), dx: in.alloc(), product: in.alloc(),
			deviation: vector.alloc(), mean: vector.alloc(),
		}, in
	}
}

const varianceFloor = 1e-5

type layerNorm struct {
	gain, bias           *param
	unit, y, dx, product []float32
	deviation, mean      []float32
}

func (l *layerNorm) channel(values []float32, c int) []float32 { return row(values, c, len(l.mean)) }

func (l *layerNorm) average(dst, values []float32) {
	sumRows(dst, values)
	vek32.MulNumber_Inplace(dst, 1/float32(l.gain.size))
}

func (l *layerNorm) forward(x []float32) []float32 {
	l.average(l.mean, x)
	for c := range l.gain.size {
		vek32.Sub_Into(l.channel(l.unit, c), l.channel(x, c), l.mean)
	}
	l.average(l.deviation, vek32.Mul_Into(l.product, l.unit, l.unit))
	vek32.AddNumber_Inplace(l.deviation, varianceFloor)
	vek32.Sqrt_Inplace(l.deviation)
	for c, gain := range l.gain.w {
		unit := l.channel(l.unit, c)
		vek32.Div_Inplace(unit, l.deviation)
		vek32.AddNumber_Inplace(vek32.MulNumber_Into(l.channel(l.y, c), unit, gain), l.bias.w[c])
	}
	return l.y
}

// backward gives (g − mean(g) − unit·mean(g·unit)) / deviation, where g is dy·gain.
func (l *layerNorm) backward(dy []float32) []float32 {
	for c, gain := range l.gain.w {
		dy := l.channel(dy, c)
		l.gain.g[c] += vek32.Dot(dy, l.channel(l.unit, c))
		l.bias.g[c] += vek32.Sum(dy)
		vek32.MulNumber_Into(l.channel(l.dx, c), dy, gain)
	}
	l.average(l.mean, vek32.Mul_Into(l.product, l.dx, l.unit))
	for c := range l.gain.size {
		vek32.Mul_Into(l.channel(l.product, c), l.channel(l.unit, c), l.mean)
	}
	l.average(l.mean, l.dx)
	vek32.Sub_Inplace(l.dx, l.product)
	for c := range l.gain.size {
		vek32.Sub_Inplace(l.channel(l.dx, c), l.mean)
		vek32.Div_Inplace(l.channel(l.dx, c), l.deviation)
	}
	return l.dx
}
