package field

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"panelwatch/engine/panel"
	"panelwatch/engine/search"
)

// Guess returns hyperparameters that suit a smooth plate of this size.
func (d Data) Guess() Hyper {
	longestMM := d.longestPathMM()
	return Hyper{StepMM: longestMM / 8, Directional: 0.03, LengthMM: longestMM / 5, Local: 0.02, Offset: 0.01, Noise: 0.003}
}

// Tune returns the most probable hyperparameters, under a broad prior about d.Hyper.
func (d Data) Tune() Hyper {
	centre := d.Hyper
	d.Places = d.Distinct().patch()
	// Steps are in standard deviations of the prior, and stop at three.
	at := func(steps []float64) Hyper {
		factor := func(i int, logSpread float64) float64 { return math.Exp(logSpread * max(-3, min(steps[i], 3))) }
		return Hyper{
			StepMM: centre.StepMM * factor(0, 0.12), Directional: centre.Directional * factor(1, 2),
			LengthMM: centre.LengthMM * factor(2, 0.5), Local: centre.Local * factor(3, 2),
			Offset: centre.Offset * factor(4, 2), Noise: centre.Noise * factor(5, 1.2),
		}
	}
	cost := func(steps []float64) float64 {
		d.Hyper = at(steps)
		cost := -d.Condition().logEvidence
		for _, step := range steps {
			cost += step * step / 2
		}
		return cost
	}
	result, err := optimize.Minimize(optimize.Problem{Func: cost}, make([]float64, 6), &optimize.Settings{FuncEvaluations: 90}, &optimize.NelderMead{SimplexSize: -1})
	if err != nil {
		return centre
	}
	return at(result.X)
}

// patch returns the places nearest the middle, which keeps their spacing at a bounded cost.
func (d Data) patch() []Place {
	const leastPlaces, affordablePaths = 9, 240
	count := max(leastPlaces, affordablePaths/len(d.Sensors))
	var middle panel.Point
	for _, place := range d.Places {
		middle.XMM += place.At.XMM / float64(len(d.Places))
		middle.YMM += place.At.YMM / float64(len(d.Places))
	}
	sorted := slices.Clone(d.Places)
	slices.SortStableFunc(sorted, func(a, b Place) int { return cmp.Compare(a.At.DistanceMM(middle), b.At.DistanceMM(middle)) })
	return sorted[:min(count, len(sorted))]
}

// Steer returns the most probable anisotropy, near d's own.
func (d Data) Steer() [Harmonics]float64 {
	const spread = 0.03 // of the prior, for each harmonic
	d.Places = d.Distinct().patch()
	// cos 2θ matters most, so it comes first and last. Layups along the axes have no sin 4θ.
	for _, h := range []int{0, 2, 1, 0} {
		centre := d.Anisotropy[h]
		step, _ := search.Line(func(step float64) float64 {
			d.Anisotropy[h] = centre + step*spread
			return step*step/2 - d.Condition().logEvidence
		}, -2, 2, 5, 0.1)
		d.Anisotropy[h] = centre + step*spread
	}
	return d.Anisotropy
}
