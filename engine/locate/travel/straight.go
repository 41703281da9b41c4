package travel

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"panelwatch/engine/dsp"
	"panelwatch/engine/locate/field"
	"panelwatch/engine/panel"
)

// straight is how well straight paths explain one picker's arrivals.
type straight struct {
	picker          int
	slownessUSPerMM float64
	anisotropy      [field.Harmonics]float64
	errorMM         float64
}

// unknowns are the slowness, and its part along each harmonic of direction.
const unknowns = 1 + field.Harmonics

// path is one arrival, as a row of the regression.
type path struct {
	values [unknowns + 1]float64 // the regressors, then the arrival
	weight float64
}

func (p path) offUS(solution []float64) float64 {
	return math.Abs(p.values[unknowns] - floats.Dot(p.values[:unknowns], solution))
}

// fitStraight regresses arrivals on distance and direction, with Cauchy weights.
// It fails if the picker times few of the examples, or far sensors no later than near ones.
func fitStraight(sensors []panel.Point, examples []Example, picker int) (straight, bool) {
	const rounds, usualAnisotropy = 6, 0.05
	hits := pathsOf(sensors, examples, picker)
	if 2*len(hits) <= len(examples) {
		return straight{}, false
	}
	s := straight{picker: picker}
	ridge := 1e6 // until the size of the errors is known, the anisotropy is held back
	for range rounds {
		solution := solve(hits, ridge)
		if solution == nil || solution[0] <= 0 {
			return straight{}, false
		}
		s.slownessUSPerMM, s.errorMM = solution[0], reweigh(hits, solution)/solution[0]
		floats.ScaleTo(s.anisotropy[:], 1/s.slownessUSPerMM, solution[1:])
		z := s.errorMM / usualAnisotropy
		ridge = z * z
	}
	return s, true
}

// pathsOf returns the paths of each example that a picker timed at enough sensors.
func pathsOf(sensors []panel.Point, examples []Example, picker int) (hits [][]path) {
	isotropic := field.Layout{Sensors: sensors}
	for _, example := range examples {
		var paths []path
		for j, us := range example.Picks[picker] {
			if mm, d := isotropic.Path(example.At, j); !math.IsNaN(us) {
				paths = append(paths, path{[...]float64{mm, mm * d[0], mm * d[1], mm * d[2], mm * d[3], us}, 1})
			}
		}
		if len(paths) >= panel.MinSensors {
			hits = append(hits, paths)
		}
	}
	return hits
}

// solve returns the weighted least-squares unknowns, or nil. It centres each
// hit's paths in place, which takes out the moment of the hit.
func solve(hits [][]path, ridge float64) []float64 {
	normal, right := mat.NewDense(unknowns, unknowns, nil), make([]float64, unknowns)
	for _, paths := range hits {
		var sum [unknowns + 1]float64
		var total float64
		for _, p := range paths {
			floats.AddScaled(sum[:], p.weight, p.values[:])
			total += p.weight
		}
		for i := range paths {
			p := &paths[i]
			floats.AddScaled(p.values[:], -1/total, sum[:])
			floats.AddScaled(right, p.weight*p.values[unknowns], p.values[:unknowns])
			for row := range unknowns {
				floats.AddScaled(normal.RawRowView(row), p.weight*p.values[row], p.values[:unknowns])
			}
		}
	}
	for h := 1; h < unknowns; h++ {
		normal.Set(h, h, normal.At(h, h)+ridge)
	}
	var solution mat.VecDense
	if solution.SolveVec(normal, mat.NewVecDense(unknowns, right)) != nil {
		return nil
	}
	return solution.RawVector().Data
}

// reweigh trusts less the paths that a solution explains badly. It returns the
// upper quartile of the errors, so that a picker which often blunders ranks low.
func reweigh(hits [][]path, solution []float64) (errorUS float64) {
	var sizesUS []float64
	for _, paths := range hits {
		for _, p := range paths {
			sizesUS = append(sizesUS, p.offUS(solution))
		}
	}
	errorUS = dsp.Quantile(sizesUS, 0.75) + 1e-6 // never zero, even for exact times
	for _, paths := range hits {
		for i, p := range paths {
			z := p.offUS(solution) / (2 * errorUS)
			paths[i].weight = 1 / (1 + z*z)
		}
	}
	return errorUS
}
