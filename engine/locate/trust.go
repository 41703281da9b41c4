package locate

import (
	"math"

	"panelwatch/engine/dsp"
	"panelwatch/engine/gauss"
	"panelwatch/engine/gp"
	"panelwatch/engine/locate/match"
	"panelwatch/engine/locate/travel"
	"panelwatch/engine/panel"
)

// The stages that can give the answer.
const (
	ByBIMA     = "bima"
	ByGeometry = "geometry"
	ByMap      = "travel-time map"
	ByMatch    = "waveform match"
)

// opinions is what each stage makes of a hit; nil where it has none.
type opinions struct {
	Paper   *gp.Prediction
	Mapped  *travel.Answer
	Matched *match.Answer
}

// Scale turns a stage's own covariance into an honest one.
type Scale struct {
	Times   float64
	PlusMM2 float64 // what no fit can see, such as where the references really landed
}

func (s Scale) of(n gauss.Normal) gauss.Normal {
	n.Cov = n.Cov.Scaled(s.Times).Plus(gauss.Round(s.PlusMM2))
	return n
}

// Trust is how far each stage's opinion held at places left out.
type Trust struct {
	Paper, Map, Match, Fused Scale
	PaperBest                bool // no other stage beat BIMA
}

// decide returns the product's answer and the stage that gave it, which is empty if none did.
func (t Trust) decide(o opinions) (gauss.Normal, string) {
	switch {
	case o.Paper != nil && (t.PaperBest || o.Mapped == nil):
		return t.Paper.of(o.Paper.BIMA), ByBIMA
	case o.Matched != nil:
		return t.Fused.of(t.fuse(o)), ByMatch
	case o.Mapped != nil:
		return t.Map.of(o.Mapped.Normal), ByMap
	}
	return gauss.Normal{}, ""
}

// fuse combines the match with the map. Either may be wildly wrong, so each is
// a t distribution, and the answer is the mode nearer the surer one.
func (t Trust) fuse(o opinions) gauss.Normal {
	const freedom, rounds = 3, 5
	matched, mapped := Scale{Times: t.Match.Times}.of(o.Matched.Normal), t.Map.of(o.Mapped.Normal)
	mapped.Cov = mapped.Cov.Scaled(2)
	fused := gauss.Combine(matched, mapped)
	doubted := func(n gauss.Normal) gauss.Normal {
		n.Cov = n.Cov.Scaled(1 + n.Mahalanobis2(fused.Mean)/freedom)
		return n
	}
	for range rounds {
		fused = gauss.Combine(doubted(matched), doubted(mapped))
	}
	return fused
}

// trial is the stages' opinions of a reference whose place they were not shown.
type trial struct {
	opinions
	truth panel.Point
}

// learnTrust sizes each stage's ellipse from trials.
func (tr *training) learnTrust(trials []trial) (t Trust) {
	floorMM, few := tr.floorMM(), 1+3/float64(len(tr.folds))
	scaleFor := func(opinion func(opinions) *gauss.Normal) Scale {
		var misses []gauss.Normal
		for _, trial := range trials {
			if n := opinion(trial.opinions); n != nil {
				misses = append(misses, gauss.Normal{Mean: n.Offset(trial.truth.XY()), Cov: n.Cov})
			}
		}
		s := fitScale(misses, floorMM)
		return Scale{few * s.Times, s.PlusMM2}
	}
	t.Paper = scaleFor(opinions.byPaper)
	t.Map = scaleFor(opinions.byMap)
	t.Match = scaleFor(opinions.byMatch)
	t.Fused = scaleFor(func(o opinions) *gauss.Normal {
		if o.Matched == nil {
			return nil
		}
		return new(t.fuse(o))
	})
	return t
}

func (o opinions) byPaper() *gauss.Normal {
	if o.Paper == nil {
		return nil
	}
	return &o.Paper.BIMA
}

func (o opinions) byMap() *gauss.Normal {
	if o.Mapped == nil {
		return nil
	}
	return &o.Mapped.Normal
}

func (o opinions) byMatch() *gauss.Normal {
	if o.Matched == nil {
		return nil
	}
	return &o.Matched.Normal
}

// fitScale returns the scale under which some misses are likeliest, widened
// or narrowed so that nine in ten lie inside their ellipse.
func fitScale(misses []gauss.Normal, floorMM float64) Scale {
	if len(misses) == 0 {
		return Scale{Times: 1, PlusMM2: floorMM * floorMM}
	}
	distances, squares := make([]float64, len(misses)), make([]float64, len(misses))
	measure := func(s Scale) (cost float64) {
		const freedom = 6
		for i, miss := range misses {
			miss = s.of(miss)
			distances[i], squares[i] = miss.Mahalanobis2([2]float64{}), miss.Mean[0]*miss.Mean[0]+miss.Mean[1]*miss.Mean[1]
			cost += math.Log(miss.Cov.Det())/2 + (freedom/2+1)*math.Log1p(distances[i]/freedom)
		}
		return cost
	}
	// Either part alone would explain the misses at these sizes; the search is over their shares.
	const medianDistance = 2 * math.Ln2
	measure(Scale{Times: 1})
	alone := Scale{dsp.Median(distances)/medianDistance + 1e-9, dsp.Median(squares) / medianDistance}
	best, least := alone, math.Inf(1)
	shares := []float64{0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 1, 1.4}
	for _, own := range shares {
		for _, plain := range shares {
			s := Scale{max(own*alone.Times, 0.3), plain*alone.PlusMM2 + floorMM*floorMM}
			if cost := measure(s); cost < least {
				best, least = s, cost
			}
		}
	}
	measure(best)
	// The quantile of a few misses is unsteady, so it may only widen what the likelihood gave.
	// Both have a margin, since hits in service vary more than references do.
	widen := max(dsp.Quantile(distances, 0.92)/panel.ChiSquared90, 1.1)
	return Scale{widen * best.Times, widen * best.PlusMM2}
}
