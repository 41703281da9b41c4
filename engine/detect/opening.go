package detect

import (
	"slices"

	"github.com/viterin/vek/vek32"

	"panelwatch/engine/dsp"
)

// settleOpening has a second look at a source's first frames, if they gave no hit.
func (d *Detector) settleOpening() {
	if !d.opening {
		return
	}
	if d.opening = false; d.lastHit == never {
		if first := d.openingBlow(min(d.held(), d.survey+d.contact)); first >= 0 {
			d.begin(first, first, hit{onsetLost: first == 0})
		}
	}
}

// openingBlow returns the start of a blow that is too slow or faint for the bands and comes
// before the bend has levels to go by, or -1. A short file was saved for a reason, so it needs less proof.
func (d *Detector) openingBlow(frames int) int {
	const (
		startS   = 3e-3
		overHum  = 12  // hum that can hide in the start's noise swings less than this many times as far
		overHiss = 2.5 // and plain noise less than this
	)
	start, isFile := max(min(frames/16, d.frames(startS)), minFrames/4), frames < d.survey && !d.format.Live
	if frames < 2*start {
		return -1
	}
	c, stride := d.format.Channels, max(start/128, 1) // what is slow needs few of the frames
	start /= stride
	rows, resting := make([][]float32, c), make([]float64, c)
	for channel := range rows {
		rows[channel] = withoutJumps(nil, channelOf(d.volts[:frames*c], channel, stride*c), 1)
		resting[channel] = float64(max(spread(rows[channel][:start]), 2*d.steps[channel]))
	}
	typical, atRest := dsp.Median(resting), startsAtRest(rows, start)
	var onsets []int
	for channel, row := range rows {
		rest, swing, least := float32(max(resting[channel], typical)), spread(row), overLevel*d.bend.channels[channel].floor
		switch {
		case atRest && (swing > max(overHum*rest, least) || isFile && swing > overHiss*rest && !isSteady(row)):
			level := vek32.Mean(row[:start])
			onsets = append(onsets, slices.IndexFunc(row, func(v float32) bool { return abs(v-level) > rest }))
		case isFile && swing > 2*untrustedBend*least && swing > overHiss*greatestStep(row):
			onsets = append(onsets, 0) // it began before the file
		}
	}
	if len(onsets) < 2 {
		return -1
	}
	return stride * slices.Min(onsets)
}

// startsAtRest reports whether the first frames hold only plain noise, whose
// samples differ as much from their neighbours as from those far off.
func startsAtRest(rows [][]float32, frames int) bool {
	var near, far float32
	for _, row := range rows {
		half := frames / 2
		near += vek32.Distance(row[:half], row[1:][:half])
		far += vek32.Distance(row[:half], row[half:][:half])
	}
	return far <= 1.5*near
}

// isSteady reports whether both halves swing about as far, as in hum.
func isSteady(row []float32) bool {
	early, late := spread(row[:len(row)/2]), spread(row[len(row)/2:])
	return min(early, late) > 0.7*max(early, late)
}

func spread(row []float32) float32 { return vek32.Max(row) - vek32.Min(row) }

func greatestStep(row []float32) float32 {
	return vek32.Max(vek32.Abs(vek32.Sub(row[1:], row[:len(row)-1])))
}
