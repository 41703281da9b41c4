package evaluate

import (
	"context"
	"errors"
	"slices"

	"panelwatch/engine/impact"
)

// Study is one of the papers' comparisons.
type Study struct {
	Name, Title string
	OfEnergy    bool // it compares classes, and not positions
	plan        func(Experiment) ([]trial, error)
}

// Studies lists them all.
var Studies = []Study{
	{"scaling", "Standardising inputs by sample (SSI) or feature (FSI), and outputs (FSO)", false, planScaling},
	{"sensors", "Fewer sensors", false, planSensors},
	{"references", "Fewer references: interpolation and extrapolation", false, planReferences},
	{"cnn", "The localisation CNN on raw waveforms", false, planCNN},
	{"share", "F1 against the share of the hits used for training", true, planShare},
	{"transfer", "Classing hits unlike the references", true, planTransfer},
}

// trial is one case of a study, ready to run.
type trial struct {
	name string
	Experiment
	train trainer
}

// Case is one row of a study. It has a Result or, if training failed, a Failure.
type Case struct {
	Name       string `json:"name"`
	Sensors    string `json:"sensors"`
	References int    `json:"references"` // in one round of training
	*Result
	Failure string `json:"failure,omitempty"`
}

// Why a study cannot be made.
var (
	errNoWaveforms = errors.New("it needs recordings, and the manifest holds only arrival times")
	errNoClasses   = errors.New("it needs hits of two or more classes; add a class or energy_j column to the manifest")
)

// Check says why the study cannot be made on an experiment's hits, if it cannot.
func (s Study) Check(e Experiment) error {
	_, err := s.trials(e)
	return err
}

func (s Study) trials(e Experiment) ([]trial, error) {
	if !s.OfEnergy {
		return s.plan(e.withoutEnergy())
	}
	hits := classed(e.references())
	switch {
	case !hasWaveforms(e):
		return nil, errNoWaveforms
	case !slices.ContainsFunc(hits, func(hit impact.Reference) bool { return hit.Class != hits[0].Class }):
		return nil, errNoClasses
	}
	return s.plan(e)
}

// Run makes the study. One case that cannot be trained does not stop the others.
func (s Study) Run(ctx context.Context, e Experiment) ([]Case, error) {
	trials, err := s.trials(e)
	if err != nil {
		return nil, err
	}
	var cases []Case
	for _, t := range trials {
		c := Case{Name: t.name, Sensors: sensorNames(t.Panel), References: len(t.Splits[0].References)}
		if c.Result, err = t.run(ctx, s.Name+": "+t.name, t.train); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			c.Failure = err.Error()
		}
		cases = append(cases, c)
	}
	return cases, nil
}

func hasWaveforms(e Experiment) bool {
	return !slices.ContainsFunc(e.everything(), func(hit impact.Reference) bool { return hit.ArrivalUS != nil })
}

func classed(hits []impact.Reference) []impact.Reference {
	return slices.DeleteFunc(slices.Clone(hits), func(hit impact.Reference) bool { return hit.Class == "" })
}
