package detect

import (
	"slices"

	"panelwatch/engine/dsp"
)

// surveyNoise sets the idle levels from the first frames of a run, which may hold hits.
func (d *Detector) surveyNoise(frames int) {
	short := frames < d.survey
	d.steps = d.converterSteps(frames)
	for kind, b := range d.bands {
		if frames < max(8*b.lag, b.span()+minFrames) {
			continue
		}
		noise := d.quietest(b, frames, short)
		hitVolts := float32(d.settings.HitVolts[kind])
		for channel := range noise {
			if short && b.seeded {
				// This burst may have no quiet start, or the noise may have grown.
				noise[channel] = min(noise[channel], overLevel*b.idle[channel])
			}
			b.floor[channel] = max(2*d.steps[channel], hitVolts*negligible[kind]/overLevel)
			b.idle[channel] = max(noise[channel], b.floor[channel])
		}
		b.seeded = true
	}
}

// quietest returns each channel's peak in the quietest stretch of the frames,
// with a margin for how little of the noise such a stretch shows.
func (d *Detector) quietest(b *band, frames int, short bool) []float32 {
	var noise []float32
	consider := func(from, to int, margin float32) {
		b.measure(d.volts, from, to)
		typical := b.ranked(b.channels / 2)
		if noise == nil {
			noise = slices.Repeat([]float32{3e38}, b.channels)
		}
		for channel, peak := range b.peak {
			noise[channel] = min(noise[channel], margin*max(peak, typical))
		}
	}
	stretches, margin := 8, float32(2)
	if short {
		// A capture file or burst may be quiet only in its first moments.
		consider(b.span(), b.span()+max(b.lag/2, minFrames/4), 2)
		stretches, margin = 4, 1.25
	}
	length := (frames - b.span()) / stretches
	for i := range stretches {
		consider(b.span()+i*length, b.span()+(i+1)*length, margin)
	}
	return noise
}

// converterSteps returns the smallest change in each channel. Noise below one
// step shows as a rare flicker, which says nothing of how large the next may be.
func (d *Detector) converterSteps(frames int) []float32 {
	const coarsest, assumed = 1.0 / 128, 1.0 / 32768 // of full scale
	c := d.format.Channels
	steps := make([]float32, c)
	for channel := range steps {
		fullScale := d.rangeVolts(channel)
		steps[channel] = dsp.SmallestStep(d.volts[channel:min(frames, 4096)*c], c)
		if steps[channel] == 0 || steps[channel] > coarsest*fullScale {
			steps[channel] = assumed * fullScale
		}
	}
	return steps
}
