package gp

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/gauss"
)

// oracle holds GPyTorch's results on one table of TDOAs.
type oracle struct {
	Train   [][]float64  `json:"train_tdoa_ms"`
	Places  [][2]float64 `json:"train_xy_mm"`
	Test    [][]float64  `json:"test_tdoa_ms"`
	Mean    [2]float64   `json:"output_mean_mm"`
	Std     [2]float64   `json:"output_std_mm"`
	BIMA    answers
	Kernels map[string]struct {
		answers
		RBF      float64    `json:"l_rbf"`
		COS      float64    `json:"l_cos"`
		Factor   [2]float64 `json:"task_factor"`
		Var      [2]float64 `json:"task_var"`
		Noise    [2]float64 `json:"task_noise"`
		Constant [2]float64 `json:"constant_mean"`
		Evidence float64    `json:"log_likelihood_per_value"`
	}
}

type answers struct {
	Means   [][2]float64    `json:"mean_mm"`
	Covs    [][2][2]float64 `json:"cov_mm2"`
	Weights [][]float64
}

func readOracle(t testing.TB) (o oracle) {
	data, err := os.ReadFile("../../testdata/gp-bima.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &o); err != nil {
		t.Fatal(err)
	}
	for _, row := range append(o.Train, o.Test...) {
		floats.Scale(1/floats.Norm(row, 2), row)
	}
	return o
}

func near(t *testing.T, what string, tolerance float64, got, want []float64) {
	t.Helper()
	if gap := floats.Distance(got, want, math.Inf(1)); !(gap <= tolerance) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func flat(g gauss.Normal) []float64 {
	return []float64{g.Mean[0], g.Mean[1], g.Cov.XX, g.Cov.XY, g.Cov.YY}
}

func (a answers) row(i int) []float64 {
	return []float64{a.Means[i][0], a.Means[i][1], a.Covs[i][0][0], a.Covs[i][0][1], a.Covs[i][1][1]}
}

func TestMatchesOracleGivenItsHyperparameters(t *testing.T) {
	o := readOracle(t)
	f := Fitted{OutputMean: o.Mean, OutputScale: o.Std}
	for _, kernel := range Kernels {
		k := o.Kernels[kernel.Name]
		h := Hyper{Length: k.RBF, Task: gauss.Outer(k.Factor).Plus(gauss.Sym{XX: k.Var[0], YY: k.Var[1]}), Noise: k.Noise, Mean: k.Constant}
		if k.COS != 0 {
			h.Task = h.Task.Scaled(k.COS * k.COS)
		}
		value, _ := evidence(diagonalise(kernel, h.Length, o.Train, f.standardised(o.Places)), h)
		near(t, kernel.Name+" evidence", 1e-6, []float64{value}, []float64{k.Evidence})
		f.Hypers, f.Evidence = append(f.Hypers, h), append(f.Evidence, value)
	}
	ensemble, err := f.Condition(o.Train, o.Places)
	if err != nil {
		t.Fatal(err)
	}
	for i, input := range o.Test {
		p := ensemble.Predict(input)
		for k, kernel := range Kernels {
			near(t, kernel.Name, 1e-6, flat(p.Each[k]), o.Kernels[kernel.Name].row(i))
		}
		near(t, "BIMA", 1e-6, flat(p.BIMA), o.BIMA.row(i))
		near(t, "weights", 1e-6, p.Weights, o.BIMA.Weights[i])
	}
}

func TestOptimiserReachesOracleEvidence(t *testing.T) {
	o := readOracle(t)
	f := FitAll(o.Train, o.Places, true)
	for k, kernel := range Kernels {
		near(t, kernel.Name, 1e-3, f.Evidence[k:k+1], []float64{o.Kernels[kernel.Name].Evidence})
	}
	near(t, "standardisation", 1e-9, append(f.OutputMean[:], f.OutputScale[:]...), append(o.Mean[:], o.Std[:]...))
}

func TestBIMAMultipliesWeightsOnlyWhenTheyAgree(t *testing.T) {
	predictions := []gauss.Normal{
		{Mean: [2]float64{0, 0}, Cov: gauss.Sym{XX: 1, XY: 0, YY: 1}}, // 1/det = 1
		{Mean: [2]float64{9, 0}, Cov: gauss.Sym{XX: 2, XY: 0, YY: 2}}, // 1/4
		{Mean: [2]float64{0, 9}, Cov: gauss.Sym{XX: 2, XY: 0, YY: 2}}, // 1/4
	}
	agreed := bimaWeights([]float64{0.5, 0.25, 0.25}, predictions)
	near(t, "product branch", 1e-12, agreed, []float64{0.8, 0.1, 0.1})
	near(t, "mixture", 1e-12, flat(gauss.Mix(agreed, predictions)), []float64{0.9, 0.9, 1.2 + 7.29, -0.81, 1.2 + 7.29})
	near(t, "evidence branch", 0, bimaWeights([]float64{0.2, 0.5, 0.3}, predictions), []float64{0.2, 0.5, 0.3})
}

func TestZeroInputGivesAFinitePrediction(t *testing.T) {
	o := readOracle(t)
	inputs, places := slices.Concat(o.Train, [][]float64{make([]float64, 6)}), slices.Concat(o.Places, [][2]float64{{145, 100}})
	ensemble, err := FitAll(inputs, places, true).Condition(inputs, places)
	if err != nil {
		t.Fatal(err)
	}
	got := ensemble.Predict(make([]float64, 6)).BIMA
	near(t, "mean", 2, got.Mean[:], []float64{145, 100})
	if !(got.Cov.Det() > 0) {
		t.Errorf("covariance %v is not positive definite", got.Cov)
	}
}

func BenchmarkFitThreeKernels(b *testing.B) {
	o := readOracle(b)
	for b.Loop() {
		if _, err := FitAll(o.Train, o.Places, true).Condition(o.Train, o.Places); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkPredictBIMA(b *testing.B) {
	o := readOracle(b)
	ensemble, err := FitAll(o.Train, o.Places, true).Condition(o.Train, o.Places)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		ensemble.Predict(o.Test[0])
	}
}
