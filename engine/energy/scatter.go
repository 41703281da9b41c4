package energy

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Scatter is a covariance of the bands' log amplitudes.
type Scatter [bandCount]bands

// along lets the bands vary together in a direction.
func (s *Scatter) along(variance float64, direction bands) {
	for i, v := range direction {
		s[i].add(variance*v, direction)
	}
}

// apart lets each band vary on its own.
func (s *Scatter) apart(variances bands) {
	for i, v := range variances {
		s[i][i] += v
	}
}

func (s *Scatter) add(scale float64, other *Scatter) {
	for i := range s {
		s[i].add(scale, other[i])
	}
}

func (s *Scatter) variances() (v bands) {
	for i := range s {
		v[i] = s[i][i]
	}
	return v
}

// common returns the variance of the mean over the bands.
func (s *Scatter) common() (variance float64) {
	for _, row := range s {
		variance += floats.Sum(row[:]) / (bandCount * bandCount)
	}
	return variance
}

// loosen weakens correlations that were learnt from only count examples.
func (s *Scatter) loosen(count int) {
	variances, share := s.variances(), 6/float64(6+count)
	s.add(-share, s)
	variances.add(share-1, variances)
	s.apart(variances)
}

// match is generalised least squares. It returns an excess as one level
// common to all bands, the variance of that, and the χ² that is left.
func (s *Scatter) match(excess bands) (level, variance, misfit float64) {
	cov := mat.NewSymDense(bandCount, nil)
	for i := range s {
		for j := range i + 1 {
			cov.SetSym(j, i, s[i][j])
		}
	}
	var factor mat.Cholesky
	if !factor.Factorize(cov) {
		return 0, unheard, math.Inf(1)
	}
	solve := func(b bands) []float64 {
		var x mat.VecDense
		_ = factor.SolveVecTo(&x, mat.NewVecDense(bandCount, b[:])) // its only error is a warning about the condition number
		return x.RawVector().Data
	}
	weights := solve(uniform(1))
	variance = 1 / floats.Sum(weights)
	level = variance * floats.Dot(weights, excess[:])
	excess.add(-1, uniform(level))
	misfit = floats.Dot(excess[:], solve(excess))
	// As for Student's t, a poor fit says that this hit scatters more.
	return level, variance * (freedom + misfit) / (freedom + bandCount - 1), misfit
}
