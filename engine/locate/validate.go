package locate

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"panelwatch/engine/dsp"
	"panelwatch/engine/gauss"
	"panelwatch/engine/panel"
	"panelwatch/engine/parallel"
)

// fold is some places that are left out together.
type fold struct {
	places   map[panel.Point]bool
	examples []int // all those struck there
	sampled  []int // those that the costlier stages are tried on
}

func (f fold) holds(at panel.Point) bool { return f.places[at] }

// makeFolds leaves out one place at a time or, where there are many, a
// scattering of them. Mirror images go together: on a symmetric panel they have
// the same paths, and each would give the other away.
func (t *training) makeFolds() []fold {
	const (
		mostAlone   = 50  // places; each fold costs a fit
		scattered   = 10  // folds, beyond that
		mostSampled = 140 // examples, over all the folds
	)
	kinds := t.Map.Data.MirrorImages(t.Places)
	folds := make([]fold, len(kinds))
	if len(t.Places) > mostAlone {
		folds = folds[:min(scattered, len(folds))]
	}
	foldOf := map[panel.Point]*fold{}
	for turn, kind := range rand.New(rand.NewPCG(1, 2)).Perm(len(kinds)) {
		f := &folds[turn%len(folds)]
		if f.places == nil {
			f.places = map[panel.Point]bool{}
		}
		for _, place := range kinds[kind] {
			f.places[place], foldOf[place] = true, f
		}
	}
	for i, e := range t.examples {
		foldOf[e.at].examples = append(foldOf[e.at].examples, i)
	}
	for i := range folds {
		folds[i].sampled = dsp.Sample(folds[i].examples, mostSampled/len(folds))
	}
	return folds
}

// isSparse reports whether the places are too few for leaving one out to prove
// much: the hyperparameters, which were fitted to them all, remember it.
func (t *training) isSparse() bool {
	const leastProving = 8
	return len(t.Places) < leastProving
}

// retry returns the training with one more stage's opinions of the sampled
// examples. For each fold, prepare returns what adds an opinion to an example's trial.
func (t *training) retry(prepare func(fold) func(example int, trial *trial)) *training {
	rival := *t
	rival.Locator, rival.trials = new(*t.Locator), slices.Clone(t.trials)
	parallel.Each(t.ctx, t.folds, func(f fold) {
		ask := prepare(f)
		for _, i := range f.sampled {
			ask(i, &rival.trials[i])
		}
	})
	return &rival
}

// answer returns the product's answer, or nil.
func (t *training) answer(o opinions) *gauss.Normal {
	if answer, method := t.Trust.decide(o); method != "" {
		return &answer
	}
	return nil
}

// sampled returns the trials on which every stage was tried.
func (t *training) sampled() (trials []trial) {
	for _, f := range t.folds {
		for _, i := range f.sampled {
			trials = append(trials, t.trials[i])
		}
	}
	return trials
}

// errorsMM returns an opinion's error on each sampled trial. Having none counts
// as pointing at the middle of the plate.
func (t *training) errorsMM(opinion func(opinions) *gauss.Normal) (errors []float64) {
	for _, trial := range t.sampled() {
		at := panel.Point{XMM: t.Panel.WidthMM / 2, YMM: t.Panel.HeightMM / 2}
		if n := opinion(trial.opinions); n != nil && !math.IsNaN(n.Mean[0]+n.Mean[1]) {
			at = panel.PointAt(n.Mean)
		}
		errors = append(errors, at.DistanceMM(trial.truth))
	}
	return errors
}

func (t *training) errorMM(opinion func(opinions) *gauss.Normal) float64 {
	return stat.Mean(t.errorsMM(opinion), nil)
}
