package dsp

import "math"

// Resample fills dst with x at the fractional indices from, from+step, and so
// on. It takes out what lies above the new Nyquist frequency when step
// exceeds one. Beyond its ends, x is taken to hold its end values.
func Resample(dst []float64, x []float32, from, step float64) {
	stretch := max(step, 1)
	reach, phaseStep := lanczosLobes*stretch, lanczosPhases/stretch
	for i := range dst {
		at := from + float64(i)*step
		first, last := int(math.Ceil(at-reach)), int(math.Floor(at+reach))
		phase := (float64(first)-at+reach)*phaseStep + 0.5
		var sum, total float64
		for j := first; j <= last; j++ {
			weight := lanczos[int(phase)]
			sum += weight * float64(x[min(max(j, 0), len(x)-1)])
			total += weight
			phase += phaseStep
		}
		dst[i] = sum / total
	}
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
