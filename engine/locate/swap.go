package locate

import "panelwatch/engine/locate/match"

// findSwap looks for two exchanged leads behind a hit that fits badly. It returns
// them with the opinions as they would then be, or nil.
func (l *Locator) findSwap(h hit, o opinions) (sensors []int, better opinions) {
	const shortlist, poorMatch, clearly = 5, 0.03, 4
	if l.Map == nil || o.Mapped == nil || h.unlike > octave {
		return nil, o
	}
	misfit := func(a *match.Answer) float64 {
		if a == nil {
			return 1
		}
		return a.Misfit
	}
	// Waveforms tell apart exchanges that the arrivals cannot.
	byWaveform := o.Matched != nil && o.Matched.Misfit > max(poorMatch, clearly*l.UsualMisfit)
	if !byWaveform && !o.Mapped.IsPoor() {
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
