package health

import (
	"fmt"
	"math"
	"slices"

	"panelwatch/engine/impact"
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
	}
	m.recent = append(m.recent[max(0, len(m.recent)-kept+1):], judged)
	// A faint, short or muddled hit fits badly with every sensor sound.
	if judged.logShares == nil && !c.IsClipped() {
		return false
	}
	for j := range hit.Sensors {
		m.channels[j].judgeFit(hit, hit.Sensors[j].LeftOut)
		if judged.logShares != nil {
			m.channels[j].judgeResponse(judged.logShares[j], judged.scatter)
		}
	}
	return m.settle()
}

// weakBelow returns the log share of its expected response under which a sensor is weak.
func weakBelow(scatter float64) float64 { return -max(math.Ln2, 3.5*scatter) }

func (c *channel) judgeResponse(logShare, scatter float64) {
	const deadShare = 0.03
	detail := fmt.Sprintf("answers hits at %.0f%% of what is expected; check that it is bonded and its lead is sound", 100*math.Exp(logShare))
	switch {
	case logShare < min(math.Log(deadShare), weakBelow(scatter)):
		c.weak.raise(proven/2, Flat, "does not answer hits that the others hear; check its lead and that it is bonded")
	case logShare < weakBelow(scatter):
		c.weak.raise(proven/3, Weak, detail)
	case logShare < 0.6*weakBelow(scatter): // too near the line to count either way
	default: // which includes clipping
		c.weak.lower(proven / 2)
		if c.silent {
			c.soundWhenSilent, c.idle = true, suspicion{}
		}
	}
}

func (c *channel) judgeFit(hit *impact.Impact, leftOut impact.LeftOut) {
	if i := slices.Index(hit.Swapped, c.Name); i >= 0 && len(hit.Swapped) == 2 {
		c.swapped.raise(proven/2, Swapped, fmt.Sprintf("hits fit only with its lead and %s's exchanged; swap them back, or correct their channels in panel.toml", hit.Swapped[1-i]))
		return
	}
	c.swapped.lower(proven / 4) // a hit as far from one as from the other hides a swap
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
