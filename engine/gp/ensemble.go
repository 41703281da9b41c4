package gp

import (
	"sync"

	"gonum.org/v1/gonum/stat"

	"panelwatch/engine/gauss"
)

// Fitted is what training learns, with an entry for each of Kernels.
type Fitted struct {
	Hypers      []Hyper
	Evidence    []float64
	OutputMean  [2]float64 // outputs are standardised by these two
	OutputScale [2]float64
}

// FitAll fits every kernel, on standardised outputs if asked.
func FitAll(inputs [][]float64, outputs [][2]float64, standardise bool) Fitted {
	f := Fitted{Hypers: make([]Hyper, len(Kernels)), Evidence: make([]float64, len(Kernels)), OutputScale: [2]float64{1, 1}}
	if standardise {
		column := make([]float64, len(outputs))
		for t := range 2 {
			for i, y := range outputs {
				column[i] = y[t]
			}
			f.OutputMean[t], f.OutputScale[t] = stat.PopMeanStdDev(column, nil)
			f.OutputScale[t] = max(f.OutputScale[t], 1e-6)
		}
	}
	scaled := f.standardised(outputs)
	var group sync.WaitGroup
	for k, kernel := range Kernels {
		group.Go(func() { f.Hypers[k], f.Evidence[k] = fit(kernel, inputs, scaled) })
	}
	group.Wait()
	return f
}

func (f Fitted) standardised(outputs [][2]float64) [][2]float64 {
	scaled := make([][2]float64, len(outputs))
	for i, y := range outputs {
		scaled[i] = [2]float64{(y[0] - f.OutputMean[0]) / f.OutputScale[0], (y[1] - f.OutputMean[1]) / f.OutputScale[1]}
	}
	return scaled
}

// Ensemble is every kernel conditioned on the same data. It is safe for concurrent use.
type Ensemble struct {
	fitted     Fitted
	inputs     [][]float64
	posteriors []*posterior
	byEvidence []float64
}

// Condition returns the ensemble for some data, which need not be those that were fitted.
func (f Fitted) Condition(inputs [][]float64, outputs [][2]float64) (*Ensemble, error) {
	// Equation 12. Fusing by these weights alone is classical model averaging.
	e := &Ensemble{fitted: f, inputs: inputs, byEvidence: gauss.Weights(f.Evidence)}
	scaled := f.standardised(outputs)
	for k, h := range f.Hypers {
		p, err := condition(Kernels[k], h, inputs, scaled)
		if err != nil {
			return nil, err
		}
		e.posteriors = append(e.posteriors, p)
	}
	return e, nil
}

// Prediction is in the outputs' own units. Its slices follow Kernels.
type Prediction struct {
	BIMA    gauss.Normal
	BMA     gauss.Normal
	Weights []float64 // BIMA's
	Each    []gauss.Normal
}

// Predict returns each kernel's prediction and their fusions.
func (e *Ensemble) Predict(input []float64) Prediction {
	pairs := make([]pair, len(e.inputs))
	for i, known := range e.inputs {
		pairs[i] = compare(input, known)
	}
	mean, scale := e.fitted.OutputMean, e.fitted.OutputScale
	each := make([]gauss.Normal, len(e.posteriors))
	for k, p := range e.posteriors {
		g := p.predict(pairs, compare(input, input))
		each[k] = gauss.Normal{
			Mean: [2]float64{mean[0] + scale[0]*g.Mean[0], mean[1] + scale[1]*g.Mean[1]},
			Cov:  gauss.Sym{XX: g.Cov.XX * scale[0] * scale[0], XY: g.Cov.XY * scale[0] * scale[1], YY: g.Cov.YY * scale[1] * scale[1]},
		}
	}
	weights := bimaWeights(e.byEvidence, each)
	// Equations 15 and 16 are the mean and covariance of the mixture.
	return Prediction{BIMA: gauss.Mix(weights, each), BMA: gauss.Mix(e.byEvidence, each), Weights: weights, Each: each}
}
