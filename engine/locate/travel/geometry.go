package travel

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/gauss"
	"panelwatch/engine/panel"
)

// layups are the anisotropies along cos 2θ that a panel with no references may have, and their odds.
var layups = []struct{ anisotropy, odds float64 }{{0, 12}, {-0.08, 2}, {0.08, 2}, {-0.18, 1}, {0.18, 1}}

// LocateByGeometry places a hit with no references, from the rows of picks
// that were made at a band. It returns nil if too few sensors have an arrival.
func LocateByGeometry(p *panel.Panel, picks Picks, bandHz float64) *Answer {
	// Flexural waves in a few millimetres of laminate, until the faster in-plane waves are heard first.
	slownessUSPerMM := max(50/math.Sqrt(bandHz), 0.15)
	const errorShare, speedSpread = 0.015, 0.5 // that slowness is only a guess, so the speed is left almost free
	errorMM := errorShare * p.DiagonalMM()
	var terms []Term
	for picker, row := range picks {
		if row != nil {
			terms = append(terms, Term{picker, slownessUSPerMM, errorMM * errorMM})
		}
	}

	var answers []*Answer
	var parts []gauss.Normal
	var logWeights []float64
	for _, layup := range layups {
		m := newMap(p)
		m.Terms, m.SpeedSpread, m.Data.Anisotropy[0] = terms, speedSpread, layup.anisotropy
		a := m.Locate(picks, 0)
		if a == nil {
			return nil
		}
		answers, parts = append(answers, a), append(parts, a.Normal)
		// The cost is a mean over the pickers, which together are worth about two.
		logWeights = append(logWeights, math.Log(layup.odds)-2*a.cost)
	}
	best := answers[floats.MaxIdx(logWeights)]
	best.Normal = gauss.Mix(gauss.Weights(logWeights), parts)
	return best
}
