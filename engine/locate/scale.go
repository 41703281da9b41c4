package locate

import (
	"math"

	"panelwatch/engine/dsp"
	"panelwatch/engine/gauss"
	"panelwatch/engine/panel"
)

// Scale turns a stage's own covariance into an honest one.
type Scale struct {
	Times   float64
	PlusMM2 float64 // what no fit can see, such as where the references really landed
}

func (s Scale) of(n gauss.Normal) gauss.Normal {
	n.Cov = n.Cov.Scaled(s.Times).Plus(gauss.Round(s.PlusMM2))
	return n
}

// fitScale takes misses as offsets from the truth, with the covariances claimed.
// It returns the scale under which they are likeliest, widened
// until nine in ten lie inside their ellipse.
func fitScale(misses []gauss.Normal, floorMM float64) Scale {
	if len(misses) == 0 {
		return Scale{Times: 1, PlusMM2: floorMM * floorMM}
	}
	distances, squares := make([]float64, len(misses)), make([]float64, len(misses))
	measure := func(s Scale) (cost float64) {
		const freedom = 6 // of a t distribution, so that one wild miss does not set the scale
		for i, miss := range misses {
			miss = s.of(miss)
			distances[i], squares[i] = miss.Mahalanobis2([2]float64{}), miss.Mean[0]*miss.Mean[0]+miss.Mean[1]*miss.Mean[1]
			cost += math.Log(miss.Cov.Det())/2 + (freedom/2+1)*math.Log1p(distances[i]/freedom)
		}
		return cost
	}
	// Either part alone would explain the misses at these sizes; the search is over their shares.
	const medianDistance = 2 * math.Ln2 // of a two-dimensional Gaussian, squared
	measure(Scale{Times: 1})
	alone := Scale{dsp.Median(distances)/medianDistance + 1e-9, dsp.Median(squares) / medianDistance}
	const leastTimes = 0.7 // so that a hit which fits badly always gets a wider ellipse
	best, least := alone, math.Inf(1)
	shares := []float64{0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 1, 1.4}
	for _, own := range shares {
		for _, plain := range shares {
			s := Scale{max(own*alone.Times, leastTimes), plain*alone.PlusMM2 + floorMM*floorMM}
			if cost := measure(s); cost < least {
				best, least = s, cost
			}
		}
	}
	measure(best)
	// The quantile of a few misses is unsteady, so it may only widen what the likelihood gave.
	// Both have a margin, since hits in service vary more than references do.
	const inside, margin = 0.92, 1.1
	widen := max(dsp.Quantile(distances, inside)/panel.ChiSquared90, margin)
	return Scale{widen * best.Times, widen * best.PlusMM2}
}
