package dsp

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func tone(cyclesPerSample float64, count int) []float32 {
	x := make([]float32, count)
	for i := range x {
		x[i] = float32(math.Sin(2 * math.Pi * cyclesPerSample * float64(i)))
	}
	return x
}

func TestFiltersHalveThePowerAtTheirCorner(t *testing.T) {
	for _, c := range []struct {
		filter       Biquad
		toneHz, gain float64
	}{
		{LowPass(10, 1000), 10, math.Sqrt(0.5)}, {LowPass(10, 1000), 1, 1}, {LowPass(10, 1000), 100, 0.01},
		{HighPass(10, 1000), 10, math.Sqrt(0.5)}, {HighPass(10, 1000), 1, 0.01},
	} {
		x := Widen(tone(c.toneHz/1000, 4000))
		c.filter.Apply(x)
		if gain := floats.Max(x[2000:]); math.Abs(gain-c.gain) > 0.005 {
			t.Errorf("%+v: gain %.3f", c, gain)
		}
	}
}

func TestAnOffsetCausesNoTransient(t *testing.T) {
	x := slices.Repeat([]float64{3}, 50)
	if HighPass(10, 1000).Apply(x); floats.Norm(x, 2) > 1e-9 {
		t.Errorf("%v", x)
	}
}

func TestResampleKeepsSlowTonesAndDropsAliases(t *testing.T) {
	const from, step = 50.3, 3.7
	rows := Resample([][]float32{tone(0.02, 500), tone(0.3, 500)}, 100, from, step)
	slow, fast := rows[0], rows[1]
	for i := range slow {
		if want := math.Sin(2 * math.Pi * 0.02 * (from + step*float64(i))); math.Abs(slow[i]-want) > 0.01 || math.Abs(fast[i]) > 0.01 {
			t.Fatalf("sample %d: %.3f for %.3f, alias %.3f", i, slow[i], want, fast[i])
		}
	}
}

func TestResampleHoldsTheEnds(t *testing.T) {
	row := Resample([][]float32{{2, 3, 5}}, 20, -9, 1)[0]
	if math.Abs(row[0]-2)+math.Abs(row[10]-3)+math.Abs(row[19]-5) > 1e-5 {
		t.Errorf("%v", row)
	}
}

func TestQuantileIgnoresNaN(t *testing.T) {
	x := []float64{4, math.NaN(), 1, 2, 3}
	if got := []float64{Quantile(x, 0), Median(x), Quantile(x, 1)}; !slices.Equal(got, []float64{1, 2.5, 4}) || !math.IsNaN(Median(nil)) {
		t.Errorf("%v", got)
	}
}
