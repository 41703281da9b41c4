package evaluate

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
)

func shuffled(count int) []int { return rand.New(rand.NewPCG(1, 2)).Perm(count) }

// ByPlace deals the places into at most the given number of folds, and returns
// a split that tests each. No hit is tested against a reference at its own place.
func ByPlace(hits []impact.Reference, folds int) ([]Split, error) {
	const leastPlaces = 4
	places := placesOf(hits)
	if len(places) < leastPlaces {
		return nil, fmt.Errorf("cross-validation needs hits at %d or more places, and these are at %d; add places, or test a model with --model", leastPlaces, len(places))
	}
	splits, foldOf := make([]Split, min(folds, len(places))), map[panel.Point]int{}
	for i, place := range shuffled(len(places)) {
		foldOf[places[place]] = i % len(splits)
	}
	for fold := range splits {
		splits[fold] = divide(hits, func(i int) bool { return foldOf[hits[i].At] != fold })
	}
	return splits, nil
}

// byShare trains on a share of each class, drawn at random, and tests on the
// rest. A larger share holds every smaller one.
func byShare(hits []impact.Reference, share float64) Split {
	wanted, chosen := map[impact.Class]float64{}, make([]bool, len(hits))
	for _, hit := range hits {
		wanted[hit.Class]++
	}
	for class, count := range wanted {
		wanted[class] = max(min(math.Round(share*count), count-1), 1)
	}
	for _, i := range shuffled(len(hits)) {
		chosen[i] = wanted[hits[i].Class] > 0
		wanted[hits[i].Class]--
	}
	return divide(hits, func(i int) bool { return chosen[i] })
}

func divide(hits []impact.Reference, isReference func(i int) bool) (s Split) {
	for i, hit := range hits {
		if isReference(i) {
			s.References = append(s.References, hit)
		} else {
			s.Hits = append(s.Hits, hit)
		}
	}
	return s
}

// everything returns each of the experiment's hits and references once.
func (e Experiment) everything() []impact.Reference {
	return slices.Concat(e.Splits[0].References, e.Splits[0].Hits)
}

// references returns each hit that some split trains on, once.
func (e Experiment) references() []impact.Reference {
	if len(e.Splits) > 1 {
		return e.everything()
	}
	return e.Splits[0].References
}

// with returns the experiment with each split changed.
func (e Experiment) with(change func(Split) Split) Experiment {
	e.Splits = slices.Clone(e.Splits)
	for i, s := range e.Splits {
		e.Splits[i] = change(s)
	}
	return e
}

// withEach returns the experiment with each hit and reference changed.
func (e Experiment) withEach(change func(*impact.Reference)) Experiment {
	return e.with(func(s Split) Split {
		s = Split{slices.Clone(s.References), slices.Clone(s.Hits)}
		for _, hits := range [][]impact.Reference{s.References, s.Hits} {
			for i := range hits {
				change(&hits[i])
			}
		}
		return s
	})
}

// withoutEnergy keeps only the positions, which spares a location study from training a network.
func (e Experiment) withoutEnergy() Experiment {
	return e.withEach(func(hit *impact.Reference) { hit.Label = impact.Label{At: hit.At} })
}

// withPlaces keeps only the references at some places.
func (e Experiment) withPlaces(places []panel.Point) Experiment {
	kept := map[panel.Point]bool{}
	for _, place := range places {
		kept[place] = true
	}
	return e.with(func(s Split) Split {
		s.References = divide(s.References, func(i int) bool { return kept[s.References[i].At] }).References
		return s
	})
}

// lattice returns the places nearest to a lattice that spans them all, with
// three nodes along their longer side and the given number across.
func lattice(places []panel.Point, across int) (chosen []panel.Point) {
	const along = 3
	low, high := bounds(places)
	columns, rows := along, across
	if high.YMM-low.YMM > high.XMM-low.XMM {
		columns, rows = across, along
	}
	for i := range columns * rows {
		node := panel.Point{
			XMM: low.XMM + (high.XMM-low.XMM)*float64(i%columns)/float64(columns-1),
			YMM: low.YMM + (high.YMM-low.YMM)*float64(i/columns)/float64(rows-1),
		}
		if nearest := slices.MinFunc(places, nearerTo(node)); !slices.Contains(chosen, nearest) {
			chosen = append(chosen, nearest)
		}
	}
	return chosen
}

// innermost returns the places nearest to the middle of them all.
func innermost(places []panel.Point, count int) []panel.Point {
	low, high := bounds(places)
	middle := panel.Point{XMM: (low.XMM + high.XMM) / 2, YMM: (low.YMM + high.YMM) / 2}
	return slices.SortedStableFunc(slices.Values(places), nearerTo(middle))[:min(count, len(places))]
}

func nearerTo(target panel.Point) func(a, b panel.Point) int {
	return func(a, b panel.Point) int { return cmp.Compare(a.DistanceMM(target), b.DistanceMM(target)) }
}

func bounds(places []panel.Point) (low, high panel.Point) {
	low, high = places[0], places[0]
	for _, p := range places {
		low = panel.Point{XMM: min(low.XMM, p.XMM), YMM: min(low.YMM, p.YMM)}
		high = panel.Point{XMM: max(high.XMM, p.XMM), YMM: max(high.YMM, p.YMM)}
	}
	return low, high
}
