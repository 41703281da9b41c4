package gauss

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestAlgebra(t *testing.T) {
	flat := func(n Normal) []float64 { return []float64{n.Mean[0], n.Mean[1], n.Cov.XX, n.Cov.XY, n.Cov.YY} }
	a, b := Normal{Cov: Round(1)}, Normal{[2]float64{4, 8}, Round(3)}
	leaning := Normal{[2]float64{1, 1}, Sym{2, 1, 2}}
	for name, c := range map[string][2][]float64{
		"the surer of two counts for more": {flat(Combine(a, b)), {1, 2, 0.75, 0, 0.75}},
		"a mixture spans its parts":        {flat(Mix([]float64{0.5, 0.5}, []Normal{a, b})), {2, 4, 6, 8, 18}},
		"distance is less along the lean":  {{leaning.Mahalanobis2([2]float64{2, 2}), leaning.Mahalanobis2([2]float64{2, 0})}, {2.0 / 3, 2}},
		"very long odds do not overflow":   {Weights([]float64{1000, 1000 + math.Log(3), -1000}), {0.25, 0.75, 0}},
	} {
		if !floats.EqualApprox(c[0], c[1], 1e-9) {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}
