package detect

import (
	"cmp"
	"math"
	"slices"

	"github.com/viterin/vek/vek32"

	"panelwatch/engine/dsp"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

// cut closes the open hit and returns its capture, which ends before a frame.
func (d *Detector) cut(end int, interrupted bool) *wave.Capture {
	hit := d.open
	d.open = nil
	trigger := int(hit.frame - d.base)
	start := max(trigger-d.pre, 0)
	cutShort := interrupted && end-trigger < d.post*3/4
	if d.settings.WholeS > 0 {
		cutShort = end-trigger < d.frames(d.settings.WholeS)
	}
	channels := d.format.Channels
	c := &wave.Capture{
		Origin: d.format.Origin, RateHz: d.format.RateHz, Start: d.clock(start), Trigger: trigger - start,
		Volts: make([][]float32, channels), Clipped: make([][]wave.Span, channels),
		CutShort: cutShort || hit.onsetLost, InRingDown: hit.inRingDown,
	}
	frames := d.volts[start*channels : end*channels]
	for channel := range channels {
		row := channelOf(frames, channel, channels)
		// The last of the pre-trigger may hold the onset.
		quiet := row[:c.Trigger*2/3]
		if hit.onsetLost || len(quiet) == 0 {
			quiet = row
		}
		offset := vek32.Mean(quiet)
		c.Clipped[channel] = clippedSpans(row, offset, d.clipVolts(channel))
		vek32.SubNumber_Inplace(row, offset)
		if delayUS := d.panel.Sensors[channel].DelayUS; delayUS != 0 {
			undelay(row, c.Clipped[channel], delayUS*1e-6*c.RateHz)
		}
		c.Volts[channel] = row
	}
	whole := min(c.Trigger+cmp.Or(d.frames(d.settings.WholeS), d.post*3/4), c.Len())
	c.CutShort = c.CutShort || !c.IsClipped() && hasDropout(frames[:whole*channels], channels)
	return c
}

// channelOf copies one channel out of interleaved samples, a stride apart.
func channelOf(volts []float32, channel, stride int) []float32 {
	row := make([]float32, len(volts)/stride)
	for i := range row {
		row[i] = volts[i*stride+channel]
	}
	return row
}

// clipVolts returns the magnitude from which a channel counts as clipped; infinite if not known.
func (d *Detector) clipVolts(channel int) float32 {
	if channel >= len(d.format.ClipVolts) || d.format.ClipVolts[channel] <= 0 {
		return float32(math.Inf(1))
	}
	return 0.999 * d.format.ClipVolts[channel]
}

// rangeVolts returns the most that a channel can read.
func (d *Detector) rangeVolts(channel int) float32 {
	return min(d.clipVolts(channel), float32(d.panel.FullScaleVolts/cmp.Or(d.panel.Sensors[channel].Gain, 1)))
}

// undelay gives a channel that was sampled some frames late its values at the frames' own times.
func undelay(row []float32, clipped []wave.Span, frames float64) {
	vek32.FromFloat64_Into(row, dsp.Resample([][]float32{row}, len(row), -frames, 1)[0])
	for i, span := range clipped {
		from := min(max(span.From+int(math.Floor(frames)), 0), len(row)-1)
		clipped[i] = wave.Span{From: from, To: min(max(span.To+int(math.Ceil(frames)), from+1), len(row))}
	}
}

// Recording returns a capture as its source gave it, but for the offset, so
// that the trigger cuts the same hit from it again.
func Recording(p *panel.Panel, c *wave.Capture) wave.Recording {
	channels := len(c.Volts)
	r := wave.Recording{Format: wave.Format{Origin: c.Origin, RateHz: c.RateHz, Channels: channels}, Volts: make([]float32, channels*c.Len())}
	for channel, row := range c.Volts {
		if delayUS := p.Sensors[channel].DelayUS; delayUS != 0 {
			row = slices.Clone(row)
			undelay(row, nil, -delayUS*1e-6*c.RateHz)
		}
		for i, v := range row {
			r.Volts[i*channels+channel] = v
		}
	}
	return r
}
