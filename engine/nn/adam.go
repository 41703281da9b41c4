package nn

import (
	"math"

	"github.com/viterin/vek/vek32"
)

const (
	meanMemory   = 0.9
	squareMemory = 0.99
	squareFloor  = 1e-12
)

// adam keeps decaying sums of the gradients and their squares.
type adam struct {
	sum, squares, scratch []float32
	steps                 float64
}

func newAdam(size int) *adam {
	return &adam{sum: make([]float32, size), squares: make([]float32, size), scratch: make([]float32, size)}
}

func (a *adam) step(weights, gradients []float32, rate, decay float64) {
	a.steps++
	vek32.MulNumber_Inplace(a.sum, meanMemory)
	vek32.Add_Inplace(a.sum, gradients)
	vek32.MulNumber_Inplace(a.squares, squareMemory)
	vek32.Add_Inplace(a.squares, vek32.Mul_Into(a.scratch, gradients, gradients))
	vek32.AddNumber_Inplace(a.squares, squareFloor)

	toMean := func(memory float64) float64 { return (1 - memory) / (1 - math.Pow(memory, a.steps)) }
	change := vek32.Div_Into(gradients, a.sum, vek32.Sqrt_Into(a.scratch, a.squares))
	vek32.MulNumber_Inplace(change, float32(rate*toMean(meanMemory)/math.Sqrt(toMean(squareMemory))))
	vek32.MulNumber_Inplace(weights, float32(1-rate*decay))
	vek32.Sub_Inplace(weights, change)
}
