// Package energy says how hard a hit was: the energy of the blow's normal
// component with an interval, its contact time and peak force, and its class.
//
// A hit's spectrum, over what one joule of the references gives at the same
// place, is its force relative to theirs. If that is flat, the impactor is like
// theirs and the level is the energy. If not, a library of simulated impactors
// says which masses and tips would bend it so, and what energy each would need.
package energy

import (
	"context"
	"math"
	"slices"

	"panelwatch/engine/dsp"
	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/engine/parallel"
	"panelwatch/engine/wave"
)

// Estimator is what labelled references teach. It is safe for concurrent use.
type Estimator struct {
	Panel       *panel.Panel
	Scale       Scale
	Joules      bool    // false if the references had only classes, so that energies are relative
	ModalMassKG float64 // the surrogate's unit of mass; 0 without references of known mass
	WindowS     float64

	Spreading bands // the power of the distance by which each band falls off
	Baseline  Baseline
	Within    Scatter // of hits at one place: their mass, temperature and aim
	Between   Scatter // of a place about what the others predict, for a unit of the baseline's doubt
	Noise     bands   // the variance that noise adds to a typical reference's levels
	Library   *Library

	Widen       float64 // what intervals must be stretched by to hold the references
	MisfitLimit float64 // the χ² beyond which a hit is unlike the references
	Hardest     impact.Class
	HardestLoud float64 // the loudness of a typical reference of that class

	MedianError float64  // of the references' energies at places left out, as a fraction
	Crowded     bool     // references classed Safe are too near the limit to be called so
	Disagreeing []string // references left out because their signal belies their label
	OddClass    string   // the reference whose class is most at odds with the others', if any is
}

// sample is a reference as the estimator sees it.
type sample struct {
	*spectrum
	name    string
	label   impact.Label
	joules  float64
	capture *wave.Capture
	own     bands // what its impactor adds to the log amplitudes, over the typical one
	place   int
}

// Fit learns from the references that have an energy or a class.
// It returns nil if there are none.
func Fit(ctx context.Context, p *panel.Panel, references []impact.Reference) (*Estimator, error) {
	references = slices.DeleteFunc(slices.Clone(references), func(r impact.Reference) bool { return r.Capture == nil })
	e := &Estimator{Panel: p, Joules: slices.ContainsFunc(references, func(r impact.Reference) bool { return r.NormalJ() > 0 })}
	references = slices.DeleteFunc(references, func(r impact.Reference) bool {
		return !(r.NormalJ() > 0) && !slices.Contains(impact.Graded, r.Class)
	})
	if len(references) == 0 {
		return nil, nil
	}
	var lengthsS []float64
	for _, r := range references {
		lengthsS = append(lengthsS, float64(r.Capture.Len()-r.Capture.Trigger)/r.Capture.RateHz)
	}
	e.WindowS = min(dsp.Quantile(lengthsS, 0.2), fullWindowS)
	all := parallel.Map(ctx, references, func(r impact.Reference) sample {
		return sample{
			spectrum: newSpectrum(r.Capture, e.WindowS),
			name:     r.Name, label: r.Label, capture: r.Capture, joules: r.NormalJ(),
		}
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if !e.Joules {
		rankClasses(all, p)
	}
	samples := slices.DeleteFunc(slices.Clone(all), func(s sample) bool { return s.joules == 0 })
	samples = keep(samples, func(s sample) bool { return !s.capture.IsClipped() && s.heardSteps >= enoughSteps })
	if e.learnImpactors(ctx, samples, p); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	e.Spreading = fitSpreading(samples, p)
	for _, s := range all {
		s.heardFrom(p, s.label.At, e.Spreading)
	}
	checks := e.learnPlaces(samples, p)
	for range 3 { // wrong labels at one place can shield one another
		wrong := e.disagreeing(samples, checks)
		if len(wrong) == 0 {
			break
		}
		isWrong := func(s sample) bool { return wrong[s.spectrum] }
		samples, all = slices.DeleteFunc(samples, isWrong), slices.DeleteFunc(all, isWrong)
		checks = e.learnPlaces(samples, p)
	}
	e.calibrate(checks)
	e.learnClasses(all, p)
	return e, nil
}

// keep returns the samples that pass a test, or all if too few do.
func keep(samples []sample, good func(sample) bool) []sample {
	kept := slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return !good(s) })
	if len(kept) < min(len(samples), 3) {
		return samples
	}
	return kept
}

// rankClasses gives the references of each class the same made-up energy, in
// proportion to how loud they are where they were struck.
func rankClasses(samples []sample, p *panel.Panel) {
	for i := range samples {
		samples[i].joules = 1
	}
	for range 4 {
		excess := map[impact.Class][]float64{}
		for i, miss := range crossCheck(samples, p).misses {
			class := samples[i].label.Class
			excess[class] = append(excess[class], dsp.Median(miss[:]))
		}
		for i, s := range samples {
			samples[i].joules *= math.Exp(2 * dsp.Median(excess[s.label.Class]))
		}
	}
}

// perJoule returns the logs of a sample's amplitudes, brought to one joule.
func (s sample) perJoule(amplitudes bands) bands {
	level := logOf(amplitudes)
	level.add(-0.5, uniform(math.Log(s.joules)))
	return level
}

func (e *Estimator) learnImpactors(ctx context.Context, samples []sample, p *panel.Panel) {
	var level, power bands
	var noises [bandCount][]float64
	var logKG, known float64
	for _, s := range samples {
		for _, signal := range s.signal {
			for band, amplitude := range signal {
				power[band] += amplitude * amplitude / s.joules
			}
		}
		_, noise := s.levels(nil)
		for band, variance := range noise {
			noises[band] = append(noises[band], variance)
		}
		if s.label.MassKG > 0 {
			logKG, known = logKG+math.Log(s.label.MassKG), known+1
		}
	}
	for band := range e.Noise {
		e.Noise[band] = dsp.Median(noises[band])
	}
	level.add(0.5, logOf(power))
	e.Library = newLibrary(ctx, p, lowestOmega(samples, e.WindowS), pool(samples, p))
	e.Library.recognise(level, e.Noise)
	if known > 0 && e.Joules {
		e.ModalMassKG = math.Exp(logKG/known) / e.Library.Reference.mass()
	}
}

func (e *Estimator) learnClasses(samples []sample, p *panel.Panel) {
	set := p.Limits
	if !e.Joules {
		set.WarningJ, set.DangerJ = 0, 0
	}
	asLabelled := func(s sample) comparison { return e.compare(s.spectrum, &panel.Estimate{Point: s.label.At}, nil) }
	labels := make([]impact.Label, len(samples))
	for i, s := range samples {
		if s.joules == 0 { // it has only a class, among others that have an energy
			samples[i].joules = math.Exp(e.weigh(asLabelled(s)).logJ)
		}
		labels[i] = impact.Label{EnergyJ: samples[i].joules, Class: s.label.Class}
	}
	e.Scale, e.Hardest = newScale(set, labels), impact.Safe
	if set != p.Limits {
		e.Scale.SafeJ = 0 // the panel's limits cannot be applied, and may be stricter
	}
	if set.WarningJ == 0 || set.DangerJ == 0 { // the classes set a limit
		e.OddClass = oddestClass(samples)
	}
	var loudness []float64
	for _, s := range samples {
		class := e.Scale.class(s.joules)
		if class.Severity() > e.Hardest.Severity() {
			e.Hardest, loudness = class, nil
		}
		e.Crowded = e.Crowded || s.label.Class == impact.Safe && s.joules*math.Exp(z95*leastSigma) >= e.Scale.SafeJ
		if class == e.Hardest {
			loudness = append(loudness, asLabelled(s).loudness())
		}
	}
	e.HardestLoud = dsp.Median(loudness)
}
