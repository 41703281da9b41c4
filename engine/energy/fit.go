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
)

// Estimator is what labelled references teach. It is safe for concurrent use.
type Estimator struct {
	Scale       Scale
	Joules      bool    // false if the references had only classes, so that energies are relative
	ModalMassKG float64 // the surrogate's unit of mass; 0 without references of known mass
	WindowS     float64

	Baseline Baseline
	Scatter  Scatter
	Noise    bands // the variance that noise adds to a typical reference's levels
	Library  Library

	Widen       float64 // what intervals must be stretched by to hold the references
	MisfitLimit float64 // the χ² beyond which a hit is unlike the references
	Hardest     impact.Class
	HardestLoud float64 // the loudness of a typical reference of that class

	MedianError float64  // of the references' energies at places left out, as a fraction
	Disagreeing []string // references left out because their signal belies their label
}

// sample is a reference as the estimator sees it.
type sample struct {
	*spectrum
	name    string
	label   impact.Label
	at      panel.Point
	joules  float64
	clipped bool
	place   int
}

// Fit learns from the references that have an energy or, failing that, a class.
// It returns nil if there are none.
func Fit(ctx context.Context, p *panel.Panel, references []impact.Reference) (*Estimator, error) {
	references = slices.DeleteFunc(slices.Clone(references), func(r impact.Reference) bool { return r.Capture == nil })
	e := &Estimator{Joules: slices.ContainsFunc(references, func(r impact.Reference) bool { return r.NormalJ() > 0 })}
	references = slices.DeleteFunc(references, func(r impact.Reference) bool {
		return e.Joules && !(r.NormalJ() > 0) || !e.Joules && !slices.Contains(impact.Graded, r.Class)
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
			name:     r.Name, label: r.Label, at: r.At, joules: r.NormalJ(), clipped: r.Capture.IsClipped(),
		}
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if !e.Joules {
		rankClasses(all, p)
	}
	samples := keep(all, func(s sample) bool { return !s.clipped && s.heardSteps >= enoughSteps })
	misses := e.learnPlaces(samples, p)
	if agreeing := e.dropDisagreeing(samples, misses); len(agreeing) < len(samples) {
		samples, misses = agreeing, e.learnPlaces(agreeing, p)
	}
	e.learnImpactors(ctx, samples, p)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	e.calibrate(samples, misses)
	e.learnClasses(all, p)
	return e, nil
}

// keep returns the samples that pass a test, or all if too few do.
func keep(samples []sample, good func(sample) bool) []sample {
	kept := slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return !good(s) })
	if len(kept) < min(len(samples), 3) {
		return slices.Clone(samples)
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
		var e Estimator
		excess := map[impact.Class][]float64{}
		for i, miss := range e.learnPlaces(samples, p) {
			class := samples[i].label.Class
			excess[class] = append(excess[class], dsp.Median(miss[:]))
		}
		for i, s := range samples {
			samples[i].joules *= math.Exp(2 * dsp.Median(excess[s.label.Class]))
		}
	}
}

// learnPlaces sets the baseline and the scatter, and returns by how much each
// sample exceeds what the other places predict.
func (e *Estimator) learnPlaces(samples []sample, p *panel.Panel) []bands {
	e.Baseline = fitBaseline(pool(samples, p), p)
	levels, mean := e.Baseline.levels(nil)
	placeMisses, misses := e.Baseline.misses(levels), make([]bands, len(samples))
	for i, s := range samples {
		misses[i] = s.perJoule()
		misses[i].add(-1, mean)
		misses[i].add(-1, levels[s.place])
		misses[i].add(1, placeMisses[s.place])
	}
	e.Scatter = newScatter(misses, len(levels))
	return misses
}

// perJoule returns a sample's log amplitudes for one joule.
func (s sample) perJoule() bands {
	level := logAmplitude(sum(s.signal, nil))
	for band := range level {
		level[band] -= math.Log(s.joules) / 2
	}
	return level
}

// dropDisagreeing leaves out references that are far louder or quieter than their labels.
func (e *Estimator) dropDisagreeing(samples []sample, misses []bands) []sample {
	off := make([]float64, len(samples))
	for i, miss := range misses {
		level, _, _ := e.Scatter.match(miss, bands{}, 1)
		off[i] = math.Abs(2 * level)
	}
	limit := max(8*dsp.Median(off), math.Log(1.6))
	var agreeing []sample
	for i, s := range samples {
		if off[i] > limit {
			e.Disagreeing = append(e.Disagreeing, s.name)
		} else {
			agreeing = append(agreeing, s)
		}
	}
	return agreeing
}

func (e *Estimator) learnImpactors(ctx context.Context, samples []sample, p *panel.Panel) {
	var logPower fine
	var level bands
	var noises [bandCount][]float64
	var logKG, known float64
	share := 1 / float64(len(samples))
	for _, s := range samples {
		for bin, power := range &s.fine {
			logPower[bin] += share * math.Log(power+1e-300)
		}
		level.add(share, s.perJoule())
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
	e.Library = newLibrary(ctx, p, &logPower, level, e.Noise, e.Baseline.Places)
	if known > 0 && e.Joules {
		e.ModalMassKG = math.Exp(logKG/known) / e.Library.Reference.mass()
	}
}

// calibrate sets the intervals and the test of likeness so that they hold the references.
func (e *Estimator) calibrate(samples []sample, misses []bands) {
	// An impactor a little heavier or softer must not bias the level, even if no reference was.
	const slack = 0.2 / gridStep
	table, by := e.Library.blend(e.Library.shares(nil)), e.Library.Reference
	for _, step := range []Impactor{{Mass: 1}, {Dwell: 1}} {
		change := table.at(Impactor{by.Mass + step.Mass, by.Dwell + step.Dwell}).Level
		change.add(-1, table.at(Impactor{by.Mass - step.Mass, by.Dwell - step.Dwell}).Level)
		e.Scatter.add(slack*slack/4, change)
	}
	var errors, scores, misfits []float64
	for i, s := range samples {
		_, noise := s.levels(nil)
		level, variance, misfit := e.Scatter.match(misses[i], noise, 1)
		errors, scores, misfits = append(errors, math.Abs(math.Expm1(2*level))), append(scores, math.Abs(level)/math.Sqrt(variance)), append(misfits, misfit)
	}
	// The scatter was fitted to these same places, which flatters few of them.
	few := 1 + priorPlaces/float64(len(e.Baseline.Places))
	e.MedianError = dsp.Median(errors)
	e.Widen = few * max(dsp.Quantile(scores, 0.95)/z95, 1)
	e.MisfitLimit = few * max(dsp.Quantile(misfits, 0.99), 2*bandCount)
}

func (e *Estimator) learnClasses(samples []sample, p *panel.Panel) {
	set := p.Limits
	if !e.Joules {
		set.WarningJ, set.DangerJ = 0, 0
	}
	samples = slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return slices.Contains(e.Disagreeing, s.name) })
	labels := make([]impact.Label, len(samples))
	for i, s := range samples {
		labels[i] = impact.Label{EnergyJ: s.joules, Class: s.label.Class}
	}
	e.Scale, e.Hardest = newScale(set, labels), impact.Safe
	var loudness []float64
	for _, s := range samples {
		class := e.Scale.class(s.joules)
		if class.Severity() > e.Hardest.Severity() {
			e.Hardest, loudness = class, nil
		}
		if class == e.Hardest {
			weights, _ := e.Baseline.weights(s.at)
			loudness = append(loudness, e.compare(s.spectrum, weights, nil).loudness())
		}
	}
	e.HardestLoud = dsp.Median(loudness)
}
