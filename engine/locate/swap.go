package locate

import "panelwatch/engine/locate/match"

// clearly is how many times better or worse a waveform match must be to count.
const clearly = 4

// fitsBadly reports whether wrong wiring could explain a hit, and whether its waveforms say so.
// They tell apart wirings that the arrivals cannot.
func (l *Locator) fitsBadly(h hit, o opinions) (poor, byWaveform bool) {
	const poorMatch = 0.03
	if l.Map == nil || o.Mapped == nil || h.unlike > octave {
		return false, false
	}
	byWaveform = o.Matched != nil && o.Matched.Misfit > max(poorMatch, clearly*l.UsualMisfit)
	return byWaveform || o.Mapped.IsPoor(), byWaveform
}

// misfit is the share of a hit that its match leaves unexplained: all of it, if there is none.
func misfit(a *match.Answer) float64 {
	if a == nil {
		return 1
	}
	return a.Misfit
}

// findSwap looks for two exchanged leads behind a hit that fits badly. It returns
// them with the opinions as they would then be, or nil.
func (l *Locator) findSwap(h hit, o opinions) (sensors []int, better opinions) {
	const shortlist = 5
	poor, byWaveform := l.fitsBadly(h, o)
	if !poor {
		return nil, o
	}
	least := misfit(o.Matched) / clearly
	for _, swap := range l.Map.Swaps(h.picks, o.Mapped, shortlist) {
		explains := sensors == nil && swap.Explains(o.Mapped)
		if !explains && !byWaveform {
			continue
		}
		rewired := h.swapped(swap.Sensors[0], swap.Sensors[1])
		matched := l.askMatch(rewired, swap.Answer)
		if misfit(matched) < least || explains && misfit(matched) <= misfit(o.Matched) {
			sensors, least = swap.Sensors[:], min(least, misfit(matched))
			better = opinions{l.askPaper(rewired, swap.Answer), swap.Answer, matched, o.Doubt}
		}
	}
	return sensors, better
}

func (h hit) swapped(a, b int) hit {
	if h.picks = h.picks.Swapped(a, b); h.signal != nil {
		h.signal = h.signal.Swapped(a, b)
	}
	return h
}
