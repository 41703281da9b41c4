package gp

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"panelwatch/engine/gauss"
	"panelwatch/engine/search"
)

// Hyper holds one kernel's hyperparameters.
type Hyper struct {
	Length float64
	Task   gauss.Sym
	Noise  [2]float64
	Mean   [2]float64
}

// minNoise is GPyTorch's floor. It keeps exact repeats from making the covariance singular.
const minNoise = 1e-4

// mode is the data along one eigenvector of K, where the two outputs are
// Gaussian with covariance eigenvalue·B + D, independent of every other mode.
type mode struct {
	eigenvalue float64
	ones       float64 // the constant mean's share
	outputs    [2]float64
}

func diagonalise(kernel Kernel, length float64, inputs [][]float64, outputs [][2]float64) []mode {
	var eigen mat.EigenSym
	eigen.Factorize(kernel.gram(inputs, length), true)
	vectors := eigen.RawQ()
	modes := make([]mode, len(inputs))
	for m, value := range eigen.RawValues() {
		modes[m].eigenvalue = max(value, 0)
		for i, y := range outputs {
			u := vectors.At(i, m)
			modes[m].ones += u
			modes[m].outputs[0] += u * y[0]
			modes[m].outputs[1] += u * y[1]
		}
	}
	return modes
}

// evidence returns the log marginal likelihood divided by the number of
// output values, which is the figure that BIMA's weights are made from, with
// its slopes along the task covariance, noise and mean.
func evidence(modes []mode, h Hyper) (value float64, slope Hyper) {
	perValue := 1 / float64(2*len(modes))
	for _, m := range modes {
		cov := h.Task.Scaled(m.eigenvalue).Plus(gauss.Sym{XX: h.Noise[0], YY: h.Noise[1]})
		precision := cov.Inverse()
		r := [2]float64{m.outputs[0] - m.ones*h.Mean[0], m.outputs[1] - m.ones*h.Mean[1]}
		a := precision.Times(r)
		value -= (r[0]*a[0] + r[1]*a[1] + math.Log(cov.Det())) * perValue / 2

		along := gauss.Outer(a).Plus(precision.Scaled(-1)).Scaled(perValue / 2)
		slope.Task = slope.Task.Plus(along.Scaled(m.eigenvalue))
		slope.Noise[0] += along.XX
		slope.Noise[1] += along.YY
		slope.Mean[0] += m.ones * a[0] * perValue
		slope.Mean[1] += m.ones * a[1] * perValue
	}
	return value - math.Log(2*math.Pi)/2, slope
}

// fit returns the hyperparameters of greatest evidence, and that evidence.
// Only the length scale changes K, so it gets a search of its own, and the
// rest are found for each length at O(N) a step.
func fit(kernel Kernel, inputs [][]float64, outputs [][2]float64) (best Hyper, most float64) {
	most = math.Inf(-1)
	try := func(logLength float64) float64 {
		h, value := fitTasks(diagonalise(kernel, math.Exp(logLength), inputs, outputs))
		if h.Length = math.Exp(logLength); value > most {
			best, most = h, value
		}
		return -value
	}
	if !kernel.HasLength {
		try(0)
		return best, most
	}
	// The map from TDOAs to places is smooth, so the best length is seldom far below the inputs' spread.
	const shorter, longer, starts, tolerance = 1.5, 3.5, 5, 0.02 // in natural logarithms
	typical := math.Log(spread(inputs))
	search.Line(try, typical-shorter, typical+longer, starts, tolerance)
	return best, most
}

// spread is the root-mean-square distance between inputs.
func spread(inputs [][]float64) float64 {
	var sum float64
	for i, a := range inputs {
		for _, b := range inputs[:i] {
			sum += compare(a, b).distance2
		}
	}
	return max(math.Sqrt(2*sum)/float64(len(inputs)), 1e-9)
}

// fitTasks finds the task covariance, noise and mean by L-BFGS. It works on
// the Cholesky factor of B and the root of the noise, in units of the
// outputs' own spread.
func fitTasks(modes []mode) (Hyper, float64) {
	var mean [2]float64
	var variance, trace float64
	n := float64(len(modes))
	for _, m := range modes {
		mean[0] += m.ones * m.outputs[0] / n
		mean[1] += m.ones * m.outputs[1] / n
		variance += floats.Dot(m.outputs[:], m.outputs[:]) / (2 * n)
		trace += m.eigenvalue
	}
	variance = max(variance-floats.Dot(mean[:], mean[:])/2, minNoise)
	// Inputs differ along every mode but the largest, so those must explain the outputs.
	varied := max(1-modes[len(modes)-1].eigenvalue/trace, 1e-6)
	taskUnit, unit := variance/varied, math.Sqrt(variance)

	unpack := func(p []float64) Hyper {
		return Hyper{
			Task:  gauss.Sym{XX: p[0] * p[0], XY: p[0] * p[1], YY: p[1]*p[1] + p[2]*p[2]}.Scaled(taskUnit),
			Noise: [2]float64{variance * (minNoise + math.Exp(p[3])), variance * (minNoise + math.Exp(p[4]))},
			Mean:  [2]float64{mean[0] + unit*p[5], mean[1] + unit*p[6]},
		}
	}
	problem := optimize.Problem{
		Func: func(p []float64) float64 {
			value, _ := evidence(modes, unpack(p))
			return -value
		},
		Grad: func(grad, p []float64) {
			_, s := evidence(modes, unpack(p))
			b := s.Task.Scaled(-2 * taskUnit)
			grad[0], grad[1], grad[2] = b.XX*p[0]+b.XY*p[1], b.XY*p[0]+b.YY*p[1], b.YY*p[2]
			grad[3], grad[4] = -s.Noise[0]*variance*math.Exp(p[3]), -s.Noise[1]*variance*math.Exp(p[4])
			grad[5], grad[6] = -s.Mean[0]*unit, -s.Mean[1]*unit
		},
	}
	start := []float64{0.7, 0, 0.7, -3, -3, 0, 0}
	// A line search that stalls at the optimum is an error to gonum; its best point still stands.
	result, _ := optimize.Minimize(problem, start, &optimize.Settings{GradientThreshold: 1e-4, MajorIterations: 100}, &optimize.LBFGS{})
	if result != nil && !math.IsNaN(result.F) && !math.IsInf(result.F, 0) {
		start = result.X
	}
	return unpack(start), -problem.Func(start)
}
