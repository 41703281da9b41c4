package energy

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Scatter is the covariance of the references' bands about the baseline, each
// at a place left out. It holds whatever varied among them, such as mass,
// temperature and aim, so that an estimate weighted by it ignores those.
type Scatter [bandCount]bands

const (
	bandFloor = 0.03 // in log amplitude
	// priorPlaces is how many places' worth of doubt is cast on the bands' correlations.
	priorPlaces = 4
)

func newScatter(misses []bands, places int) (s Scatter) {
	for _, miss := range misses {
		s.add(1/float64(len(misses)), miss)
	}
	keep := float64(places) / float64(places+priorPlaces)
	for i := range s {
		for j := range s {
			if i != j {
				s[i][j] *= 1 - (1-keep)*(1-keep)
			}
		}
		s[i][i] += bandFloor * bandFloor
	}
	return s
}

// add lets the bands vary together along a direction.
func (s *Scatter) add(variance float64, direction bands) {
	for i, v := range direction {
		s[i].add(variance*v, direction)
	}
}

// match is generalised least squares. It returns a hit's excess over the
// baseline as one level, the variance of that, and the χ² that is left.
func (s *Scatter) match(excess, noise bands, doubt float64) (level, variance, misfit float64) {
	cov := mat.NewSymDense(bandCount, nil)
	var ones bands
	for i := range s {
		for j := range i {
			cov.SetSym(j, i, doubt*s[i][j])
		}
		cov.SetSym(i, i, doubt*s[i][i]+noise[i])
		ones[i] = 1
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
	weights := solve(ones)
	variance = 1 / floats.Sum(weights)
	level = variance * floats.Dot(weights, excess[:])
	excess.add(-level, ones)
	return level, variance, floats.Dot(excess[:], solve(excess))
}
