package cli

import (
	"github.com/spf13/cobra"

	"panelwatch/engine"
	"panelwatch/internal/journal"
	"panelwatch/tui"
)

func stopCommand() *cobra.Command {
	var options tui.Options
	cmd := &cobra.Command{
		Use:     "stop JOURNAL",
		Short:   "End the monitoring of a panel, for every viewer",
		Long:    "End the monitoring of a panel, for every viewer. The journal notes who did.\n\n" + journalHelp,
		Example: "  panelwatch stop wing",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			viewer, err := attachTo(args[0])
			if err != nil {
				return err
			}
			defer viewer.Close()
			if _, err := viewer.Do(engine.Command{Action: engine.Stop, Who: options.Signer()}); err != nil {
				return err
			}
			if err := journal.AwaitRelease(cmd.Context(), viewer.Snapshot().Recording.Journal); err != nil {
				return err
			}
			cmd.PrintErrln("Monitoring has stopped.")
			return nil
		},
	}
	cmd.Flags().StringVar(&options.Who, "who", "", "the `name` to note (default: your login name)")
	return cmd
}
