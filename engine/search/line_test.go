package search

import (
	"math"
	"testing"
)

func TestLineFindsTheDeepestBasin(t *testing.T) {
	for name, c := range map[string]struct {
		f    func(float64) float64
		want float64
	}{
		"one basin":  {func(x float64) float64 { return math.Cosh(x - 1.3) }, 1.3},
		"two basins": {func(x float64) float64 { return min((x+3)*(x+3)+1, (x-2.2)*(x-2.2)) }, 2.2},
		"at an end":  {func(x float64) float64 { return x }, -4},
	} {
		if x, least := Line(c.f, -4, 4, 5, 0.01); math.Abs(x-c.want) > 0.05 || least != c.f(x) {
			t.Errorf("%s: %g at %g, want it at %g", name, least, x, c.want)
		}
	}
}
