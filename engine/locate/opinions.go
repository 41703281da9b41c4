package locate

import (
	"math"
	"slices"

	"panelwatch/engine/arrival"
	"panelwatch/engine/gauss"
	"panelwatch/engine/gp"
	"panelwatch/engine/locate/match"
	"panelwatch/engine/locate/travel"
	"panelwatch/engine/panel"
)

// opinions is what each stage makes of a hit; nil where it has none.
type opinions struct {
	Paper   *gp.Prediction
	Mapped  *travel.Answer
	Matched *match.Answer
	Doubt   float64 // scales their covariances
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

// askMatch refines the map's answer with the coarse matcher, and that with the fine one.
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

func (o opinions) doubted(n gauss.Normal) *gauss.Normal { return new(Scale{Times: o.Doubt}.of(n)) }

func (o opinions) byPaper() *gauss.Normal {
	if o.Paper == nil {
		return nil
	}
	return o.doubted(o.Paper.BIMA)
}

func (o opinions) byMap() *gauss.Normal {
	if o.Mapped == nil {
		return nil
	}
	return o.doubted(o.Mapped.Normal)
}

func (o opinions) byMatch() *gauss.Normal {
	if o.Matched == nil {
		return nil
	}
	return o.doubted(o.Matched.Normal)
}
