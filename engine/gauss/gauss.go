// Package gauss is the algebra of two-dimensional Gaussians.
package gauss

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Sym is a symmetric 2×2 matrix.
type Sym struct{ XX, XY, YY float64 }

// Round returns the covariance of the same variance in every direction.
func Round(variance float64) Sym { return Sym{XX: variance, YY: variance} }

// Outer returns v·vᵀ.
func Outer(v [2]float64) Sym { return Sym{v[0] * v[0], v[0] * v[1], v[1] * v[1]} }

// Det returns the determinant.
func (s Sym) Det() float64 { return s.XX*s.YY - s.XY*s.XY }

// Inverse returns s⁻¹.
func (s Sym) Inverse() Sym { return Sym{s.YY, -s.XY, s.XX}.Scaled(1 / s.Det()) }

// Scaled returns by·s.
func (s Sym) Scaled(by float64) Sym { return Sym{by * s.XX, by * s.XY, by * s.YY} }

// Plus returns s + t.
func (s Sym) Plus(t Sym) Sym { return Sym{s.XX + t.XX, s.XY + t.XY, s.YY + t.YY} }

// Times returns s·v.
func (s Sym) Times(v [2]float64) [2]float64 {
	return [2]float64{s.XX*v[0] + s.XY*v[1], s.XY*v[0] + s.YY*v[1]}
}

// Normal is a Gaussian.
type Normal struct {
	Mean [2]float64
	Cov  Sym
}

// Offset returns the step from the mean to a point.
func (n Normal) Offset(to [2]float64) [2]float64 {
	return [2]float64{to[0] - n.Mean[0], to[1] - n.Mean[1]}
}

// Mahalanobis2 returns the squared Mahalanobis distance to a point.
func (n Normal) Mahalanobis2(to [2]float64) float64 {
	offset := n.Offset(to)
	scaled := n.Cov.Inverse().Times(offset)
	return offset[0]*scaled[0] + offset[1]*scaled[1]
}

// Weights turns log odds into a mixture's weights, which sum to one: the softmax.
func Weights(logOdds []float64) []float64 {
	weights, total := make([]float64, len(logOdds)), floats.LogSumExp(logOdds)
	for i, value := range logOdds {
		weights[i] = math.Exp(value - total)
	}
	return weights
}

// Mix returns the mean and covariance of a mixture whose weights sum to one.
func Mix(weights []float64, parts []Normal) (mixed Normal) {
	for i, part := range parts {
		floats.AddScaled(mixed.Mean[:], weights[i], part.Mean[:])
	}
	mixed.Cov = SpreadAbout(mixed.Mean, weights, parts)
	return mixed
}

// SpreadAbout returns a mixture's second moment about a point.
func SpreadAbout(point [2]float64, weights []float64, parts []Normal) (spread Sym) {
	for i, part := range parts {
		spread = spread.Plus(part.Cov.Plus(Outer(part.Offset(point))).Scaled(weights[i]))
	}
	return spread
}

// Combine returns what two independent estimates of one point say together.
func Combine(a, b Normal) Normal {
	pull := b.Cov.Inverse()
	both := Normal{a.Mean, a.Cov.Inverse().Plus(pull).Inverse()}
	step := both.Cov.Times(pull.Times(a.Offset(b.Mean)))
	floats.Add(both.Mean[:], step[:])
	return both
}
