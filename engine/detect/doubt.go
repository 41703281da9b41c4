package detect

import (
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
	const parts, steady = 4, 0.6
	b, trigger := d.open.band, int(d.open.frame-d.base)
	capture := d.cut(end, false)
	if b == nil {
		d.emit(capture)
		return
	}
	var peaks [parts]float32
	for part := range peaks {
		b.measure(d.volts, trigger+part*(end-trigger)/parts, trigger+(part+1)*(end-trigger)/parts)
		peaks[part] = slices.Max(b.peak)
	}
	if peak := slices.Max(peaks[:]); peak < surelyHit*b.light && slices.Min(peaks[:]) > steady*peak {
		d.doubt = &doubt{capture: capture, band: b, peak: peak}
	} else {
		d.emit(capture)
	}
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
