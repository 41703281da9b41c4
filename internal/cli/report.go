package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"panelwatch/internal/atomicfile"
	"panelwatch/internal/journal"
	"panelwatch/internal/report"
)

func reportCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "report JOURNAL -o FILE.html",
		Short: "Write a journal's report for an inspector, as one HTML file",
		Long: `Write one HTML file that needs nothing else and prints well: the map, what to
inspect, places hit repeatedly, blind periods, alarms, waveforms and the model's
accuracy. It works while the journal is being recorded.

` + journalHelp,
		Example: "  panelwatch report wing -o wing.html",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := os.Stat(output); err == nil && !strings.HasPrefix(strings.ToLower(filepath.Ext(output)), ".htm") {
				return fmt.Errorf("%s exists and is not a report; name a file that ends in .html", output)
			}
			r, err := journal.Open(journal.Find(args[0]))
			if err != nil {
				return err
			}
			defer r.Close()
			if output == "-" {
				return report.Write(cmd.Context(), cmd.OutOrStdout(), r, time.Now(), version())
			}
			var page bytes.Buffer
			if err := report.Write(cmd.Context(), &page, r, time.Now(), version()); err != nil {
				return err
			}
			return atomicfile.Write(output, page.Bytes())
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `file` to write, or - for standard output")
	_ = cmd.MarkFlagRequired("output") // fails only on a flag that is not there
	return cmd
}
