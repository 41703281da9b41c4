package energy

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// How far the surrogate is trusted. These are standard deviations of logs,
// set so that intervals hold on simulated panels of many sizes.
const (
	staticSigma    = 0.05 // of a band well below the first resonance, which is the impulse
	resonantSigma  = 0.2  // of any other band
	shortfallSigma = 0.12 // more, for each unit by which the band falls short of the hit's strongest
	heavierSigma   = 0.08 // of the energy, for each unit of log mass
	softerSigma    = 0.02 // and of log dwell
	referenceDoubt = 0.3  // of the references' mass
	tempering      = 2.5  // 2 would take the bands' errors to be independent
)

// The prior on log mass, against the references'. A soft tip hides its mass,
// which is then taken to be near the lighter references'; a hard one shows it.
const (
	alikeShare, alikeSigma = 0.85, 0.2
	softestAlike           = 2.3 // a contact over ten times theirs could be anything
	anyMass, anySigma      = 1, 2
)

// explanation is what the library makes of a hit.
type explanation struct {
	interval
	strange float64 // how far the impactor is from the references', in log mass and dwell
	contact float64 // in steps
	peak    float64 // the force for a unit of energy, in the surrogate's units
	history history
}

// candidate is one impactor that might have struck.
type candidate struct {
	Impactor
	misfit, logJ, logContact, logPeak float64
	heavier, softer, prior            float64 // in logs, against the references' impactor
}

// explain weighs every impactor by how well it accounts for a hit's excess over the baseline.
func (l *Library) explain(excess, variance bands) explanation {
	variance.add(1, l.inexactness(excess, variance))
	weights := inverse(variance)
	// The references' own mass is only known roughly, so three are tried.
	var references [3]Impactor
	priors := [3]float64{0.6, 1, 0.6}
	var heard [3]bands // the hit, as the surrogate would have heard it
	for n := range references {
		references[n] = Impactor{l.Reference.Mass + float64(n-1)*referenceDoubt/gridStep, l.Reference.Dwell}
		heard[n] = l.at(references[n]).Level
		heard[n].add(1, excess)
	}
	var candidates []candidate
	least := math.Inf(1)
	hopeless := func(misfit float64) bool { return misfit+freedom > 6*(least+freedom) }
	l.each(func(by Impactor, b *Blow) {
		for n, reference := range references {
			level, misfit := match(&heard[n], &b.Level, &weights)
			least = min(least, misfit)
			if !hopeless(misfit) {
				candidates = append(candidates, candidate{
					Impactor: by, misfit: misfit, logJ: 2 * level, logContact: b.LogContact, logPeak: b.LogPeak + level,
					heavier: (by.Mass - reference.Mass) * gridStep, softer: (by.Dwell - reference.Dwell) * gridStep, prior: priors[n],
				})
			}
		}
	})
	return l.summarise(slices.DeleteFunc(candidates, func(c candidate) bool { return hopeless(c.misfit) }))
}

// inexactness returns the variance of the surrogate's error in each band.
func (l *Library) inexactness(excess, noise bands) (variance bands) {
	top := excess[0]
	for band, v := range noise {
		if v < 1 {
			top = max(top, excess[band])
		}
	}
	for band, level := range excess {
		floor := resonantSigma
		if 2*math.Pi*topBin(band)/steps < 0.8*l.LowestOmega {
			floor = staticSigma
		}
		variance[band] = floor*floor + shortfallSigma*shortfallSigma*(top-level)*(top-level)
	}
	return variance
}

// freedom makes the likelihood heavy-tailed, so that a hit that fits nothing well leaves many impactors in play.
const freedom = 6

func (l *Library) summarise(candidates []candidate) explanation {
	weights, logJ := make([]float64, len(candidates)), make([]float64, len(candidates))
	var total, logContact, logPeak, heavier, softer float64
	var h history
	for i, c := range candidates {
		alike := alikeShare * math.Exp(-4*max(c.softer-softestAlike, 0))
		prior := c.prior * (alike*bell(c.heavier-l.Lighter, alikeSigma) + (1-alikeShare)*bell(c.heavier-anyMass, anySigma))
		w := prior * math.Pow(1+c.misfit/freedom, -(freedom+bandCount)/tempering)
		weights[i], logJ[i], total = w, c.logJ, total+w
		logContact, logPeak = logContact+w*c.logContact, logPeak+w*c.logPeak
		floats.AddScaled(h[:], w, l.Histories[int(c.Mass)][int(c.Dwell)][:])
		heavier, softer = heavier+w*math.Abs(c.heavier), softer+w*math.Abs(c.softer)
	}
	stat.SortWeighted(logJ, weights)
	quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, logJ, weights) }
	middle := quantile(0.5)
	// The heavy tails make the outer twentieths wide enough for a 95% interval.
	return explanation{
		interval: interval{middle, middle - quantile(0.05), quantile(0.95) - middle}.widened(math.Hypot(heavierSigma*heavier, softerSigma*softer) / total),
		strange:  math.Hypot(heavier, softer) / total, contact: math.Exp(logContact / total), peak: math.Exp(logPeak/total - middle/2), history: h,
	}
}

func bell(x, width float64) float64 { return math.Exp(-x*x/(2*width*width)) / width }
