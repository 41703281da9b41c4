package locate

import "panelwatch/engine/locate/travel"

// isRotated reports whether a hit that fits badly would fit well with every channel moved
// along, as happens when raw samples are first read in the middle of a frame.
func (l *Locator) isRotated(h hit, o opinions) bool {
	// The arrivals of many sensors cannot agree by chance, which spares the search.
	const many = 12
	if poor, _ := l.fitsBadly(h, o); !poor || len(l.Panel.Sensors) >= many && o.Mapped.Sound {
		return false
	}
	var best *travel.Answer
	var rewired hit
	for range len(l.Panel.Sensors) - 1 {
		for j := range len(l.Panel.Sensors) - 1 {
			h = h.swapped(j, j+1)
		}
		if a := l.Map.Locate(h.picks, h.unlike); a != nil && a.Sound && a.BadPick < 0 && (best == nil || a.Misfit < best.Misfit) {
			best, rewired = a, h
		}
	}
	if best == nil {
		return false
	}
	matched := misfit(l.askMatch(rewired, best))
	return matched < misfit(o.Matched)/clearly || travel.Swap{Answer: best}.Explains(o.Mapped) && matched <= misfit(o.Matched)
}
