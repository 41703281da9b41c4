package detect

import (
	"cmp"
	"math"
	"slices"

	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

const (
	overLevel = 2.5 // a hit exceeds recent peaks this many times: about 10 σ of plain noise

	cellS       = 1e-3
	screenCells = 12
	preTriggerS = 2e-3
	minFrames   = 32      // in a cell or a pre-trigger, at low rates
	classifierS = 37.5e-3 // the classifier's window
	onsetS      = 4e-3    // whatever comes this soon after a trigger is the same hit
	contactS    = 0.1     // the longest that a soft blow stays in contact
	surveyS     = 0.1     // how much of a new stream is heard before any of it is judged
	longGapS    = 0.25    // after this the noise is surveyed afresh

	idleFadeS = 0.5
	ringFadeS = 0.02
	riseS     = 3e-3
	ringingS  = 0.3 // for this long after a hit, nothing is taken for idle noise
	ringEndS  = 1.0

	never = math.MinInt64 / 2
)

// Detector is the streaming trigger for one recording or live stream.
type Detector struct {
	panel    *panel.Panel
	settings Settings
	format   wave.Format
	emit     func(*wave.Capture)
	bands    [bandCount]*band
	bend     bend
	meter    meter
	steps    []float32 // each channel's resolution

	cell, pre, post, onset, survey, contact, ringEnd int // frames
	idleFade, screenFade, ringFade, rise             float32

	// The latest frames of the present unbroken run. Every index counts frames from volts[0].
	volts    []float32
	base     int64 // volts[0] on the sample clock
	runStart int64
	next     int  // the first frame not yet judged
	surveyed bool // the present run needs no survey
	broken   bool
	opening  bool // the source's first frames are still to be searched for a blow

	screened, quietUntil int64 // on the sample clock

	lastHit   int64 // on the sample clock
	lastLoud  int64 // the end of the latest cell that was above the idle trigger level
	onsetLeft int   // frames
	open      *hit
	doubt     *doubt
	bent      int64     // where the bend first rose, before its levels could be trusted
	cleaned   []float32 // scratch
}

// New returns a detector that passes each capture to emit, in order, from
// within Samples and Break.
func New(p *panel.Panel, settings Settings, format wave.Format, emit func(*wave.Capture)) *Detector {
	d := &Detector{panel: p, settings: settings, format: format, emit: emit, broken: true, opening: true}
	d.cell = max(d.frames(cellS), minFrames)
	d.pre = max(d.frames(preTriggerS), minFrames)
	d.post = max(d.frames(settings.keepS()), minFrames)
	d.onset = min(max(d.frames(onsetS), minFrames), d.post)
	d.survey = max(d.frames(surveyS), 4*minFrames)
	d.contact, d.ringEnd = d.frames(contactS), d.frames(ringEndS)
	cellTimeS := float64(d.cell) / format.RateHz
	d.idleFade = float32(math.Exp(-cellTimeS / idleFadeS))
	d.screenFade = float32(math.Exp(-screenCells * cellTimeS / idleFadeS))
	d.ringFade = float32(math.Exp(-cellTimeS / ringFadeS))
	d.rise = float32(math.Exp(min(cellTimeS/riseS, 2)))
	for kind := range d.bands {
		d.bands[kind] = newBand(kind, format.RateHz, format.Channels)
		d.bands[kind].light = cmp.Or(float32(settings.HitVolts[kind]), d.rangeVolts(0)/4)
	}
	floors := make([]float32, format.Channels)
	for channel := range floors {
		floors[channel] = leastBend * max(d.bands[soft].light, d.rangeVolts(channel)/2)
	}
	d.bend = newBend(cellTimeS, floors)
	d.meter, d.steps = newMeter(format.Channels), make([]float32, format.Channels)
	d.lastHit, d.lastLoud = never, never
	return d
}

// Captures runs the trigger over a whole recording.
func Captures(p *panel.Panel, settings Settings, recording wave.Recording) (captures []*wave.Capture) {
	d := New(p, settings, recording.Format, func(c *wave.Capture) { captures = append(captures, c) })
	d.Samples(wave.Block{Volts: recording.Volts})
	d.Break()
	return captures
}

func (d *Detector) frames(seconds float64) int { return int(math.Round(seconds * d.format.RateHz)) }
func (d *Detector) held() int                  { return len(d.volts) / d.format.Channels }
func (d *Detector) clock(index int) int64      { return d.base + int64(index) }

// Samples takes the next block. One that does not follow on from the last implies a Break.
func (d *Detector) Samples(block wave.Block) {
	if len(block.Volts) == 0 {
		return
	}
	if block.Start != d.clock(d.held()) {
		d.Break()
	}
	if d.broken {
		d.resume(block.Start)
	}
	const pieceFrames = 2048 // so that a large block is never held whole
	for rest := block.Volts; len(rest) > 0; {
		n := min(len(rest), pieceFrames*d.format.Channels)
		d.forget()
		if len(d.volts)+n > cap(d.volts) {
			d.volts = slices.Grow(d.volts, len(d.volts)+n) // append alone would copy it dozens of times
		}
		d.volts = append(d.volts, rest[:n]...)
		rest = rest[n:]
		d.advance()
	}
}

// Break judges all that is held, and emits the capture of a hit that is under way.
func (d *Detector) Break() {
	if d.broken {
		return
	}
	d.broken = true
	d.advance()
	short := d.clock(d.held())-d.runStart < int64(d.survey)
	d.settleOpening()
	if first := int(d.bent - d.base); short && d.bent >= d.base && d.lastHit < d.runStart {
		// A capture file or burst was saved for a reason, and this is all that it holds.
		d.begin(first, first, hit{onsetLost: true})
	}
	if d.open != nil {
		// A capture file or burst was meant to end; a stream was not.
		d.emit(d.cut(min(d.held(), int(d.open.frame-d.base)+d.post), !short))
	}
	d.endDoubt(true)
}

// resume starts an unbroken run. What was learnt before a short gap still holds
// after it, so that the rest of a hit is not taken for another.
func (d *Detector) resume(start int64) {
	gap := start - d.clock(d.held())
	if gap < 0 {
		d.lastHit, d.lastLoud, gap = never, never, math.MaxInt32
	}
	gapS := float64(gap) / d.format.RateHz
	if gap > int64(d.post) {
		d.onsetLeft = 0
	}
	d.surveyed = gapS < longGapS
	for _, b := range d.bands {
		b.ring *= float32(math.Exp(-gapS / ringFadeS))
		d.surveyed = d.surveyed && b.seeded
	}
	if gapS < ringFadeS && d.clock(d.held())-d.lastLoud < int64(d.onset) {
		d.lastLoud = start
	}
	d.bend.restart()
	d.bent, d.screened, d.quietUntil = never, start, start
	d.volts, d.base, d.runStart, d.next, d.broken = d.volts[:0], start, start, 0, false
}

// forget drops the frames that no capture can need, once they outnumber the rest.
func (d *Detector) forget() {
	needed := d.next
	if d.open != nil {
		needed = int(d.open.frame - d.base)
	}
	if spare := needed - d.pre; !d.opening && spare > 3*(d.held()-spare) {
		d.volts = d.volts[:copy(d.volts, d.volts[spare*d.format.Channels:])]
		d.base += int64(spare)
		d.next -= spare
	}
}

// advance judges every cell for which enough is held.
func (d *Detector) advance() {
	held := d.held()
	if !d.surveyed {
		if held < d.survey && !d.broken {
			return
		}
		d.surveyNoise(min(held, d.survey))
		d.surveyed = true
	}
	for d.next+d.cell <= held || d.broken && d.next < held {
		from, to := d.next, min(d.next+d.cell, held)
		if d.clock(from) >= d.screened && d.clock(from)-d.lastHit >= int64(d.ringEnd) {
			if held < from+screenCells*d.cell && !d.broken {
				return
			}
			d.screen(from, min(from+screenCells*d.cell, held))
		}
		if d.clock(to) <= d.quietUntil && d.open == nil {
			d.judgeBend(from, to)
			d.meterCell(to)
		} else if !d.examine(from, to) {
			return
		}
		if d.next = to; to >= d.survey+d.contact {
			d.settleOpening()
		}
	}
}

// screen passes several cells at once if nothing in them stands out, which spares
// a quiet stream the work of judging each.
func (d *Detector) screen(from, to int) {
	d.screened = d.clock(to)
	for _, b := range d.bands {
		b.ring = 0
		if b.measure(d.volts, from, to); b.countOver(min(d.rise/overLevel, 1)) > 0 {
			return
		}
	}
	d.quietUntil = d.screened
	for _, b := range d.bands {
		if b.seeded && to > b.span() {
			b.followIdle(d.screenFade, d.rise)
		}
	}
	d.meterPeaks()
}

// examine judges one cell, unless it must wait for the frames that follow.
func (d *Detector) examine(from, to int) (judged bool) {
	if d.measure(from, to) && d.onsetLeft <= 0 {
		if d.held() < to+d.onset && !d.broken {
			return false
		}
		d.judge(from, to)
		d.measure(from, to)
	}
	d.judgeBend(from, to)
	d.track(from, to)
	if d.open != nil {
		if end := int(d.open.frame-d.base) + d.post; end <= to {
			d.finish(end)
		}
	}
	return true
}

// measure takes the peaks of a cell, and reports whether any is over its trigger level.
func (d *Detector) measure(from, to int) (over bool) {
	for _, b := range d.bands {
		b.measure(d.volts, from, to)
		over = over || b.countOver(1) > 0
	}
	return over
}

// track moves the levels on by the cell just measured.
func (d *Detector) track(from, to int) {
	sinceHitS := float64(d.clock(from)-d.lastHit) / d.format.RateHz
	for _, b := range d.bands {
		if !b.seeded || to <= b.span() {
			continue
		}
		var loudest float32
		loud := 0
		for channel, peak := range b.peak {
			if peak > overLevel*b.idle[channel] {
				loudest = max(loudest, peak)
				loud++
			}
		}
		if sinceHitS >= ringingS {
			b.followIdle(d.idleFade, d.rise)
		}
		switch {
		case d.onsetLeft > 0:
			b.ring = max(b.ring, loudest)
		case sinceHitS < ringEndS:
			b.ring = follow(b.ring, loudest, d.ringFade, d.rise)
		default:
			b.ring = 0
		}
		if sinceHitS < ringingS {
			// A long contact ends with a jolt, which is no new hit.
			b.ring = max(b.ring, releaseOfBend*d.bend.second)
		}
		if loud >= 2 && sinceHitS < ringEndS {
			d.lastLoud = d.clock(to)
		}
	}
	d.onsetLeft = max(d.onsetLeft-(to-from), 0)
	d.weighDoubt(sinceHitS)
	if d.meterPeaks(); sinceHitS >= ringingS {
		d.meterCell(to)
	}
}
