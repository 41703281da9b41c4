package gp

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Kernel measures the similarity of two inputs. Its overall scale is left to
// the task covariance.
type Kernel struct {
	Name      string
	HasLength bool
	// of takes the inputs' cosine, and their squared distance in length scales.
	of func(cosine, distance2 float64) float64
}

// Kernels lists the kernels that an Ensemble fuses. Saved models know them by
// position, so a new one goes last.
var Kernels = []Kernel{
	{"cos", false, func(cosine, _ float64) float64 { return cosine }},
	{"rbf", true, func(_, distance2 float64) float64 { return math.Exp(-distance2 / 2) }},
	{"comp", true, func(cosine, distance2 float64) float64 { return cosine * math.Exp(-distance2/2) }},
}

// pair is all that a kernel needs to know of two inputs.
type pair struct{ cosine, distance2 float64 }

// compare takes a zero input, which has no direction, as like only another zero.
func compare(a, b []float64) pair {
	ab, aa, bb := floats.Dot(a, b), floats.Dot(a, a), floats.Dot(b, b)
	p := pair{distance2: max(aa+bb-2*ab, 0)}
	switch {
	case aa > 0 && bb > 0:
		p.cosine = ab / math.Sqrt(aa*bb)
	case aa == bb:
		p.cosine = 1
	}
	return p
}

func (k Kernel) at(p pair, length float64) float64 {
	return k.of(p.cosine, p.distance2/(length*length))
}

func (k Kernel) gram(inputs [][]float64, length float64) *mat.SymDense {
	gram := mat.NewSymDense(len(inputs), nil)
	for i, a := range inputs {
		for j, b := range inputs[:i+1] {
			gram.SetSym(j, i, k.at(compare(a, b), length))
		}
	}
	return gram
}
