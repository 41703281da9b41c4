package locate

import (
	"panelwatch/engine/gauss"
	"panelwatch/engine/panel"
)

// The stages that can give the answer.
const (
	ByBIMA     = "bima"
	ByGeometry = "geometry"
	ByMap      = "travel-time map"
	ByMatch    = "waveform match"
)

// Trust is how far each stage's opinion held at places left out.
type Trust struct {
	Paper, Map, Match, Fused Scale
	PaperBest                bool // no other stage beat BIMA
}

// decide returns the product's answer and the stage that gave it, which is empty if none did.
func (t Trust) decide(o opinions) (gauss.Normal, string) {
	const vaguer = 10 // BIMA cannot tell when a hit suits it badly, so the map must be far less sure to yield
	paper, mapped := o.byPaper(), o.byMap()
	switch {
	case paper != nil && (t.PaperBest || mapped == nil):
	case o.Matched != nil:
		return t.Fused.of(t.fuse(o)), ByMatch
	case mapped == nil:
		return gauss.Normal{}, ""
	case paper == nil || t.Map.of(*mapped).Cov.Det() < vaguer*t.Paper.of(*paper).Cov.Det():
		return t.Map.of(*mapped), ByMap
	}
	return t.Paper.of(*paper), ByBIMA
}

// fuse combines the match with the map. Either may be wildly wrong, so each is
// a t distribution, and the answer is the mode nearer the surer one.
func (t Trust) fuse(o opinions) gauss.Normal {
	const freedom, rounds = 3, 5
	// The two share the landing scatter, which Fused adds once, and read the same signal, so the map counts half.
	matched, mapped := Scale{Times: t.Match.Times}.of(*o.byMatch()), Scale{Times: 2}.of(t.Map.of(*o.byMap()))
	fused := gauss.Combine(matched, mapped)
	tailed := func(n gauss.Normal) gauss.Normal {
		n.Cov = n.Cov.Scaled(1 + n.Mahalanobis2(fused.Mean)/freedom)
		return n
	}
	for range rounds {
		fused = gauss.Combine(tailed(matched), tailed(mapped))
	}
	return fused
}

// trial is the stages' opinions of a reference whose place they were not shown.
type trial struct {
	opinions
	truth panel.Point
}

// learnTrust sizes each stage's ellipse from the trials.
func (t *training) learnTrust() (trust Trust) {
	// The same places chose the pickers and hyperparameters, which flatters a model the more the fewer they are.
	trials, few := t.sampled(), 1+3/float64(len(t.folds))
	scaleFor := func(opinion func(opinions) *gauss.Normal) Scale {
		var misses []gauss.Normal
		for _, trial := range trials {
			if n := opinion(trial.opinions); n != nil {
				misses = append(misses, gauss.Normal{Mean: n.Offset(trial.truth.XY()), Cov: n.Cov})
			}
		}
		s := fitScale(misses, t.floorMM())
		return Scale{few * s.Times, s.PlusMM2}
	}
	trust.Paper = scaleFor(opinions.byPaper)
	if t.isSparse() { // BIMA knows no geometry, so between so few places it may be off by half their spacing
		trust.Paper.PlusMM2 = max(trust.Paper.PlusMM2, t.Panel.WidthMM*t.Panel.HeightMM/float64(len(t.Places))/4)
	}
	trust.Map = scaleFor(opinions.byMap)
	trust.Match = scaleFor(opinions.byMatch)
	trust.Fused = scaleFor(func(o opinions) *gauss.Normal {
		if o.Matched == nil {
			return nil
		}
		return new(trust.fuse(o))
	})
	return trust
}
