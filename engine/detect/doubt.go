package detect

import (
	"math"
	"slices"

	"panelwatch/engine/wave"
)

// doubt is a capture that may be only a machine being switched on: it is faint
// beside any reference, and did not die away. It is held back until that is known.
type doubt struct {
	capture    *wave.Capture
	band       *band
	peak, late float32 // in the capture, and well after it
}

// finish ends the open capture at its full length.
func (d *Detector) finish(end int) {
	b, trigger := d.open.band, int(d.open.frame-d.base)
	capture := d.cut(end, false)
	if peak, steady := d.faintAndSteady(b, trigger, end); steady {
		d.doubt = &doubt{capture: capture, band: b, peak: peak}
	} else {
		d.emit(capture)
	}
}

func (d *Detector) faintAndSteady(b *band, from, to int) (peak float32, is bool) {
	const parts, steady = 4, 0.6
	if b == nil {
		return 0, false
	}
	length, least := (to-from)/parts, float32(math.MaxFloat32)
	for part := parts - 1; part >= 0; part-- {
		start := from + part*length
		if part > 0 {
			b.measure(d.volts, start, start+length)
		} else { // a stream may come to life with a step
			lead := min(start, b.span())
			d.cleaned = withoutJumps(d.cleaned, d.volts[(start-lead)*b.channels:(start+length)*b.channels], b.channels)
			b.measure(d.cleaned, lead, lead+length)
		}
		peak, least = max(peak, slices.Max(b.peak)), min(least, slices.Max(b.peak))
		if least <= max(steady*peak, slices.Max(b.idle)) || peak >= surelyHit*b.light {
			return 0, false
		}
	}
	return peak, true
}

// weighDoubt takes in the cell just measured.
func (d *Detector) weighDoubt(sinceHitS float64) {
	const listenFromS, lasting = 0.2, 0.6
	if d.doubt == nil || sinceHitS < listenFromS {
		return
	}
	if d.doubt.late = max(d.doubt.late, slices.Max(d.doubt.band.peak)); sinceHitS >= ringingS {
		d.endDoubt(d.doubt.late < lasting*d.doubt.peak)
	}
}

func (d *Detector) endDoubt(isHit bool) {
	if d.doubt != nil && isHit {
		d.emit(d.doubt.capture)
	}
	d.doubt = nil
}
