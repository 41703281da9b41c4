package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"panelwatch/internal/journal"
	"panelwatch/internal/plain"
	"panelwatch/internal/words"
	"panelwatch/sources"
	"panelwatch/sources/files"
)

func inspectCommand() *cobra.Command {
	var asJSON bool
	var listenFor time.Duration
	command := &cobra.Command{
		Use:     "inspect [SOURCE]",
		Short:   "Show what a file or stream holds, or list the serial ports",
		Example: "  panelwatch inspect capture.tdms\n  panelwatch inspect hits/ --json\n  panelwatch inspect udp://:5004\n  panelwatch inspect",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) == 0:
				return listPorts(cmd, asJSON)
			case sources.IsLive(args[0]):
				return inspectLive(cmd, args[0], listenFor, asJSON)
			case journal.Is(args[0]):
				return inspectJournal(cmd, args[0], asJSON)
			}
			return inspectStored(cmd, args[0], asJSON)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, one line a file")
	command.Flags().DurationVar(&listenFor, "for", 3*time.Second, "the `time` to listen to a stream for")
	return command
}

// inspectStored describes each recording of a file, folder or manifest. One
// that cannot be read does not hide the rest.
func inspectStored(cmd *cobra.Command, spec string, asJSON bool) error {
	paths, err := sources.List(spec)
	if err != nil {
		return err
	}
	out, failed := cmd.OutOrStdout(), 0
	for _, path := range paths {
		summary, err := files.Summarize(cmd.Context(), path)
		switch {
		case err != nil && (len(paths) == 1 || cmd.Context().Err() != nil):
			return err
		case err != nil:
			failed++
			cmd.PrintErrln("panelwatch:", plain.Line(err.Error()))
		case asJSON:
			err = json.NewEncoder(out).Encode(summary)
		default:
			err = printSummary(out, summary, len(paths) == 1)
		}
		if err != nil && summary != nil {
			return err
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d recordings cannot be read; mend or remove those named above", failed, len(paths))
	}
	return nil
}

func printSummary(out io.Writer, s *files.Summary, withChannels bool) error {
	facts := []string{s.Format, words.Counted(s.Channels, "channel"), words.Counted(s.Samples, "sample")}
	if s.RateHz == nil {
		facts = append(facts, "no rate (set rate_hz in panel.toml)")
	} else {
		facts = append(facts, words.Precisely(*s.RateHz, "S/s"), words.Precisely(float64(s.Samples) / *s.RateHz, "s"))
	}
	if s.Events > 1 {
		facts = append(facts, "in "+words.Counted(s.Events, "event"))
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s: %s\n", plain.Line(s.File), strings.Join(facts, ", "))
	if withChannels {
		fmt.Fprintln(w, "channel\tname\tmin\tmax\tunit")
		for c := range s.Channels {
			name, low, high, unit := "-", "-", "-", s.Units[c]
			if s.Names != nil {
				name = plain.Line(s.Names[c])
			}
			if s.Min[c] != nil {
				low, high = fmt.Sprintf("%.6g", *s.Min[c]), fmt.Sprintf("%.6g", *s.Max[c])
			}
			if unit == "" {
				unit = "-"
			}
			fmt.Fprintf(w, "%d\t%s\t%s\t%s\t%s\n", c+1, name, low, high, plain.Line(unit))
		}
	}
	for _, note := range s.Notes {
		fmt.Fprintf(w, "note: %s\n", plain.Line(note))
	}
	return w.Flush()
}
