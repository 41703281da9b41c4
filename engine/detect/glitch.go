package detect

import (
	"slices"

	"panelwatch/engine/dsp"
)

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

// hasDropout reports whether a driver has filled some frames with zeros or a held value. Every
// channel then stands still, though most move by many of the converter's steps just before or after.
func hasDropout(volts []float32, channels int) bool {
	const leastStill, manySteps, leastOfSwing = 3, 4, 0.002
	var least []float32
	moves := func(i int) bool {
		count := 0
		for channel := 0; channel < channels && i >= channels && i < len(volts); channel++ {
			if len(least) == channel {
				row := channelOf(volts, channel, channels)
				least = append(least, max(manySteps*dsp.SmallestStep(row, 1), leastOfSwing*spread(row)))
			}
			if abs(volts[i+channel]-volts[i+channel-channels]) > least[channel] {
				count++
			}
		}
		return 2*count > channels
	}
	for from, to := 0, channels; from < len(volts); from, to = to, to+channels {
		for to < len(volts) && slices.Equal(volts[from:from+channels], volts[to:to+channels]) {
			to += channels
		}
		if to-from >= leastStill*channels && (moves(from) || moves(to)) {
			return true
		}
	}
	return false
}
