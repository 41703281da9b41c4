package dsp

import (
	"math"
	"slices"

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
	var (
		weighed footprint
		weights []float32
		total   float64
	)
	for i := range count {
		at := from + float64(i)*step
		first, last := int(math.Ceil(at-reach)), int(math.Floor(at+reach))
		start := within(first)
		f := footprint{first - start, last - start, within(last) - start + 1, (float64(first)-at+reach)*phaseStep + 0.5}
		if f != weighed { // a whole step, as in a plain delay, keeps its weights
			weights, total = f.weigh(weights, phaseStep)
			weighed = f
		}
		for r, x := range rows {
			resampled[r][i] = float64(vek32.Dot(weights, x[start:][:len(weights)])) / total
		}
	}
	return resampled
}

// footprint is where the kernel lies on a run of samples. It may overhang their ends.
type footprint struct {
	first, last int // its taps, counted from the first sample
	samples     int
	phase       float64 // of the first tap, as an index into the kernel's table
}

// weigh returns a weight for each sample, reusing room, and their total.
func (f footprint) weigh(room []float32, phaseStep float64) (weights []float32, total float64) {
	weights = slices.Grow(room[:0], f.samples)[:f.samples]
	clear(weights)
	phase := f.phase
	for j := f.first; j <= f.last; j++ {
		weight := lanczos[int(phase)]
		weights[min(max(j, 0), f.samples-1)] += float32(weight)
		total += weight
		phase += phaseStep
	}
	return weights, total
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
