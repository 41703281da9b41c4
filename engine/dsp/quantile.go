package dsp

import (
	"math"
	"slices"
)

// Quantile returns the value that a share of x lies below, interpolated and
// ignoring NaN. It is NaN if x holds nothing else.
func Quantile(x []float64, share float64) float64 {
	sorted := slices.DeleteFunc(slices.Clone(x), math.IsNaN)
	if len(sorted) == 0 {
		return math.NaN()
	}
	slices.Sort(sorted)
	whole, part := math.Modf(min(share, 1) * float64(len(sorted)-1))
	if i := int(whole); part > 0 {
		return sorted[i]*(1-part) + sorted[i+1]*part
	}
	return sorted[int(whole)]
}

// Median returns the middle value of x, ignoring NaN.
func Median(x []float64) float64 { return Quantile(x, 0.5) }
