package dsp

import (
	"math"

	"github.com/viterin/vek/vek32"
)

// Resample returns count values of each row, at the fractional indices from, from+step,
// and so on. It takes out what lies above the new Nyquist frequency when step exceeds
// one. The rows are of one length, and are taken to hold their end values beyond it.
func Resample(rows [][]float32, count int, from, step float64) [][]float64 {
	resampled := make([][]float64, len(rows))
	for r := range rows {
		resampled[r] = make([]float64, count)
	}
	stretch := max(step, 1)
	reach, phaseStep := lanczosLobes*stretch, lanczosPhases/stretch
	within := func(j int) int { return min(max(j, 0), len(rows[0])-1) }
	room := make([]float32, int(2*reach)+2)
	for i := range count {
		at := from + float64(i)*step
		first, last := int(math.Ceil(at-reach)), int(math.Floor(at+reach))
		phase := (float64(first)-at+reach)*phaseStep + 0.5
		start := within(first)
		weights, total := room[:within(last)-start+1], 0.0
		clear(weights)
		for j := first; j <= last; j++ {
			weight := lanczos[int(phase)]
			weights[within(j)-start] += float32(weight)
			total += weight
			phase += phaseStep
		}
		for r, x := range rows {
			resampled[r][i] = float64(vek32.Dot(weights, x[start:][:len(weights)])) / total
		}
	}
	return resampled
}

const (
	lanczosLobes  = 4
	lanczosPhases = 512
)

var lanczos = func() (kernel [2*lanczosLobes*lanczosPhases + 2]float64) {
	for i := range kernel {
		kernel[i] = 1
		if t := math.Pi * (float64(i)/lanczosPhases - lanczosLobes); t != 0 {
			kernel[i] = lanczosLobes * math.Sin(t) * math.Sin(t/lanczosLobes) / (t * t)
		}
	}
	return kernel
}()
