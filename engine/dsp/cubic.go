package dsp

// Cubic interpolates x at a fractional index, from 0 to just under len(x)−2, by a
// Catmull–Rom spline. Its slope is continuous and, unlike a sinc, it does not
// ring ahead of an onset.
func Cubic(x []float64, at float64) float64 {
	i := int(at)
	t, a, b, c, d := at-float64(i), x[max(i-1, 0)], x[i], x[i+1], x[i+2]
	return b + t/2*(c-a+t*(2*a-5*b+4*c-d+t*(3*(b-c)+d-a)))
}
