package detect

import (
	"math"
	"math/bits"
	"slices"

	"github.com/viterin/vek/vek32"
)

// The bands, and the lag of each.
const (
	sharp = iota
	soft
	bandCount
)

var lagS = [bandCount]float64{sharp: 50e-6, soft: 500e-6}

// band is one second difference of every channel, and the levels that it must exceed.
type band struct {
	lag      int // frames
	channels int
	scratch  []float32
	light    float32 // what a light reference brings or, with none, a quarter of the converter's range

	seeded bool      // idle has been measured
	peak   []float32 // in the stretch last measured
	idle   []float32 // the fading peak of each channel between hits
	floor  []float32 // idle never fades below this
	ring   float32   // the fading peak of the last hit, over all channels
}

func newBand(kind int, rateHz float64, channels int) *band {
	return &band{
		lag: max(1, int(math.Round(lagS[kind]*rateHz))), channels: channels,
		peak: make([]float32, channels), idle: make([]float32, channels), floor: make([]float32, channels),
	}
}

// span is the number of earlier frames that one output needs.
func (b *band) span() int { return 2 * b.lag }

// level returns the trigger level of a channel.
func (b *band) level(channel int) float32 { return overLevel * max(b.idle[channel], b.ring) }

// at returns the band's magnitude at one index of interleaved samples.
func (b *band) at(volts []float32, i int) float32 {
	step := b.lag * b.channels
	return abs((volts[i] - volts[i-step]) - (volts[i-step] - volts[i-2*step]))
}

// measure sets peak from the frames [from, to) of interleaved samples. This is
// the whole cost of a quiet stream, so it works on all channels as one vector.
func (b *band) measure(volts []float32, from, to int) {
	const piece = 4096 // samples; keeps the work in the fastest cache
	clear(b.peak)
	c := b.channels
	step, pieceFrames := b.lag*c, piece/c
	if b.scratch == nil {
		b.scratch = make([]float32, 3*piece)
	}
	for from = max(from, b.span()); from < to; from += pieceFrames {
		frames := min(to-from, pieceFrames)
		i, n := from*c, frames*c
		out := b.scratch[:n:n]
		if middle := volts[i-step:]; step > piece/2 {
			vek32.Sub_Into(out, volts[i:][:n], middle[:n])
			vek32.Sub_Inplace(out, vek32.Sub_Into(b.scratch[piece:][:n], middle[:n], volts[i-2*step:][:n]))
		} else { // the two first differences are mostly the same samples
			first := vek32.Sub_Into(b.scratch[piece:][:n+step], middle[:n+step], volts[i-2*step:][:n+step])
			vek32.Sub_Into(out, first[step:], first[:n])
		}
		vek32.Abs_Inplace(out)
		b.raisePeaks(out)
	}
}

// raisePeaks takes in whole frames of magnitudes, overwriting them.
func (b *band) raisePeaks(magnitudes []float32) {
	// The library is quick only on multiples of 32 values.
	c := b.channels
	granule := c * 32 >> min(bits.TrailingZeros(uint(c)), 5)
	for len(magnitudes) >= 2*granule {
		half := len(magnitudes) / (2 * granule) * granule
		rest := len(magnitudes) - half
		vek32.Maximum_Inplace(magnitudes[:half:half], magnitudes[rest:])
		magnitudes = magnitudes[:rest]
	}
	for channel, peak := range b.peak {
		// Magnitudes are ordered as their bits are, which compare without a branch.
		most := math.Float32bits(peak)
		for i := channel; i < len(magnitudes); i += c {
			most = max(most, math.Float32bits(magnitudes[i]))
		}
		b.peak[channel] = math.Float32frombits(most)
	}
}

// countOver returns how many channels' peaks exceed a share of their trigger level.
func (b *band) countOver(share float32) (count int) {
	if !b.seeded {
		return 0
	}
	for channel, peak := range b.peak {
		if peak > share*b.level(channel) {
			count++
		}
	}
	return count
}

// firstOver returns the first of the frames [from, to) that is over the trigger level, or to.
func (b *band) firstOver(volts []float32, from, to int) int {
	for frame := max(from, b.span()); b.seeded && frame < to; frame++ {
		for channel := range b.channels {
			if b.at(volts, frame*b.channels+channel) > b.level(channel) {
				return frame
			}
		}
	}
	return to
}

// ranked returns the peak that has so many channels above it.
func (b *band) ranked(above int) float32 {
	peaks := slices.Clone(b.peak)
	slices.Sort(peaks)
	return peaks[max(len(peaks)-1-above, 0)]
}

// followIdle moves the idle levels on by the stretch last measured.
func (b *band) followIdle(fade, rise float32) {
	for channel, peak := range b.peak {
		b.idle[channel] = follow(b.idle[channel], max(peak, b.floor[channel]), fade, rise)
	}
}

// follow moves a fading peak on by one cell. Limiting its rise keeps a spike
// from deafening the trigger, and a slow onset from creeping in under it.
func follow(level, peak, fade, rise float32) float32 {
	if peak > level*rise {
		return level * rise
	}
	if peak > level*fade {
		return peak
	}
	return level * fade
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }
