package health

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

// judgedHit is how each sensor answered one hit.
type judgedHit struct {
	*impact.Impact
	logShares []float64 // of the expected response; nil if the hit does not tell
	scatter   float64
}

// Hit takes how an impact fitted, and reports whether a fault came or went.
func (m *Monitor) Hit(hit *impact.Impact, c *wave.Capture) (changed bool) {
	const kept = 500
	judged := judgedHit{Impact: hit}
	if levels := response(c); levels != nil {
		judged.logShares, judged.scatter = m.baseline.compare(m.panel, levels, hit.Position)
		trustTheStrong(judged.logShares, judged.scatter)
	}
	m.recent = append(m.recent[max(0, len(m.recent)-kept+1):], judged)
	// A faint, short or muddled hit fits badly with every sensor sound.
	if judged.logShares == nil && !c.IsClipped() {
		return false
	}
	for j, reading := range hit.Sensors {
		m.judgeSwap(j, hit)
		m.channels[j].judgeFit(reading.LeftOut)
		if judged.logShares != nil {
			m.channels[j].judgeResponse(judged.logShares[j], judged.scatter)
		}
	}
	return m.settle()
}

// weakBelow returns the log share of its expected response under which a sensor is weak.
func weakBelow(scatter float64) float64 { return -max(math.Ln2, 3.5*scatter) }

// trustTheStrong measures shares against the second strongest sensor when half or more are weak
// beside it, as when an amplifier board fails. The median is then itself weak, and a fault never makes a sensor louder.
func trustTheStrong(logShares []float64, scatter float64) {
	sorted := slices.Sorted(slices.Values(logShares)) // NaN comes first
	if second := sorted[len(sorted)-2]; sorted[(len(sorted)-1)/2]-second < weakBelow(scatter) {
		floats.AddConst(-second, logShares)
	}
}

func (c *channel) judgeResponse(logShare, scatter float64) {
	const deadShare = 0.03
	detail := fmt.Sprintf("answers hits at %.0f%% of what is expected; check that it is bonded and its lead is sound", 100*math.Exp(logShare))
	switch {
	case logShare < min(math.Log(deadShare), weakBelow(scatter)):
		c.weak.raise(proven/2, Flat, "does not answer hits that the others hear; check its lead and that it is bonded")
	case logShare < weakBelow(scatter):
		c.weak.raise(proven/3, Weak, detail)
	case logShare >= 0.6*weakBelow(scatter): // neither clipped, nor too near the line to count
		c.weak.lower(proven / 2)
		if c.silent && c.idle.fault != Saturated {
			c.soundWhenSilent, c.idle = true, suspicion{}
		}
	}
}

func (m *Monitor) judgeSwap(j int, hit *impact.Impact) {
	c := &m.channels[j]
	// Not every hit reveals a rotation, so the first sensor holds the fault for all of them.
	if j == 0 && hit.Has(impact.Rotated) {
		c.partner = 1
		c.swapped.raise(proven/2, Swapped, "hits fit only with every channel moved along; restart the device, or check the order of the leads")
		return
	}
	if i := slices.Index(hit.Swapped, c.Name); i >= 0 && len(hit.Swapped) == 2 {
		c.partner = slices.IndexFunc(m.panel.Sensors, func(s panel.Sensor) bool { return s.Name == hit.Swapped[1-i] })
		c.swapped.raise(proven/2, Swapped, fmt.Sprintf("hits fit only with its lead and %s's exchanged; swap them back, or correct their channels in panel.toml", hit.Swapped[1-i]))
		return
	}
	if hit.Position == nil || hit.Sensors[j].LeftOut != "" || hit.Sensors[c.partner].LeftOut != "" {
		return
	}
	// A hit about as far from one as from the other hides a swap.
	own, other := m.panel.Sensors[j].At(), m.panel.Sensors[c.partner].At()
	if math.Abs(hit.Position.DistanceMM(own)-hit.Position.DistanceMM(other)) > own.DistanceMM(other)/4 {
		c.swapped.lower(proven / 4)
	} else if !c.swapped.held {
		c.swapped.lower(1)
	}
}

func (c *channel) judgeFit(leftOut impact.LeftOut) {
	if leftOut == impact.Noisy {
		c.drowned.raise(proven/3, Noisy, "its noise drowns hits that the others hear; check its lead, shield and ground")
	} else {
		c.drowned.lower(proven / 2)
	}
	if leftOut == impact.BadPick || leftOut == impact.Dead {
		c.misfit.raise(proven/6, Weak, "hit after hit, its arrival does not fit the others'; check that it is bonded, and its position in panel.toml")
	} else {
		c.misfit.lower(proven / 2)
	}
}
