package report

import (
	"cmp"
	"math"
	"slices"
	"time"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
)

const (
	maxRepeats = 12
	// samePlaceMM is about the reach of the damage under one blow.
	samePlaceMM = 10
)

// repeat is a place and the hits on it. Damage can build up from blows that are each Safe.
type repeat struct {
	Name        string
	At          panel.Point // the mean of its hits
	RadiusMM    float64
	Hits        int
	Worst       impact.Class
	TotalJ      float64 // of those whose energy is known
	First, Last time.Time
}

// repeats gathers hits into places, each hit joining the nearest within a radius.
type repeats struct {
	radiusMM float64
	cells    map[[2]int][]*repeat // by where each began, in squares of twice the radius
	all      []*repeat
}

func newRepeats(expectedErrorMM float64) *repeats {
	return &repeats{radiusMM: math.Round(max(samePlaceMM, 2*expectedErrorMM)), cells: map[[2]int][]*repeat{}}
}

func (r *repeats) add(hit *impact.Impact) {
	if hit.Position == nil {
		return
	}
	at, nearestMM := hit.Position.Point, r.radiusMM
	column, row := int(math.Floor(at.XMM/r.radiusMM/2)), int(math.Floor(at.YMM/r.radiusMM/2))
	var place *repeat
	for i := range 9 {
		for _, other := range r.cells[[2]int{column + i%3 - 1, row + i/3 - 1}] {
			if distanceMM := other.At.DistanceMM(at); distanceMM <= nearestMM {
				place, nearestMM = other, distanceMM
			}
		}
	}
	if place == nil {
		place = &repeat{RadiusMM: r.radiusMM, Worst: hit.Class, First: hit.At}
		r.cells[[2]int{column, row}], r.all = append(r.cells[[2]int{column, row}], place), append(r.all, place)
	}
	place.Hits, place.Last = place.Hits+1, hit.At
	place.At.XMM += (at.XMM - place.At.XMM) / float64(place.Hits)
	place.At.YMM += (at.YMM - place.At.YMM) / float64(place.Hits)
	if hit.Class.Severity() > place.Worst.Severity() {
		place.Worst = hit.Class
	}
	if hit.Energy != nil {
		place.TotalJ += hit.Energy.NormalJ
	}
}

// list returns the places that were hit more than once, most often first, named from A.
func (r *repeats) list() list[*repeat] {
	places := slices.DeleteFunc(r.all, func(place *repeat) bool { return place.Hits < 2 })
	slices.SortStableFunc(places, func(a, b *repeat) int { return cmp.Or(b.Hits-a.Hits, b.Worst.Severity()-a.Worst.Severity()) })
	shown := first(places, maxRepeats)
	for i, place := range shown.Shown {
		place.Name = string(rune('A' + i))
	}
	return shown
}
