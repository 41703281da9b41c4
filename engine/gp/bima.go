package gp

import (
	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/gauss"
)

// bimaWeights is equations 13 and 14 of the localisation paper: when the kernel with
// the most evidence is also the most certain of this input, certainty sharpens the weights.
func bimaWeights(byEvidence []float64, predictions []gauss.Normal) []float64 {
	weights := make([]float64, len(predictions))
	for k, g := range predictions {
		weights[k] = 1 / g.Cov.Det()
	}
	if floats.MaxIdx(weights) != floats.MaxIdx(byEvidence) {
		copy(weights, byEvidence)
		return weights
	}
	floats.Mul(weights, byEvidence)
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}
