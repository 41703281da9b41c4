package locate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"panelwatch/engine/arrival"
	"panelwatch/engine/dsp"
	"panelwatch/engine/gauss"
	"panelwatch/engine/impact"
	"panelwatch/engine/locate/bima"
	"panelwatch/engine/locate/match"
	"panelwatch/engine/locate/travel"
	"panelwatch/engine/panel"
	"panelwatch/engine/parallel"
)

// The number of places that references may have been struck at. Training is cubic in it.
const (
	minPlaces = 4
	maxPlaces = 1000
)

// example is a reference as the stages hear it.
type example struct {
	hit
	index int // among the references
	at    panel.Point
}

// training is one pass over some examples.
type training struct {
	*Locator
	ctx      context.Context
	examples []example
	folds    []fold
	trials   []trial // one an example
}

// Train learns a panel from its references. progress may be nil.
func Train(ctx context.Context, p *panel.Panel, references []impact.Reference, progress func(done, total int)) (*Locator, *Report, error) {
	t, report := &training{Locator: &Locator{Panel: p}, ctx: ctx}, &Report{}
	steps := []func() error{
		func() error { return t.hearAll(references, report) },
		t.fitMap,
		func() error { return t.dropMislabelled(report) },
		t.fitPaper,
		t.fitMatch,
	}
	for done, step := range steps {
		if progress != nil {
			progress(done, len(steps))
		}
		if err := step(); ctx.Err() != nil {
			return nil, nil, ctx.Err()
		} else if err != nil {
			return nil, nil, err
		}
	}
	t.Trust = t.learnTrust()
	t.Trust.PaperBest = t.Paper != nil && !t.isSparse() && t.errorMM(opinions.byPaper) < t.errorMM(t.answer)
	t.describe(report)
	return t.Locator, report, nil
}

// floorMM is the least error that an ellipse claims: no hit is aimed better.
func (t *training) floorMM() float64 { return t.Panel.DiagonalMM() / 1000 }

// hearAll picks every reference's arrivals, at the band that is usual among them.
func (t *training) hearAll(references []impact.Reference, report *Report) error {
	dominantHz := parallel.Map(t.ctx, references, func(r impact.Reference) float64 {
		if r.Capture == nil {
			return math.NaN()
		}
		return arrival.DominantHz(r.Capture, t.Panel)
	})
	if usual := dsp.Median(dominantHz); usual > 0 {
		t.BandHz = usual
	}
	hits := parallel.Map(t.ctx, parallel.Indices(len(references)), func(i int) hit {
		switch r := references[i]; {
		case r.Capture != nil:
			return t.hear(r.Capture, dominantHz[i], func(int) bool { return true })
		case t.BandHz > 0:
			return tabled(r.ArrivalUS)
		default: // with no waveforms at all, there are no pickers to choose among
			return hit{picks: travel.Picks{r.ArrivalUS}}
		}
	})
	for i, r := range references {
		if slices.ContainsFunc(hits[i].picks, func(row []float64) bool { return arrival.Count(row) >= panel.MinSensors }) {
			t.examples = append(t.examples, example{hits[i], i, r.At})
		} else {
			report.Unused = append(report.Unused, Unused{i, "fewer than three sensors have an arrival"})
		}
	}
	if len(t.examples) < minPlaces && len(references) >= minPlaces {
		return fmt.Errorf("%d of the %d references reach fewer than three sensors; check the sensors and their leads, or tap harder", len(report.Unused), len(references))
	}
	return nil
}

// fitMap fits the travel-time map, and tries it on every example.
func (t *training) fitMap() (err error) {
	examples := make([]travel.Example, len(t.examples))
	for i, e := range t.examples {
		examples[i] = travel.Example{At: e.at, Picks: e.picks}
	}
	t.Places = panel.Places(t.examples, func(e example) panel.Point { return e.at })
	switch count := len(t.Places); {
	case count < minPlaces:
		return fmt.Errorf("the usable references lie at %d places, and a model needs %d; tap a grid of nine or more", count, minPlaces)
	case count > maxPlaces:
		return fmt.Errorf("the references lie at %d places, more than the %d allowed; keep an even spread of them", count, maxPlaces)
	case inOneLine(t.Places):
		return errors.New("the references all lie along one line; tap a grid that covers the panel both ways")
	}
	if t.Map, err = travel.Fit(t.Panel, examples, t.BandHz); err != nil {
		return err
	}
	t.folds, t.trials = t.makeFolds(), make([]trial, len(t.examples))
	parallel.Each(t.ctx, t.folds, func(f fold) {
		rest := t.Map.Without(f.holds)
		for _, i := range f.examples {
			e := t.examples[i]
			t.trials[i] = trial{opinions{Doubt: e.doubt(), Mapped: rest.Locate(e.picks, e.unlike)}, e.at}
		}
	})
	return nil
}

// dropMislabelled refits without the examples that the others place surely, and far, from their label.
func (t *training) dropMislabelled(report *Report) error {
	const (
		farther, floors = 8, 20 // times the median error, and the least that an ellipse claims
		unlikely        = 50    // a squared Mahalanobis distance
		mostShare       = 0.2   // if more seem wrong, it is the map that is
	)
	scale := t.learnTrust().Map
	limitMM := max(farther*dsp.Median(t.errorsMM(opinions.byMap)), floors*t.floorMM())
	var kept []example
	var dropped []Unused
	for i, e := range t.examples {
		if mapped := t.trials[i].Mapped; mapped != nil {
			heard := panel.PointAt(mapped.Mean)
			if offMM := heard.DistanceMM(e.at); offMM > limitMM && scale.of(mapped.Normal).Mahalanobis2(e.at.XY()) > unlikely {
				dropped = append(dropped, Unused{e.index, fmt.Sprintf("labelled x %.0f, y %.0f mm, but heard %.0f mm away, at x %.0f, y %.0f; check its label",
					e.at.XMM, e.at.YMM, offMM, heard.XMM, heard.YMM)})
				continue
			}
		}
		kept = append(kept, e)
	}
	if len(dropped) == 0 || float64(len(dropped)) > mostShare*float64(len(t.examples)) {
		return nil
	}
	t.examples, report.Unused = kept, append(report.Unused, dropped...)
	return t.fitMap()
}

// fitPaper fits BIMA on the first of the paper's pickers, or on one that serves it clearly better.
// On a panel so large that no three sensors hear much of it, the other stages do without.
func (t *training) fitPaper() error {
	const clearly = 0.7 // a few left-out places rank pickers mostly by chance
	least := math.Inf(1)
	for k := range t.examples[0].picks {
		if p := arrival.Pickers[k]; p.AIC || p.Level != arrival.PaperLevel {
			continue
		}
		rows, at := make([][]float64, len(t.examples)), make([]panel.Point, len(t.examples))
		for i, e := range t.examples {
			rows[i], at[i] = e.picks[k], e.at
		}
		model, err := bima.Fit(rows, at, bima.Options{})
		if err != nil {
			continue
		}
		rival := t.retry(func(f fold) func(int, *trial) {
			l := Locator{Picker: k, Paper: model.Without(f.holds)}
			return func(i int, trial *trial) { trial.Paper = l.askPaper(t.examples[i].hit, trial.Mapped) }
		})
		if errorMM := rival.errorMM(opinions.byPaper); errorMM < least {
			least, t.Picker, t.Paper, t.trials = clearly*errorMM, k, model, rival.trials
		}
	}
	return nil
}

// fitMatch adds waveform matching if the references predict one another's waveforms.
func (t *training) fitMatch() error {
	// Left-out places are much farther from the references than real hits are,
	// which hurts matching most. So it need only come near the map there.
	const mostMisfit, worseBy = 0.3, 2.5
	alike := t.alike()
	if len(alike) < len(t.Places)*2/3 {
		return nil
	}
	coarse, fine := match.Windows(t.BandHz, t.Map.CrossingS())
	matchers := parallel.Map(t.ctx, []match.Window{coarse, fine}, func(w match.Window) *match.Matcher {
		return match.Fit(t.Map.Data.Layout, t.Map.Terms[0].SlownessUSPerMM, w, alike)
	})
	rival := t.retry(func(f fold) func(int, *trial) {
		l := Locator{Map: t.Map, Coarse: matchers[0].Without(f.holds), Fine: matchers[1].Without(f.holds)}
		return func(i int, trial *trial) {
			if len(l.Fine.Data.Places) > 0 {
				trial.Matched = l.askMatch(t.examples[i].hit, trial.Mapped)
			}
		}
	})
	rival.Trust = rival.learnTrust()
	var misfits []float64
	for _, trial := range rival.sampled() {
		misfits = append(misfits, misfit(trial.Matched))
	}
	if dsp.Median(misfits) < mostMisfit && rival.errorMM(rival.answer) < worseBy*t.errorMM(opinions.byMap) {
		t.Coarse, t.Fine, t.UsualMisfit, t.trials = matchers[0], matchers[1], dsp.Median(misfits), rival.trials
	}
	return nil
}

// alike returns the examples made with much the usual impactor. If they are too
// many, it keeps at least one at each place, and as many at one as at another.
func (t *training) alike() (kept []match.Example) {
	const unlike, most = 1.4, 200 // unlike is a factor in dominant frequency
	var all []match.Example
	byPlace := map[panel.Point][]match.Example{}
	for _, e := range t.examples {
		if contactUS := t.Map.ContactUS(e.picks, e.at); e.signal != nil && e.unlike < math.Log(unlike) && !math.IsNaN(contactUS) {
			one := match.Example{At: e.at, Signal: e.signal, ContactUS: contactUS}
			all, byPlace[e.at] = append(all, one), append(byPlace[e.at], one)
		}
	}
	for _, place := range panel.Places(all, func(e match.Example) panel.Point { return e.At }) {
		kept = append(kept, dsp.Sample(byPlace[place], max(most/len(byPlace), 1))...)
	}
	return kept
}

// inOneLine reports whether places spread less than a fiftieth as far one way as the other.
func inOneLine(places []panel.Point) bool {
	parts, weights := make([]gauss.Normal, len(places)), make([]float64, len(places))
	for i, place := range places {
		parts[i].Mean, weights[i] = place.XY(), 1/float64(len(places))
	}
	major, minor, _ := panel.EstimateOf(gauss.Mix(weights, parts)).Ellipse90()
	return minor < major/50
}
