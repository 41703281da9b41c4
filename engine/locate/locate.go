// Package locate says where a hit landed, and how sure that is.
//
// Three stages each give an opinion: the paper's BIMA, a travel-time map, and
// waveform matching. Training leaves out one place at a time to choose among
// them, and to size the ellipse.
package locate

import (
	"panelwatch/engine/arrival"
	"panelwatch/engine/gauss"
	"panelwatch/engine/gp"
	"panelwatch/engine/impact"
	"panelwatch/engine/locate/bima"
	"panelwatch/engine/locate/match"
	"panelwatch/engine/locate/travel"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

// Locator places hits on one panel. It is safe for concurrent use.
type Locator struct {
	Panel  *panel.Panel
	Places []panel.Point // where the references were struck
	BandHz float64       // their dominant frequency; 0 if they had no waveforms
	Picker int           // the one of arrival.Pickers that feeds BIMA

	Paper *bima.Model // nil if uncalibrated, or if the references share too few sensors
	Map   *travel.Map // nil if uncalibrated
	// Coarse and Fine match waveforms. They are nil where the references do not support that.
	Coarse, Fine *match.Matcher
	UsualMisfit  float64 // the median of theirs, at places left out
	Trust        Trust
}

// Fix is all that the locator makes of a hit.
type Fix struct {
	Position  *panel.Estimate // nil if the hit cannot be located
	Method    string
	Paper     *gp.Prediction
	ArrivalUS []float64 // by the paper's picker, from the start of the capture; NaN where there is none
	LeftOut   []impact.LeftOut
	Swapped   []int // two sensors whose leads seem exchanged; the estimates are as if they were put back
	Rotated   bool  // every channel seems moved along; a symmetric panel hides by how many, so there is no position
	PoorFit   bool  // it is like no hit anywhere on the panel, so the wiring or the model may be wrong
	Outside   bool  // beyond the references' grid
}

// Uncalibrated returns a locator that knows only where the sensors are.
func Uncalibrated(p *panel.Panel) *Locator {
	// With no references, neither the anisotropy nor the pickers' lag is known, and no fit reveals them.
	errorMM := 0.007 * p.DiagonalMM()
	return &Locator{Panel: p, Trust: Trust{Map: Scale{Times: 1, PlusMM2: errorMM * errorMM}}}
}

// uses reports whether a stage reads a picker's arrivals.
func (l *Locator) uses(picker int) bool {
	if l.Map == nil {
		return arrival.Pickers[picker].Dependable
	}
	return picker == l.Picker || l.Map.Uses(picker)
}

// Arrivals returns a reference's arrivals as the paper's method takes them.
func (l *Locator) Arrivals(r impact.Reference) []float64 {
	if r.Capture == nil {
		return r.ArrivalUS
	}
	return l.hear(r.Capture, arrival.DominantHz(r.Capture, l.Panel), func(k int) bool { return k == l.Picker }).picks[l.Picker]
}

// Locate places a captured hit.
func (l *Locator) Locate(c *wave.Capture) Fix {
	dominantHz := arrival.DominantHz(c, l.Panel)
	h := l.hear(c, dominantHz, l.uses)
	if h.unlike > octave && l.Paper != nil {
		h.ownBandUS = arrival.Prepare(c, l.Panel, dominantHz).Pick(arrival.Pickers[l.Picker])
	}
	return l.fix(h)
}

// LocateArrivals places a hit known only by its arrival times.
func (l *Locator) LocateArrivals(arrivalUS []float64) Fix {
	return l.fix(tabled(arrivalUS))
}

func (l *Locator) fix(h hit) Fix {
	fix, o := Fix{ArrivalUS: h.picks[l.Picker]}, l.ask(h)
	if swap, better := l.findSwap(h, o); swap != nil {
		fix.Swapped, o = swap, better
	}
	if l.isRotated(h, o) {
		return Fix{ArrivalUS: fix.ArrivalUS, LeftOut: h.leftOut(l.Picker, nil), Rotated: true}
	}
	fix.Paper, fix.LeftOut = o.Paper, h.leftOut(l.Picker, o.Mapped)
	fix.PoorFit = l.fitsNowhere(o)
	answer, method := l.Trust.decide(o)
	if method == "" {
		return fix
	}
	if l.Map == nil {
		method = ByGeometry
	}
	answer.Cov = l.widened(answer.Cov, h, fix.LeftOut)
	position := panel.EstimateOf(answer)
	position.Point = l.Panel.Nearest(position.Point)
	fix.Position, fix.Method, fix.Outside = &position, method, isOutside(position, l.Places)
	return fix
}

// fitsNowhere reports whether even the best place explains a hit badly.
func (l *Locator) fitsNowhere(o opinions) bool {
	const poorMatch, poorMap = 0.05, 1.75 // heat, clipping and other impactors leave less than these
	switch {
	case l.Map == nil || o.Mapped == nil:
		return false
	case o.Matched == nil:
		return o.Mapped.Misfit > poorMap
	}
	times := o.Matched.Misfit / max(poorMatch, l.UsualMisfit)
	return times > clearly || times > 2 && o.Mapped.IsPoor()
}

// widened allows for the ways in which a hit was heard worse than the references that sized the ellipses.
func (l *Locator) widened(cov gauss.Sym, h hit, leftOut []impact.LeftOut) gauss.Sym {
	working := 0
	for _, why := range leftOut {
		if why == "" {
			working++
		}
	}
	cov = cov.Scaled(float64(len(leftOut)) / float64(max(working, 1)))
	if l.Map != nil && (l.BandHz > 0) != (h.signal != nil) {
		const otherPicker = 0.015 // of the diagonal: a table's times were picked in some other way than waveforms are here
		errorMM := otherPicker * l.Panel.DiagonalMM()
		cov = cov.Plus(gauss.Round(errorMM * errorMM))
	}
	return cov
}
