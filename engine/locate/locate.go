// Package locate says where a hit landed, and how sure that is.
//
// Three stages each give an opinion: the paper's BIMA, a travel-time map, and
// waveform matching. Training leaves out one place at a time to choose among
// them, and to size the ellipse.
package locate

import (
	"math"
	"slices"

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

	Paper *bima.Model // nil if uncalibrated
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
	h := hit{picks: make(travel.Picks, len(arrival.Pickers))}
	for k := range h.picks {
		h.picks[k] = arrivalUS
	}
	return l.fix(h)
}

func (l *Locator) fix(h hit) Fix {
	var fix Fix
	o := l.ask(h)
	if swap, better := l.findSwap(h, o); swap != nil {
		fix.Swapped, o = swap, better
	}
	fix.Paper, fix.ArrivalUS, fix.LeftOut = o.Paper, h.picks[l.Picker], h.leftOut(l.Picker, o.Mapped)
	if fix.Rotated = l.isRotated(h, o); fix.Rotated {
		fix.Paper, fix.Swapped, fix.LeftOut = nil, nil, h.leftOut(l.Picker, nil)
	} else if answer, method := l.Trust.decide(o); method != "" {
		// Ellipses were sized with every sensor working.
		working := len(slices.DeleteFunc(slices.Clone(fix.LeftOut), func(why impact.LeftOut) bool { return why != "" }))
		answer.Cov = answer.Cov.Scaled(float64(len(fix.LeftOut)) / float64(max(working, 1)))
		if l.Map != nil && (l.BandHz > 0) != (h.signal != nil) {
			// A table's times were picked in some other way than waveforms are here.
			answer.Cov = answer.Cov.Plus(gauss.Round(math.Pow(0.015*l.Panel.DiagonalMM(), 2)))
		}
		at := &answer.Mean
		at[0], at[1] = min(max(at[0], 0), l.Panel.WidthMM), min(max(at[1], 0), l.Panel.HeightMM)
		fix.Position, fix.Method = new(panel.EstimateOf(answer)), method
		fix.Outside = isOutside(*fix.Position, l.Places)
		if l.Map == nil {
			fix.Method = ByGeometry
		}
	}
	return fix
}

// ask returns every stage's opinion.
func (l *Locator) ask(h hit) opinions {
	o := opinions{Doubt: h.doubt()}
	if l.Map == nil {
		o.Mapped = travel.LocateByGeometry(l.Panel, h.picks, h.bandHz())
	} else {
		o.Mapped = l.Map.Locate(h.picks, h.unlike)
	}
	o.Paper, o.Matched = l.askPaper(h, o.Mapped), l.askMatch(h, o.Mapped)
	return o
}

// askPaper runs BIMA without the arrival that the map found wrong.
func (l *Locator) askPaper(h hit, mapped *travel.Answer) *gp.Prediction {
	if l.Paper == nil {
		return nil
	}
	arrivalUS := slices.Clone(h.picks[l.Picker])
	if arrival.Count(h.ownBandUS) >= arrival.Count(arrivalUS) {
		copy(arrivalUS, h.ownBandUS)
	}
	if mapped != nil && mapped.BadPick >= 0 {
		arrivalUS[mapped.BadPick] = math.NaN()
	}
	return l.Paper.Predict(arrivalUS)
}

func (l *Locator) askMatch(h hit, mapped *travel.Answer) *match.Answer {
	if l.Fine == nil || h.signal == nil || mapped == nil {
		return nil
	}
	contactUS, unlike := l.Map.ContactUS, h.unlike > octave/2
	if unlike {
		// A picker may be very late on a softer hit, and the match can make up only for a guess that is early.
		contactUS = l.Map.EarliestContactUS
	}
	from := func(m *match.Matcher, first gauss.Normal, widely bool) *match.Answer {
		return m.Locate(h.signal, contactUS(h.picks, panel.PointAt(first.Mean)), first, widely)
	}
	coarse := from(l.Coarse, mapped.Normal, unlike || !mapped.Sound)
	if coarse == nil {
		return nil
	}
	if fine := from(l.Fine, coarse.Normal, false); fine != nil && fine.Cov.Det() < coarse.Cov.Det() {
		return fine
	}
	return coarse
}
