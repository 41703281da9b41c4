package evaluate

import (
	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
)

// Result is the scores of each method that gave any answer.
type Result struct {
	Hits         int                       `json:"hits"`
	Missed       []string                  `json:"missed"`        // the hits that the trigger did not find
	AtReferences int                       `json:"at_references"` // how many of the rest were struck where a reference was
	Location     map[string]*LocationScore `json:"location"`
	Energy       map[string]*EnergyScore   `json:"energy"` // nil unless some hits have a class or an energy
	Places       []Place                   `json:"places"`
}

// Place is how the hits at one position fared.
type Place struct {
	panel.Point
	Hits          int            `json:"hits"`
	MeanMM        float64        `json:"mean_mm"`
	Misclassified map[string]int `json:"misclassified"` // by method
}

func newResult(p *panel.Panel, outcomes []outcome) *Result {
	r := &Result{Hits: len(outcomes), Missed: []string{}, Location: map[string]*LocationScore{}}
	labelled, classers := false, map[string]*EnergyScore{Product: nil}
	for _, o := range outcomes {
		if missed(o.Reference) {
			r.Missed = append(r.Missed, o.Name)
		}
		if o.atReference {
			r.AtReferences++
		}
		for method := range o.positions {
			r.Location[method] = nil
		}
		for method := range o.classes {
			classers[method] = nil
		}
		labelled = labelled || o.Class != "" || o.EnergyJ > 0
	}
	// Places are scored by the product's answer, but for a study of the paper's method alone.
	foremost := Product
	if _, ok := r.Location[Product]; !ok && len(r.Location) > 0 {
		foremost = Paper
	}
	r.Location[foremost] = nil
	diagonalMM := p.DiagonalMM()
	for method := range r.Location {
		r.Location[method] = scoreLocation(outcomes, method, diagonalMM)
	}
	if labelled {
		r.Energy = classers
		for method := range r.Energy {
			r.Energy[method] = scoreClasses(outcomes, method)
		}
		r.Energy[Product].Joules = scoreJoules(outcomes)
	}
	r.addPlaces(outcomes, foremost, diagonalMM)
	return r
}

func (r *Result) addPlaces(outcomes []outcome, foremost string, diagonalMM float64) {
	index := map[panel.Point]int{}
	for _, o := range outcomes {
		if _, known := index[o.At]; !known {
			index[o.At] = len(r.Places)
			r.Places = append(r.Places, Place{Point: o.At, Misclassified: map[string]int{}})
		}
		place := &r.Places[index[o.At]]
		place.Hits++
		place.MeanMM += (o.errorMM(foremost, diagonalMM) - place.MeanMM) / float64(place.Hits)
		for method := range r.Energy {
			if o.Class != "" && o.classes[method] != o.Class {
				place.Misclassified[method]++
			}
		}
	}
}

func placesOf(hits []impact.Reference) []panel.Point {
	return panel.Places(hits, func(hit impact.Reference) panel.Point { return hit.At })
}
