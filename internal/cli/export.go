package cli

import (
	"github.com/spf13/cobra"

	"panelwatch/internal/export"
	"panelwatch/internal/journal"
)

func exportCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "export JOURNAL",
		Short:   "Print a journal's impacts as CSV or JSON Lines",
		Long:    "Print a journal's impacts as CSV or JSON Lines, also while it is being recorded.\n\n" + journalHelp,
		Example: "  panelwatch export wing > wing.csv\n  panelwatch export wing.journal --json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := journal.Open(journal.Find(args[0]))
			if err != nil {
				return err
			}
			defer r.Close()
			if asJSON {
				return export.JSONLines(cmd.Context(), cmd.OutOrStdout(), r)
			}
			return export.CSV(cmd.Context(), cmd.OutOrStdout(), r)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one line of JSON an impact")
	return cmd
}
