// Package locate says where a hit landed, and how sure that is.
//
// Three stages each give an opinion: the paper's BIMA, a travel-time map, and
// waveform matching. Training leaves out one place at a time to choose among
// them, and to size the ellipse.
package locate

import (
	"cmp"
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
	Outside   bool  // beyond the references' grid
}

// Uncalibrated returns a locator that knows only where the sensors are.
func Uncalibrated(p *panel.Panel) *Locator {
	// With no references, neither the anisotropy nor the pickers' lag is known, and no fit reveals them.
	errorMM := 0.007 * p.DiagonalMM()
	return &Locator{Panel: p, Trust: Trust{Map: Scale{Times: 1, PlusMM2: errorMM * errorMM}}}
}

// octave is how unlike the references a hit is whose spectrum lies elsewhere.
const octave = math.Ln2

// hit is what the stages work from.
type hit struct {
	signal *arrival.Signal // nil for a row of arrival times
	picks  travel.Picks
	unlike float64 // the log of the factor between its dominant frequency and the references'
	// ownBandUS is what the paper picks where a hit's spectrum lies elsewhere. The other stages need the references' band.
	ownBandUS []float64
}

// hear picks a capture's arrivals with the pickers wanted.
func (l *Locator) hear(c *wave.Capture, dominantHz float64, wanted func(picker int) bool) hit {
	bandHz := cmp.Or(l.BandHz, dominantHz)
	h := hit{signal: arrival.Prepare(c, l.Panel, bandHz), picks: make(travel.Picks, len(arrival.Pickers)), unlike: math.Abs(math.Log(dominantHz / bandHz))}
	for k, picker := range arrival.Pickers {
		if wanted(k) {
			h.picks[k] = h.signal.Pick(picker)
		}
	}
	return h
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
	o := opinions{Doubt: h.doubt()}
	wired := h
	if l.Map == nil {
		o.Mapped = travel.LocateByGeometry(l.Panel, h.picks, h.bandHz())
	} else if o.Mapped = l.Map.Locate(h.picks, h.unlike); o.Mapped != nil && h.unlike < octave {
		if swap, better := l.Map.FindSwap(h.picks, o.Mapped); swap != nil {
			fix.Swapped, o.Mapped, h = swap, better, h.swapped(swap[0], swap[1])
		}
	}
	o.Paper, o.Matched = l.askPaper(h, o.Mapped), l.askMatch(h, o.Mapped)

	fix.Paper, fix.ArrivalUS, fix.LeftOut = o.Paper, wired.picks[l.Picker], wired.leftOut(l.Picker, o.Mapped)
	if answer, method := l.Trust.decide(o); method != "" {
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
	doubtful := !mapped.Sound || h.unlike > octave/2
	from := func(m *match.Matcher, first gauss.Normal) *match.Answer {
		return m.Locate(h.signal, l.Map.ContactUS(h.picks, panel.PointAt(first.Mean)), first, m == l.Coarse && doubtful)
	}
	coarse := from(l.Coarse, mapped.Normal)
	if coarse == nil {
		return nil
	}
	best := coarse
	if fine := from(l.Fine, coarse.Normal); fine != nil && fine.Cov.Det() < coarse.Cov.Det() {
		best = fine
	}
	return best
}

// doubt scales every stage's covariance. A softer hit has less detail, so more
// of a model's error passes for a shift.
func (h hit) doubt() float64 { return 1 + 2*h.unlike*h.unlike }

// bandHz returns the band that the hit was heard at, or a usual one for a row of arrival times.
func (h hit) bandHz() float64 {
	if h.signal == nil {
		return 1e4
	}
	return h.signal.BandHz
}

func (h hit) swapped(a, b int) hit {
	if h.picks = h.picks.Swapped(a, b); h.signal != nil {
		h.signal = h.signal.Swapped(a, b)
	}
	return h
}

// leftOut says, for each sensor, why it played no part.
func (h hit) leftOut(picker int, mapped *travel.Answer) []impact.LeftOut {
	leftOut := make([]impact.LeftOut, len(h.picks[picker]))
	if h.signal != nil {
		copy(leftOut, h.signal.LeftOut)
	}
	for j, us := range h.picks[picker] {
		if leftOut[j] == "" && (math.IsNaN(us) || mapped != nil && mapped.BadPick == j) {
			leftOut[j] = impact.BadPick
		}
	}
	return leftOut
}
