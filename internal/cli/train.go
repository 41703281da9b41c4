package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"panelwatch/engine/classify"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
	"panelwatch/internal/campaign"
	"panelwatch/internal/plain"
)

func trainCommand() *cobra.Command {
	var panelPath, modelPath, classifier string
	cmd := &cobra.Command{
		Use:   "train MANIFEST --panel P -o MODEL",
		Short: "Make a model of a panel from reference hits",
		Long: `Make a model of a panel from reference hits, and print the error to expect.

MANIFEST is a CSV file with the columns file, x_mm and y_mm. To class hits as
well, add energy_j or class, and optionally angle_deg and mass_kg. A column of
arrival times for each sensor (S1_us, S2_us, ...) in place of file trains the
locator alone. There is nothing to tune, and the same input gives the same model.`,
		Example: "  panelwatch train ref.csv --panel panel.toml -o panel.model",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if panelPath == "" || modelPath == "" {
				return usagef("train needs both --panel and -o")
			}
			if !slices.Contains(classify.Kinds, classifier) {
				return usagef("there is no classifier %q; use %s", classifier, strings.Join(classify.Kinds, " or "))
			}
			p, err := panel.Load(panelPath)
			if err != nil {
				return err
			}
			var bar progress
			defer bar.clear()
			bar.show("reading references", 0, 1)
			c, err := campaign.Load(cmd.Context(), args[0], p, nil)
			if err != nil {
				return err
			}
			bar.clear()
			if len(c.References) == 0 && len(c.Skipped) > 0 {
				return fmt.Errorf("none of the %d references can be used; the first is %s: %w", len(c.Skipped), c.Skipped[0].Name, c.Skipped[0].Reason)
			}
			for _, s := range c.Skipped {
				fmt.Fprintln(os.Stderr, plain.Line(fmt.Sprintf("not used: %s: %v", s.Name, s.Reason)))
			}
			m, _, err := model.Train(cmd.Context(), p, c.Trigger, c.References, model.Options{Classifier: classifier, Progress: bar.show})
			if err != nil {
				return err
			}
			return m.Save(modelPath)
		},
	}
	cmd.Flags().StringVar(&panelPath, "panel", "", "the panel.toml `file`")
	cmd.Flags().StringVarP(&modelPath, "output", "o", "", "the model `file` to write")
	cmd.Flags().StringVar(&classifier, "classifier", classify.Kinds[0], "the `network`: "+strings.Join(classify.Kinds, " or "))
	return cmd
}
