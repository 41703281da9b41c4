package dsp

// SmallestStep returns the least change between samples a stride apart, or 0 if there is none.
func SmallestStep(volts []float32, stride int) (least float32) {
	for i := stride; i < len(volts); i += stride {
		if step := max(volts[i]-volts[i-stride], volts[i-stride]-volts[i]); step > 0 && (step < least || least == 0) {
			least = step
		}
	}
	return least
}
