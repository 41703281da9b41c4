package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"panelwatch/internal/plain"
	"panelwatch/internal/words"
	"panelwatch/sources/live"
	"panelwatch/sources/wire"
)

func inspectLive(cmd *cobra.Command, spec string, duration time.Duration, asJSON bool) error {
	address, err := live.ParseAddress(spec)
	switch {
	case err != nil:
		return err
	case duration <= 0:
		return usagef("--for is %v; give a time such as 10s", duration)
	case address.Link == wire.Pipe && !cmd.Flags().Changed("for"):
		duration *= 10 // long enough for a file to end
	}
	found, err := live.Inspect(cmd.Context(), address, duration)
	switch {
	case err != nil:
		return err
	case found.Bytes == 0:
		return fmt.Errorf("%s: %s", spec, strings.Join(found.Notes, "; "))
	case asJSON:
		err = json.NewEncoder(cmd.OutOrStdout()).Encode(found)
	default:
		err = printFindings(cmd.OutOrStdout(), spec, found)
	}
	if err == nil && found.Samples == 0 && (found.Format != "framed" || found.Packets == 0) {
		return errors.New("bytes arrive, but give no samples with these settings; see the notes")
	}
	return err
}

func printFindings(out io.Writer, spec string, f *live.Findings) error {
	facts := []string{words.Precisely(float64(f.Bytes), "B")}
	if f.Senders != nil {
		facts[0] += " from " + strings.Join(f.Senders, " and ")
	}
	if f.Channels > 0 {
		facts = append(facts, f.Format, words.Counted(f.Channels, "channel"), words.Counted(int(f.Samples), "sample"))
	}
	if f.RateHz != nil {
		facts = append(facts, words.Precisely(*f.RateHz, "S/s")+" stated")
	}
	if f.MeasuredRateHz != nil {
		facts = append(facts, fmt.Sprintf("%.4g kS/s measured", *f.MeasuredRateHz/1000))
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s: %s\n", plain.Line(spec), strings.Join(facts, ", "))
	switch {
	case f.Format == "pcm":
		fmt.Fprintln(w, "loss: not known, as raw PCM has no counter")
	case f.Packets > 0:
		fmt.Fprintf(w, "loss: %s, %s\n", words.Counted(int(f.LostPackets), "packet"), words.Counted(int(f.LostFrames), "sample"))
	}
	if f.Min != nil {
		fmt.Fprintln(w, "channel\tname\tmin\tmax")
	}
	for c := range f.Min {
		name := "-"
		if f.Names != nil {
			name = plain.Line(f.Names[c])
		}
		fmt.Fprintf(w, "%d\t%s\t%.6g\t%.6g\n", c+1, name, f.Min[c], f.Max[c])
	}
	for _, note := range f.Notes {
		fmt.Fprintf(w, "note: %s\n", plain.Line(note))
	}
	if f.Suggested != "" {
		fmt.Fprintf(w, "it looks like: '%s'\n", plain.Line(f.Suggested))
	}
	return w.Flush()
}

func listPorts(cmd *cobra.Command, asJSON bool) error {
	ports, err := live.Ports()
	switch {
	case err != nil:
		return err
	case asJSON:
		return json.NewEncoder(cmd.OutOrStdout()).Encode(map[string]any{"ports": ports})
	case len(ports) == 0:
		cmd.PrintErrln("There are no serial ports; plug the device in, or name a file or URL to inspect.")
	}
	w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, port := range ports {
		fmt.Fprintf(w, "%s\t%s\n", plain.Line(port.Path), plain.Line(port.URL))
	}
	return w.Flush()
}
