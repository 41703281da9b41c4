package gp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/gauss"
)

// EvidenceWeights is equation 12 of the localisation paper: the softmax of
// each kernel's Evidence. Fusing by these alone is classical model averaging.
func EvidenceWeights(evidence []float64) []float64 {
	weights, total := make([]float64, len(evidence)), floats.LogSumExp(evidence)
	for k, value := range evidence {
		weights[k] = math.Exp(value - total)
	}
	return weights
}

// BIMAWeights is equations 13 and 14: when the kernel with the most evidence
// is also the most certain of this input, certainty sharpens the weights.
func BIMAWeights(byEvidence []float64, predictions []gauss.Normal) []float64 {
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
