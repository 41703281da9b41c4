package nn

import (
	"math"

	"github.com/viterin/vek/vek32"
)

// SelfAttention is multi-head attention between positions, with biases on the
// queries, values and output. The heads must divide the channels evenly.
func SelfAttention(heads int) Layer {
	return func(net *Net, in Shape) (step, Shape) {
		depth, tokens, stride := in.Channels/heads, in.plane(), in.stride()
		a := &attention{
			depth: depth, tokens: tokens, stride: stride,
			query: newPointwise(net, in, in.Channels, true), key: newPointwise(net, in, in.Channels, false),
			value: newPointwise(net, in, in.Channels, true), output: newPointwise(net, in, in.Channels, true),
			mixed: in.alloc(), dq: in.alloc(), dk: in.alloc(), dv: in.alloc(),
			wide: make([]float32, (depth+1)*stride), narrow: make([]float32, (depth+1)*tokens),
			tall: make([]float32, (depth+1)*tokens), dScores: make([]float32, tokens*stride),
		}
		for range heads {
			a.heads = append(a.heads, head{make([]float32, tokens*stride), make([]float32, stride)})
		}
		return a, in
	}
}

// attention spends its time in passes over each head's tokens × tokens matrix,
// so it makes as few as it can. The matrix has a row a key and a column a
// query. It is never normalised: a row of ones beneath the values yields the
// softmax's totals, which divide the far smaller result.
type attention struct {
	depth, tokens, stride     int
	query, key, value, output *pointwise
	heads                     []head
	q, k, v, mixed            []float32
	dq, dk, dv, dScores       []float32
	wide, narrow, tall        []float32 // scratch: depth+1 padded rows, the same unpadded, and their transpose
}

type head struct{ weights, totals []float32 }

func (a *attention) part(values []float32, head int) []float32 {
	return row(values, head, a.depth*a.stride)
}

func (a *attention) scale() float32 { return float32(1 / math.Sqrt(float64(a.depth))) }

// withOnes returns a head's rows without their padding, above a row of ones.
func (a *attention) withOnes(rows []float32) []float32 {
	Shape{a.depth, 1, a.tokens}.pack(a.narrow, rows)
	vek32.Ones_Into(row(a.narrow, a.depth, a.tokens), a.tokens)
	return a.narrow
}

func (a *attention) forward(x []float32) []float32 {
	a.q, a.k, a.v = a.query.forward(x), a.key.forward(x), a.value.forward(x)
	vek32.MulNumber_Inplace(a.q, a.scale())
	for i, h := range a.heads {
		q, k, keys := a.part(a.q, i), a.part(a.k, i), a.tall[:a.depth*a.tokens]
		transpose(keys, k, a.tokens, a.stride)
		multiply(h.weights, keys, q, a.depth)
		if a.scoreBound(q, k) > maxExponent {
			a.subtractLargest(h.weights)
		}
		exponentiate(h.weights)

		multiply(a.wide, a.withOnes(a.part(a.v, i)), h.weights, a.tokens)
		copy(h.totals, row(a.wide, a.depth, a.stride))
		for d := range a.depth {
			vek32.Div_Into(row(a.part(a.mixed, i), d, a.stride), row(a.wide, d, a.stride), h.totals)
		}
	}
	return a.output.forward(a.mixed)
}

// scoreBound returns a size that no score exceeds.
func (a *attention) scoreBound(q, k []float32) (bound float32) {
	largest := func(x []float32) float32 { return max(vek32.Max(x), -vek32.Min(x)) }
	for d := range a.depth {
		bound += largest(row(q, d, a.stride)) * largest(row(k, d, a.stride))
	}
	return bound
}

// subtractLargest makes each query's top score zero, which leaves its softmax as it was.
func (a *attention) subtractLargest(scores []float32) {
	largest := a.wide[:a.stride]
	copy(largest, scores)
	for key := range a.tokens {
		vek32.Maximum_Inplace(largest, row(scores, key, a.stride))
	}
	for key := range a.tokens {
		vek32.Sub_Inplace(row(scores, key, a.stride), largest)
	}
	vek32.MaximumNumber_Inplace(scores, -maxExponent)
}

// backward uses dScores[key][query] = weights·(value·g − mixed·g), where g is
// the gradient of the query's mixture over its total.
func (a *attention) backward(dy []float32) []float32 {
	dMixed := a.output.backward(dy)
	g, offset := a.wide[:a.depth*a.stride], row(a.wide, a.depth, a.stride)
	for i, h := range a.heads {
		q, dq, dk, dv := a.part(a.q, i), a.part(a.dq, i), a.part(a.dk, i), a.part(a.dv, i)
		for d := range a.depth {
			gd := vek32.Div_Into(row(g, d, a.stride), row(a.part(dMixed, i), d, a.stride), h.totals)
			multiply(row(dv, d, a.stride), h.weights, gd, a.stride)
		}
		sumRows(offset, vek32.Mul_Into(dq, g, a.part(a.mixed, i)))
		vek32.Neg_Inplace(offset)
		transpose(a.tall, a.withOnes(a.part(a.v, i)), a.tokens, a.tokens)
		multiply(a.dScores, a.tall, a.wide, a.depth+1)
		vek32.Mul_Inplace(a.dScores, h.weights)

		multiply(dq, a.withOnes(a.part(a.k, i))[:a.depth*a.tokens], a.dScores, a.tokens)
		for d := range a.depth {
			multiply(row(dk, d, a.stride), a.dScores, row(q, d, a.stride), a.stride)
		}
	}
	vek32.MulNumber_Inplace(a.dq, a.scale())
	dx := a.query.backward(a.dq)
	vek32.Add_Inplace(dx, a.key.backward(a.dk))
	vek32.Add_Inplace(dx, a.value.backward(a.dv))
	return dx
}
