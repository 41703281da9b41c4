package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"panelwatch/engine/classify"
	"panelwatch/engine/locate"
	"panelwatch/engine/model"
	"panelwatch/internal/campaign"
	"panelwatch/internal/plain"
)

func trainCommand() *cobra.Command {
	var panelPath, modelPath, classifier string
	cmd := &cobra.Command{
		Use:   "train MANIFEST... --panel P -o MODEL",
		Short: "Make a model of a panel from reference hits",
		Long: `Make a model of a panel from reference hits, and print the error to expect.

MANIFEST is a CSV file with the columns file, x_mm and y_mm. To class hits as
well, add energy_j or class, and optionally angle_deg and mass_kg. A column of
arrival times for each sensor (S1_us, S2_us, ...) in place of file trains the
locator alone. Several manifests count as one.

There is nothing to tune, and the same input gives the same model.`,
		Example: "  panelwatch train ref.csv --panel panel.toml -o panel.model",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if panelPath == "" || modelPath == "" {
				return usagef("train needs both --panel and -o")
			}
			if err := classify.CheckKind(classifier); err != nil {
				return usageError{err}
			}
			p, err := loadPanel(panelPath)
			if err != nil {
				return err
			}
			var bar progress
			defer bar.clear()
			bar.show("reading references", 0, 1)
			c, err := campaign.LoadAll(cmd.Context(), args, p, nil)
			if err != nil {
				return err
			}
			bar.clear()
			if len(c.References) == 0 && len(c.Skipped) > 0 {
				return fmt.Errorf("none of the %d references can be used; the first is %s: %w", len(c.Skipped), c.Skipped[0].Name, c.Skipped[0].Reason)
			}
			warn := warner(cmd)
			for _, s := range c.Skipped {
				warn(fmt.Sprintf("not used: %s: %v", s.Name, s.Reason))
			}
			m, report, err := model.Train(cmd.Context(), p, c.Trigger, c.References, model.Options{Classifier: classifier, Progress: bar.show})
			if err != nil {
				return err
			}
			bar.clear()
			for _, u := range report.Location.Unused {
				warn(fmt.Sprintf("not used: %s: %s", c.References[u.Index].Name, u.Reason))
			}
			if err := m.Save(modelPath); err != nil {
				return err
			}
			printTraining(cmd.OutOrStdout(), modelPath, m, report.Location, len(c.References)+len(c.Skipped))
			return nil
		},
	}
	cmd.Flags().StringVarP(&panelPath, "panel", "p", "", "the panel.toml `file`")
	cmd.Flags().StringVarP(&modelPath, "output", "o", "", "the model `file` to write")
	cmd.Flags().StringVar(&classifier, "classifier", classify.Kinds[0], "the `network`: "+strings.Join(classify.Kinds, " or "))
	return cmd
}

// printTraining says what the new model can do, and where it is weak.
func printTraining(w io.Writer, path string, m *model.Model, r *locate.Report, listed int) {
	const mostWeak = 5
	say := func(topic, format string, args ...any) {
		fmt.Fprintf(w, "%-11s %s\n", topic, plain.Line(fmt.Sprintf(format, args...)))
	}
	say("model", "%s (%s)", path, m.ID)
	say("references", "%d of %d used, at %d places", r.Used, listed, len(m.Places()))
	if r.Unheard != nil {
		say("not heard", "%s in most references; check the wiring, and calibrate again", strings.Join(r.Unheard, ", "))
	}
	if r.Pickers != nil {
		say("pickers", "%s", strings.Join(r.Pickers, ", "))
	}
	say("location", "by %s: expect %.1f mm, and under %.1f mm nine times in ten", r.Method, r.MeanErrorMM, r.P90ErrorMM)
	if m.Locator.Paper != nil {
		say("", "measured at places left out, where BIMA alone is %.1f mm off", r.BIMAErrorMM)
	} else {
		say("", "measured at places left out; BIMA is not used, as too few sensors heard the same references")
	}
	for _, weak := range r.Weak[:min(len(r.Weak), mostWeak)] {
		say("weak", "%.1f mm at x %.0f, y %.0f; add references near it", weak.ErrorMM, weak.At.XMM, weak.At.YMM)
	}
	if more := len(r.Weak) - mostWeak; more > 0 {
		say("", "and %d more; 'panelwatch evaluate' draws a map", more)
	}
	topic := "energy"
	for _, line := range m.Energy.Summary() {
		say(topic, "%s", line)
		topic = ""
	}
	if m.Classifier != nil {
		say("classifier", "%s", m.Classifier.Kind)
	}
}
