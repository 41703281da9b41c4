package detect

// hit is a trigger whose capture is still being gathered.
type hit struct {
	frame      int64 // on the sample clock
	band       *band // that heard it; nil if only the bend did
	inRingDown bool
	onsetLost  bool
}

// judge opens a capture if what went over the trigger level in a cell is a hit.
func (d *Detector) judge(from, to int) {
	end := min(to+d.onset, d.held())
	if _, b := d.findHit(d.volts, from, to, end); b == nil {
		return
	}
	// Only now is it worth the cost of looking again without the glitches.
	c, start := d.format.Channels, max(from-d.bands[soft].span(), 0)
	d.cleaned = withoutJumps(d.cleaned, d.volts[start*c:end*c], c)
	if first, b := d.findHit(d.cleaned, from-start, to-start, end-start); b != nil {
		d.begin(start+first, from, hit{band: b, onsetLost: d.startsLoud(start + first)})
	}
}

// begin opens a capture at a frame of the cell that starts at from.
func (d *Detector) begin(first, from int, h hit) {
	d.endDoubt(true)
	if d.open != nil {
		// Stop short of the new hit's onset, which precedes its trigger.
		earlier := int(d.open.frame - d.base)
		d.emit(d.cut(min(max(first-d.bands[soft].lag, earlier+1), earlier+d.post), true))
	}
	h.frame, h.inRingDown = d.clock(first), d.clock(from)-d.lastLoud < int64(d.onset)
	d.open, d.lastHit, d.onsetLeft = &h, h.frame, first-from+d.onset
}

// findHit returns the first frame of [from, to) that is over the trigger level, and
// the band in which the disturbance reaches two sensors and is still there when a
// smeared spike or step would have passed. The band is nil if there is none.
func (d *Detector) findHit(volts []float32, from, to, end int) (first int, heard *band) {
	const glitchFrames = 3
	first = to
	for _, b := range d.bands {
		first = b.firstOver(volts, from, first)
	}
	if first == to {
		return 0, nil
	}
	end = min(first+d.onset, end)
	for kind, b := range d.bands {
		b.measure(volts, first, end)
		if b.countOver(1) == 0 || b.countOver(0.6) < 2 {
			continue
		}
		passed := first + b.span() + glitchFrames
		if passed >= end {
			if kind == sharp {
				return first, b // the data ends too soon to tell, and a hit must not be lost
			}
			continue
		}
		if b.measure(volts, passed, end); b.countOver(0.6) >= 2 {
			return first, b
		}
	}
	return 0, nil
}

// startsLoud reports whether a hit was already under way when the run began.
func (d *Detector) startsLoud(first int) bool {
	b, c := d.bands[sharp], d.format.Channels
	if d.clock(first)-d.runStart > int64(b.span()+b.lag) {
		return false
	}
	for i := c; i < min((b.lag+1)*c, len(d.volts)); i++ {
		if abs(d.volts[i]-d.volts[i%c]) > b.level(i%c) {
			return true
		}
	}
	return false
}

// judgeBend opens a capture for a blow that only bent the plate.
func (d *Detector) judgeBend(from, to int) {
	c := d.format.Channels
	trusted, inHit := d.bend.unheard == 0, d.open != nil || d.clock(from)-d.lastHit < int64(d.contact)
	d.bend.add(d.volts[(to-1)*c:to*c], d.bands[soft].idle, inHit, trusted && d.clock(from)-d.lastHit >= int64(d.ringEnd))
	switch {
	case !d.bend.isOver() || inHit:
	case trusted:
		d.begin(from, from, hit{onsetLost: true})
	case d.bent == never:
		d.bent = d.clock(from)
	}
}
