package plate

import (
	"fmt"
	"math"

	"panelwatch/engine/impact"
	"panelwatch/engine/wave"
)

// A recording of one hit lasts RecordingS, and the tip touches at ContactS.
const (
	ContactS   = 0.004
	RecordingS = 0.045
)

// Record returns one hit as a short file would hold it.
func (p *Plate) Record(h Hit) wave.Recording { return p.record(h, p.skew()) }

func (p *Plate) record(h Hit, sampled skew) wave.Recording {
	random := h.random(p.Seed)
	format, frames := p.Format(), int(RecordingS*p.RateHz)
	volts := make([]float32, frames*format.Channels)
	hit := p.ring(h, random, sampled, ContactS, RecordingS-ContactS)
	p.newBackground(random).fill(volts)
	hit.addTo(volts, 0)
	p.clip(volts)
	return wave.Recording{Format: format, Volts: volts}
}

// Capture returns one hit as an ideal trigger would cut it: the whole
// recording, less its offsets and delays, triggered at the first arrival.
func (p *Plate) Capture(h Hit) *wave.Capture {
	r := p.record(h, make(skew, len(p.Panel.Sensors)))
	c := &wave.Capture{Origin: r.Origin, RateHz: r.RateHz, Clipped: make([][]wave.Span, r.Channels)}
	travelS, quiet := math.Inf(1), int(ContactS*p.RateHz)
	for s := range r.Channels {
		travelS = min(travelS, p.TravelS(h, s))
		var offset float32
		for i := range quiet {
			offset += r.Volts[i*r.Channels+s] / float32(quiet)
		}
		row := make([]float32, len(r.Volts)/r.Channels)
		for i := range row {
			v := r.Volts[i*r.Channels+s]
			row[i] = v - offset
			if max(v, -v) >= r.ClipVolts[s] {
				c.Clipped[s] = extend(c.Clipped[s], i)
			}
		}
		c.Volts = append(c.Volts, row)
	}
	c.Trigger = int(math.Ceil((ContactS + 1.2*travelS) * p.RateHz))
	return c
}

// extend adds sample i to the runs.
func extend(runs []wave.Span, i int) []wave.Span {
	if n := len(runs); n > 0 && runs[n-1].To == i {
		runs[n-1].To++
		return runs
	}
	return append(runs, wave.Span{From: i, To: i + 1})
}

// References captures each hit and labels it.
func (p *Plate) References(hits []Hit) []impact.Reference {
	references := make([]impact.Reference, len(hits))
	for i, h := range hits {
		references[i] = impact.Reference{Name: fmt.Sprintf("simulated %d", i+1), Label: h.Label(), Capture: p.Capture(h)}
	}
	return references
}

func (p *Plate) clip(volts []float32) {
	limit := float32(p.Panel.FullScaleVolts)
	for i, v := range volts {
		if v > limit {
			volts[i] = limit
		} else if v < -limit {
			volts[i] = -limit
		}
	}
}
