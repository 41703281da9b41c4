package nn

import (
	"math"

	"github.com/viterin/vek/vek32"
)

// LeakyReLU passes positive values, and a hundredth of negative ones.
func LeakyReLU() Layer {
	return func(_ *Net, in Shape) (step, Shape) { return &leakyReLU{in.alloc(), in.alloc()}, in }
}

const leak = 0.01

type leakyReLU struct{ y, dx []float32 }

func (l *leakyReLU) forward(x []float32) []float32 {
	vek32.Maximum_Inplace(vek32.MulNumber_Into(l.y, x, leak), x)
	return l.y
}

func (l *leakyReLU) backward(dy []float32) []float32 {
	slopes := [2]float32{1, leak} // indexed by the sign bit, since a branch would be mispredicted
	dx, dy := l.dx[:len(l.y)], dy[:len(l.y)]
	for i, y := range l.y {
		dx[i] = dy[i] * slopes[math.Float32bits(y)>>31]
	}
	return dx
}

// Dropout zeroes a share of its input at random, during training only.
func Dropout(share float64) Layer {
	return func(net *Net, in Shape) (step, Shape) {
		return &dropout{net, share, in.alloc(), in.alloc(), in.alloc()}, in
	}
}

type dropout struct {
	net         *Net
	share       float64
	mask, y, dx []float32
}

func (d *dropout) forward(x []float32) []float32 {
	random := d.net.dropout
	if random == nil {
		return x
	}
	// The gaps between dropped values are geometric, which saves a draw for each kept one.
	meanGap := -1 / math.Log1p(-d.share)
	vek32.Repeat_Into(d.mask, float32(1/(1-d.share)), len(d.mask))
	for i := int(meanGap * random.ExpFloat64()); i < len(d.mask); i += 1 + int(meanGap*random.ExpFloat64()) {
		d.mask[i] = 0
	}
	return vek32.Mul_Into(d.y, x, d.mask)
}

func (d *dropout) backward(dy []float32) []float32 { return vek32.Mul_Into(d.dx, dy, d.mask) }

// Softmax turns scores into probabilities, in place.
func Softmax(scores []float32) {
	vek32.SubNumber_Inplace(scores, vek32.Max(scores))
	vek32.MaximumNumber_Inplace(scores, -maxExponent)
	exponentiate(scores)
	vek32.DivNumber_Inplace(scores, vek32.Sum(scores))
}

// maxExponent keeps exponentials, and their products, clear of overflow and of slow subnormal numbers.
const maxExponent = 30
