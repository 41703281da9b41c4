package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"panelwatch/engine/classify"
	"panelwatch/engine/detect"
	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/internal/campaign"
	"panelwatch/internal/evaluate"
	"panelwatch/internal/evaluate/text"
	"panelwatch/internal/plain"
	"panelwatch/internal/words"
	"panelwatch/tui"
)

const evaluateHelp = `Score a model on hits whose truth is known, and repeat the papers' studies.

MANIFEST lists the test hits, as it lists references for train. They are
  tested on a saved model      with --model MODEL,
  tested on a new model        with --panel P --train REFERENCES,
  cross-validated by place     with --panel P alone, or
  located with no references   with --panel P --uncalibrated.
A hit that is missed counts against every score.

A study trains afresh for each of its cases, so it needs --train, or --panel
alone. The studies are:
`

// evaluation is the evaluate command, with its flags.
type evaluation struct {
	modelFlags
	trainPath, classifier string
	studyNames, sensors   []string
	folds                 int
	uncalibrated, asJSON  bool
	display               tui.Options

	bar  progress
	warn func(string)
}

func evaluateCommand() *cobra.Command {
	var v evaluation
	cmd := &cobra.Command{
		Use:   "evaluate MANIFEST",
		Short: "Score a model on known hits, beside the papers' methods",
		Long:  evaluateHelp,
		Example: `  panelwatch evaluate test.csv --model panel.model
  panelwatch evaluate ref.csv --panel panel.toml
  panelwatch evaluate test.csv --panel panel.toml --train ref.csv --study sensors,references`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := v.check(cmd.Flags().Changed); err != nil {
				return err
			}
			defer v.bar.clear()
			v.warn = func(text string) { v.bar.clear(); warner(cmd)(text) }
			err := v.run(cmd.Context(), args[0], cmd.OutOrStdout())
			if errors.Is(err, context.Canceled) {
				return errors.New("interrupted before the evaluation was complete")
			}
			return err
		},
	}
	for _, s := range evaluate.Studies {
		cmd.Long += fmt.Sprintf("  %-11s %s\n", s.Name, s.Title)
	}
	v.add(cmd)
	flags := cmd.Flags()
	flags.Lookup("panel").Usage = "a panel.toml `file`, to train in place of a saved model"
	flags.StringVar(&v.trainPath, "train", "", "the `manifest` of the references to train on")
	flags.StringSliceVar(&v.studyNames, "study", nil, "the studies to make, by `name`, or all that the hits allow with 'all'")
	flags.StringSliceVar(&v.sensors, "sensors", nil, "train and test with only the sensors of these `names`")
	flags.StringVar(&v.classifier, "classifier", classify.Kinds[0], "the `network` to train: "+strings.Join(classify.Kinds, " or "))
	flags.IntVar(&v.folds, "folds", 10, "cross-validate in at most this `number` of rounds")
	flags.BoolVar(&v.uncalibrated, "uncalibrated", false, "test the panel's geometry alone")
	flags.BoolVar(&v.asJSON, "json", false, "print one JSON object")
	flags.BoolVar(&v.display.ASCII, "ascii", false, "draw with 7-bit characters, as is done outside UTF-8 locales")
	return cmd
}

// check refuses flags that contradict each other, or that would be ignored.
func (v *evaluation) check(given func(flag string) bool) error {
	names := []string{"all"}
	for _, s := range evaluate.Studies {
		names = append(names, s.Name)
	}
	for _, name := range v.studyNames {
		if !slices.Contains(names, name) {
			return usagef("there is no study %q; use %s", name, strings.Join(names, ", "))
		}
	}
	switch saved := given("model"); {
	case !saved && !given("panel"):
		return usagef("give --model MODEL, or --panel panel.toml to train and test")
	case saved && (given("sensors") || given("classifier") || v.uncalibrated):
		return usagef("--sensors, --classifier and --uncalibrated cannot change a saved model; give --panel instead")
	case saved && given("study") && !given("train"):
		return usagef("a study trains afresh, so name the model's references with --train")
	case saved && given("train") && !given("study"):
		return usagef("--model is trained already; give --panel with --train, or add a --study")
	case v.uncalibrated && (given("train") || given("study")):
		return usagef("--uncalibrated uses no references, so it takes neither --train nor --study")
	case given("folds") && (saved || given("train") || v.uncalibrated):
		return usagef("--folds is for cross-validation, which is --panel alone")
	case v.folds < 2:
		return usagef("--folds must be 2 or more")
	}
	if err := classify.CheckKind(v.classifier); err != nil {
		return usageError{err}
	}
	return nil
}

func (v *evaluation) run(ctx context.Context, path string, out io.Writer) error {
	m, err := v.load()
	if err != nil {
		return err
	}
	e, method, err := v.experiment(ctx, path, m)
	if err != nil {
		return err
	}
	studies, err := v.studies(e)
	if err != nil {
		return err
	}
	report := struct {
		Method  string `json:"method"`
		Network string `json:"network,omitempty"`
		*evaluate.Result
		Studies map[string][]evaluate.Case `json:"studies,omitempty"`
	}{Method: method, Studies: map[string][]evaluate.Case{}}
	if v.modelPath != "" {
		report.Result, err = e.Score(ctx, m)
	} else {
		report.Result, err = e.Run(ctx)
	}
	if err != nil {
		return err
	}

	if report.Energy[evaluate.Classifier] != nil {
		report.Network = e.Classifier
	}

	// Each part is printed as it is done, so an interruption loses only the rest.
	page := text.Page{Panel: e.Panel, Figures: tui.NewFigures(out, v.display), Network: report.Network}
	show := func(part string) (err error) {
		if v.bar.clear(); !v.asJSON {
			_, err = io.WriteString(out, part)
		}
		return err
	}
	heading := fmt.Sprintf("%s: %s at %s, %s", path, words.Counted(report.Hits, "hit"), words.Counted(len(report.Places), "place"), method)
	if err := show(plain.Line(heading) + "\n" + page.Result(report.Result)); err != nil {
		return err
	}
	for _, s := range studies {
		if report.Studies[s.Name], err = s.Run(ctx, e); err != nil {
			return err
		}
		if err := show(page.Study(s, report.Studies[s.Name])); err != nil {
			return err
		}
	}
	if !v.asJSON {
		return nil
	}
	return json.NewEncoder(out).Encode(report)
}

// experiment loads the hits, splits them as the flags say, and tells how in words.
func (v *evaluation) experiment(ctx context.Context, path string, m *model.Model) (e evaluate.Experiment, method string, err error) {
	e = evaluate.Experiment{Panel: m.Panel, Classifier: v.classifier, Progress: v.bar.show}
	if m.Classifier != nil {
		e.Classifier = m.Classifier.Kind
	}
	// Unless the model gives the trigger, it is learnt from the first manifest that is read.
	var trigger *detect.Settings
	if v.modelPath != "" || v.uncalibrated {
		trigger = &m.Trigger
	}
	read := func(path string) ([]impact.Reference, error) {
		v.bar.show("reading "+plain.Line(path), 0, 1)
		c, err := campaign.Load(ctx, path, m.Panel, trigger)
		if err != nil {
			return nil, err
		}
		trigger, e.Trigger = &c.Trigger, c.Trigger
		return evaluate.HitsOf(c, v.warn)
	}
	var split evaluate.Split
	if v.trainPath != "" {
		if split.References, err = read(v.trainPath); err != nil {
			return e, "", err
		}
	}
	if split.Hits, err = read(path); err != nil {
		return e, "", err
	}
	split = split.Graded(m)
	switch e.Splits = []evaluate.Split{split}; {
	case v.modelPath != "":
		method = "tested on " + v.modelPath
	case v.trainPath != "":
		method = "tested on a model of " + v.trainPath
	case v.uncalibrated:
		method = "uncalibrated"
	default:
		e.Splits, err = evaluate.ByPlace(split.Hits, v.folds)
		method = fmt.Sprintf("cross-validated by place in %d rounds", len(e.Splits))
	}
	if err == nil && v.sensors != nil {
		e, err = e.WithSensors(v.sensors)
		method += ", with only " + strings.Join(v.sensors, ",")
	}
	return e, method, err
}

// studies returns those asked for, before any long work is spent. "all" passes over those that cannot be made.
func (v *evaluation) studies(e evaluate.Experiment) (studies []evaluate.Study, err error) {
	for _, s := range evaluate.Studies {
		named := slices.Contains(v.studyNames, s.Name)
		if !named && !slices.Contains(v.studyNames, "all") {
			continue
		}
		if err := s.Check(e); err == nil {
			studies = append(studies, s)
		} else if err = fmt.Errorf("cannot make the %s study: %w", s.Name, err); named {
			return nil, err
		} else {
			v.warn(err.Error())
		}
	}
	return studies, nil
}
