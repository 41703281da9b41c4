package gp

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"panelwatch/engine/gauss"
)

// posterior is one kernel conditioned on data. Whitening by D and rotating to
// B's eigenvectors leaves two independent single-output problems.
type posterior struct {
	kernel Kernel
	hyper  Hyper
	tasks  [2]rotatedTask
}

type rotatedTask struct {
	loading [2]float64    // takes this task's latent value to the outputs
	weights []float64     // (λK + I)⁻¹ times the rotated outputs
	root    *mat.TriDense // the inverse of the lower Cholesky factor of λK + I
}

func condition(kernel Kernel, h Hyper, inputs [][]float64, outputs [][2]float64) (*posterior, error) {
	p := &posterior{kernel: kernel, hyper: h}
	n, gram := len(inputs), kernel.gram(inputs, h.Length)
	sx, sy := 1/math.Sqrt(h.Noise[0]), 1/math.Sqrt(h.Noise[1])
	white := gauss.Sym{XX: h.Task.XX * sx * sx, XY: h.Task.XY * sx * sy, YY: h.Task.YY * sy * sy}
	sin, cos := math.Sincos(math.Atan2(2*white.XY, white.XX-white.YY) / 2)
	for t, axis := range [2][2]float64{{cos, sin}, {-sin, cos}} {
		along := white.Times(axis)
		rotation := [2]float64{axis[0] * sx, axis[1] * sy}
		cov, rotated := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
		cov.ScaleSym(max(floats.Dot(along[:], axis[:]), 0), gram)
		for i, y := range outputs {
			cov.SetSym(i, i, cov.At(i, i)+1)
			rotated.SetVec(i, rotation[0]*(y[0]-h.Mean[0])+rotation[1]*(y[1]-h.Mean[1]))
		}
		var factor mat.Cholesky
		if !factor.Factorize(cov) {
			return nil, errors.New("the " + kernel.Name + " kernel's covariance is not positive definite")
		}
		var weights mat.VecDense
		var lower, root mat.TriDense
		factor.LTo(&lower)
		if err := errors.Join(factor.SolveVecTo(&weights, rotated), root.InverseTri(&lower)); err != nil {
			return nil, err
		}
		p.tasks[t] = rotatedTask{h.Task.Times(rotation), weights.RawVector().Data, &root}
	}
	return p, nil
}

// predict takes the probe paired with each training input, and with itself.
// The covariance includes the task noise.
func (p *posterior) predict(pairs []pair, self pair) gauss.Normal {
	similar := make([]float64, len(pairs))
	for i, pair := range pairs {
		similar[i] = p.kernel.at(pair, p.hyper.Length)
	}
	noise := gauss.Sym{XX: p.hyper.Noise[0], YY: p.hyper.Noise[1]}
	g := gauss.Normal{Mean: p.hyper.Mean, Cov: p.hyper.Task.Scaled(p.kernel.at(self, p.hyper.Length)).Plus(noise)}
	for _, task := range p.tasks {
		floats.AddScaled(g.Mean[:], floats.Dot(similar, task.weights), task.loading[:])
		root := task.root.RawTriangular()
		var explained float64
		for i := range similar {
			v := floats.Dot(root.Data[i*root.Stride:][:i+1], similar[:i+1])
			explained += v * v
		}
		g.Cov = g.Cov.Plus(gauss.Outer(task.loading).Scaled(-explained))
	}
	return g
}
