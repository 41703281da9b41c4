package dsp

// Integrate fills dst with the sums of x over spans of step samples, which
// need not be whole. Beyond its end, x is taken to be zero.
func Integrate(dst []float64, x []float32, step float64) {
	var whole, before float64
	next := 0
	for i := range dst {
		edge := float64(i+1) * step
		for end := min(int(edge), len(x)); next < end; next++ {
			whole += float64(x[next])
		}
		total := whole
		if next < len(x) {
			total += (edge - float64(next)) * float64(x[next])
		}
		dst[i], before = total-before, total
	}
}
