package field

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"panelwatch/engine/panel"
)

var layout = Layout{
	Size:    panel.Point{XMM: 300, YMM: 200},
	Sensors: []panel.Point{{XMM: 30, YMM: 30}, {XMM: 270, YMM: 30}, {XMM: 30, YMM: 170}, {XMM: 270, YMM: 170}},
}

func nine() (places []panel.Point) {
	for i := range 9 {
		places = append(places, panel.Point{XMM: 90 + 60*float64(i%3), YMM: 60 + 40*float64(i/3)})
	}
	return places
}

// The Woodbury form must give what the full covariance over every path gives.
func TestAgreesWithAPlainGaussianProcess(t *testing.T) {
	d := Data{Layout: layout}
	var values []float64
	for i, at := range nine() {
		place := Place{At: at, Hits: 1}
		for j := range layout.Sensors {
			place.Values = append(place.Values, math.Sin(float64(3*i+j*j)))
		}
		d.Places, values = append(d.Places, place), append(values, place.Values...)
	}
	d.Hyper = d.Guess()
	f := d.Condition()
	covariance := func(a panel.Point, j int, b panel.Point, k int) (sum float64) {
		first := map[int]float64{}
		f.features(a, j, func(i int, v float64) { first[i] = v })
		f.features(b, k, func(i int, v float64) { sum += first[i] * v })
		if j == k {
			sum += d.nearness(a, b) + d.Offset
		}
		return sum
	}

	const sensor = 2
	probe, n := panel.Point{XMM: 121, YMM: 77}, len(values)
	full, near := mat.NewDense(n, n, nil), mat.NewVecDense(n, nil)
	for a := range n {
		near.SetVec(a, covariance(d.Places[a/4].At, a%4, probe, sensor))
		for b := range n {
			full.Set(a, b, covariance(d.Places[a/4].At, a%4, d.Places[b/4].At, b%4))
		}
		full.Set(a, a, full.At(a, a)+d.Noise)
	}
	var weights mat.VecDense
	if err := weights.SolveVec(full, near); err != nil {
		t.Fatal(err)
	}
	got := make([]float64, 4)
	f.At(got, probe)
	if want := mat.Dot(&weights, mat.NewVecDense(n, values)); math.Abs(got[sensor]-want) > 1e-8 {
		t.Errorf("mean %g, want %g", got[sensor], want)
	}
	if got, want := f.Variance(probe)[sensor], covariance(probe, sensor, probe, sensor)+d.Noise-mat.Dot(&weights, near); math.Abs(got-want) > 1e-8 {
		t.Errorf("variance %g, want %g", got, want)
	}
}

func TestMirrorImagesNeedASymmetricLayout(t *testing.T) {
	if kinds := layout.MirrorImages(nine()); len(kinds) != 4 || len(kinds[0]) != 4 {
		t.Errorf("want corners, two kinds of edge and the centre, got %v", kinds)
	}
	skewed := layout
	skewed.Sensors = append([]panel.Point{{XMM: 100, YMM: 10}}, layout.Sensors[1:]...)
	if kinds := skewed.MirrorImages(nine()); len(kinds) != 9 {
		t.Errorf("%v", kinds)
	}
}
