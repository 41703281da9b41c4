package guide

import (
	"fmt"

	"panelwatch/engine/panel"
)

// Progress is all that a viewer of a calibration shows. Nothing in it changes once published.
type Progress struct {
	Steps   []Step
	Next    *Step         // nil once the plan is complete
	Places  []panel.Point // that have a reference
	Notes   []Note        // oldest first
	Errors  []Accuracy    // as the places grew
	Fitting bool          // a model is being made from the latest references
	Saved   string        // the model file, once it holds every reference
	CanKeep bool          // the last hit was rejected, but can be kept all the same
}

// Accuracy is the mean error to expect from a number of places.
type Accuracy struct {
	Places  int
	ErrorMM float64
}

// Outcome is the kind of a Note.
type Outcome string

// The outcomes.
const (
	Accepted Outcome = "accepted"
	Rejected Outcome = "rejected"
	Failed   Outcome = "failed" // to hear, to save or to fit
	Remark   Outcome = ""
)

// Note is one thing that happened.
type Note struct {
	Outcome Outcome
	Text    string
	Heard   *panel.Point // where a rejected hit seemed to be
}

func (n Note) String() string {
	if n.Outcome == Remark {
		return n.Text
	}
	return string(n.Outcome) + ": " + n.Text
}

// Place returns the step's position in words.
func (s Step) Place() string { return fmt.Sprintf("x %g, y %g mm", s.At.XMM, s.At.YMM) }

// String says what to do.
func (s Step) String() string {
	if s.Drop == (Drop{}) {
		return "tap at " + s.Place()
	}
	return fmt.Sprintf("drop %v at %s", s.Drop, s.Place())
}
