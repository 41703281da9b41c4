// Package guide leads a person through calibrating a panel: where to tap next,
// and whether each tap will serve as a reference.
package guide

import (
	"slices"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
)

// Step is one tap or drop to make.
type Step struct {
	At      panel.Point
	Drop    Drop // zero for a tap by hand
	Done    bool
	Skipped bool
}

// Label returns the truth about a hit that carries out the step.
func (s Step) Label() impact.Label { return s.Drop.label(s.At) }

// Guide keeps track of a calibration. Its steps follow from the references taken
// so far, so a calibration resumes from them alone. It is not safe for concurrent use.
type Guide struct {
	places  []panel.Point
	drops   []Drop
	history []Step // each done or skipped
}

// New returns a guide to some places, as Grid.Places orders them, that goes on
// from the references already taken.
func New(places []panel.Point, taken []impact.Label) *Guide {
	g := &Guide{places: places}
	for _, label := range taken {
		g.history = append(g.history, Step{At: label.At, Drop: dropOf(label), Done: true})
		g.AddDrop(dropOf(label))
	}
	return g
}

// AddDrop asks for a known drop at each of the first nine places, and reports whether it is new.
func (g *Guide) AddDrop(d Drop) bool {
	if d == (Drop{}) || slices.ContainsFunc(g.drops, d.isLike) {
		return false
	}
	g.drops = append(g.drops, d)
	return true
}

// Steps returns the whole plan: nine taps, the drops, then the rest of the grid.
func (g *Guide) Steps() (steps []Step) {
	add := func(places []panel.Point, d Drop) {
		for _, at := range places {
			step := Step{At: at, Drop: d}
			for _, past := range g.history {
				// A drop serves for a tap as well.
				if isSamePlace(past.At, at) && (past.Drop.isLike(d) || d == Drop{} && past.Done) {
					step.Done, step.Skipped = step.Done || past.Done, !step.Done && past.Skipped
				}
			}
			steps = append(steps, step)
		}
	}
	add(g.places[:UsablePlaces], Drop{})
	for _, d := range g.drops {
		add(g.places[:UsablePlaces], d)
	}
	add(g.places[UsablePlaces:], Drop{})
	return steps
}

// Next returns the step to make now, unless none is left.
func (g *Guide) Next() (Step, bool) {
	for _, step := range g.Steps() {
		if !step.Done && !step.Skipped {
			return step, true
		}
	}
	return Step{}, false
}

// Take notes that a step has given a reference.
func (g *Guide) Take(step Step) { step.Done = true; g.history = append(g.history, step) }

// Skip passes over a step.
func (g *Guide) Skip(step Step) { step.Skipped = true; g.history = append(g.history, step) }

// Last returns the latest step that was done or skipped, if any was.
func (g *Guide) Last() (Step, bool) {
	if len(g.history) == 0 {
		return Step{}, false
	}
	return g.history[len(g.history)-1], true
}

// Undo forgets the step that Last returns.
func (g *Guide) Undo() { g.history = g.history[:max(len(g.history)-1, 0)] }

// Places returns the distinct places that have a reference, on the grid or off it.
func (g *Guide) Places() (places []panel.Point) {
	for _, step := range g.history {
		if step.Done && !slices.ContainsFunc(places, func(at panel.Point) bool { return isSamePlace(at, step.At) }) {
			places = append(places, step.At)
		}
	}
	return places
}

func isSamePlace(a, b panel.Point) bool { return a.DistanceMM(b) < 0.75 }
