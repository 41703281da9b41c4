package detect

// withoutJumps copies interleaved samples into dst, taking out each lone jump:
// a step, a spike or the edge of a dropout. A wave never changes so abruptly
// without changing nearly as fast in the frames around.
func withoutJumps(dst, volts []float32, channels int) []float32 {
	dst = append(dst[:0], volts...)
	for channel := range channels {
		var taken float32
		for i := channel + channels; i < len(volts); i += channels {
			if isLoneJump(volts, i, channels) {
				taken += volts[i] - volts[i-channels]
			}
			dst[i] -= taken
		}
	}
	return dst
}

func isLoneJump(volts []float32, i, stride int) bool {
	const (
		reach  = 6 // frames
		abrupt = 5
	)
	rival := abs(volts[i]-volts[i-stride]) / abrupt
	rivals := 0 // it is one itself, and the far edge of a spike is another
	for j := max(i-reach*stride, i%stride+stride); j <= i+reach*stride && j < len(volts); j += stride {
		if abs(volts[j]-volts[j-stride]) >= rival {
			if rivals++; rivals > 2 {
				return false
			}
		}
	}
	return true
}
