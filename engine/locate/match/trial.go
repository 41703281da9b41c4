package match

import (
	"math"

	"github.com/viterin/vek"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"panelwatch/engine/gauss"
	"panelwatch/engine/panel"
)

const (
	// stretchSpread is how much temperature changes the speed of the waves.
	stretchSpread = 0.1
	// ridge keeps the filter from amplifying what the references hardly hold.
	ridge = 1e-4
)

// trial is the best filter for one place and stretch.
type trial struct {
	at       panel.Point
	stretch  float64
	filter   []float64
	gram     blas64.Triangular // the Cholesky factor of the columns' products
	response []float64
	target   []float64 // weighted, and of unit length
	residual []float64
	misfit   float64
}

// target returns the hit's weighted samples at a stretch, scaled to unit length.
func (s *search) target(stretch float64) []float64 {
	y := s.hit.cut(s.contactUS, hitLead, stretch, s.Gains)
	floats.Mul(y, s.weights)
	floats.Scale(1/norm(y), y)
	return y
}

// delay fills the columns from a response.
func (s *search) delay(response []float64) {
	n := s.samples()
	for k, column := range s.columns {
		for from := 0; from < len(column); from += n {
			vek.Mul_Into(column[from+k:from+n], s.weights[from+k:from+n], response[from:from+n-k])
		}
	}
}

// filtered returns the sum of the columns, weighted by a filter.
func (s *search) filtered(filter []float64) []float64 {
	sum := make([]float64, len(s.weights))
	for k, column := range s.columns {
		floats.AddScaled(sum, filter[k], column)
	}
	return sum
}

// explain returns the filter that best gives y from the columns, and what it leaves of y.
func (s *search) explain(gram blas64.Triangular, y []float64) (filter, rest []float64) {
	filter = make([]float64, len(s.columns))
	for k, column := range s.columns {
		filter[k] = vek.Dot(column, y)
	}
	v := blas64.Vector{N: len(filter), Inc: 1, Data: filter}
	blas64.Trsv(blas.Trans, gram, v)
	blas64.Trsv(blas.NoTrans, gram, v)
	rest = s.filtered(filter)
	return filter, floats.SubTo(rest, y, rest)
}

// try returns the best filter for a place and stretch, or nil where there is no response.
func (s *search) try(at panel.Point, stretch float64) *trial {
	return s.fit(at, stretch, s.target(stretch))
}

func (s *search) fit(at panel.Point, stretch float64, target []float64) *trial {
	t := &trial{at: at, stretch: stretch, response: s.response(at), target: target}
	s.delay(t.response)
	gram := mat.NewSymDense(len(s.columns), nil)
	damping := ridge * floats.Dot(s.columns[0], s.columns[0])
	for k, column := range s.columns {
		for l, other := range s.columns[:k] {
			gram.SetSym(l, k, vek.Dot(column, other))
		}
		gram.SetSym(k, k, vek.Dot(column, column)+damping)
	}
	// mat.Cholesky would spend longer on the condition number, which the ridge bounds.
	var ok bool
	if t.gram, ok = lapack64.Potrf(gram.RawSymmetric()); !ok {
		return nil
	}
	t.filter, t.residual = s.explain(t.gram, t.target)
	if t.misfit = floats.Dot(t.residual, t.target); !(t.misfit > 0) {
		return nil
	}
	return t
}

// cost is the negative log probability of a trial, with the size of its errors unknown.
func (s *search) cost(t *trial) float64 {
	if t == nil {
		return math.Inf(1)
	}
	z := t.stretch / stretchSpread
	return (s.freedom*math.Log(t.misfit) + z*z) / 2
}

// step returns the place's covariance, and the step along x, y and stretch.
// What a change of filter could do instead is projected out of each direction.
func (s *search) step(t *trial) (gauss.Sym, []float64) {
	const nudgeMM, nudge = 0.01, 1e-4
	var along, rest [3][]float64
	for axis, to := range []panel.Point{{XMM: t.at.XMM + nudgeMM, YMM: t.at.YMM}, {XMM: t.at.XMM, YMM: t.at.YMM + nudgeMM}} {
		slope := s.response(to)
		floats.Sub(slope, t.response)
		floats.Scale(1/nudgeMM, slope)
		s.delay(slope)
		along[axis] = s.filtered(t.filter)
	}
	along[2] = s.target(t.stretch + nudge)
	floats.Sub(along[2], t.target)
	floats.Scale(-1/nudge, along[2])

	s.delay(t.response)
	precision := s.freedom / t.misfit
	curvature, downhill := mat.NewSymDense(3, nil), mat.NewVecDense(3, nil)
	for a := range along {
		_, rest[a] = s.explain(t.gram, along[a])
		downhill.SetVec(a, precision*floats.Dot(along[a], t.residual))
		for b := range a + 1 {
			curvature.SetSym(b, a, precision*floats.Dot(along[a], rest[b]))
		}
	}
	curvature.SetSym(2, 2, curvature.At(2, 2)+1/(stretchSpread*stretchSpread))
	downhill.SetVec(2, downhill.AtVec(2)-t.stretch/(stretchSpread*stretchSpread))
	var cov mat.Dense
	if cov.Inverse(curvature) != nil {
		return gauss.Sym{}, nil
	}
	var step mat.VecDense
	step.MulVec(&cov, downhill)
	return gauss.Sym{XX: cov.At(0, 0), XY: cov.At(0, 1), YY: cov.At(1, 1)}, step.RawVector().Data
}
