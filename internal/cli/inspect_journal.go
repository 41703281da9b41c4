package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"panelwatch/engine/wave"
	"panelwatch/internal/journal"
	"panelwatch/internal/words"
	"panelwatch/sources/files"
)

// inspectJournal describes a journal's waveforms as one recording, and the rest in notes.
func inspectJournal(cmd *cobra.Command, path string, asJSON bool) error {
	r, err := journal.Open(path)
	if err != nil {
		return err
	}
	defer r.Close()
	runs, err := r.Runs()
	if err != nil {
		return err
	}
	alarms, alarmsErr := r.Recall()
	blind, blindErr := r.Blind()
	if err := cmp.Or(alarmsErr, blindErr); err != nil {
		return err
	}

	last := runs[len(runs)-1]
	s := &journalSummary{files.Summary{File: path, Format: "journal", Channels: len(last.Panel.Sensors)}}
	s.Min, s.Max = make([]*float32, s.Channels), make([]*float32, s.Channels)
	for _, sensor := range last.Panel.Sensors {
		s.Names, s.Units = append(s.Names, sensor.Name), append(s.Units, "V")
	}
	s.Notes = []string{
		fmt.Sprintf("panel %q, in %s from %s to %s, the last of %s", last.Panel.Name, words.Counted(len(runs), "run"),
			runs[0].Started.Format(time.RFC3339), last.Until.Format(time.RFC3339), last.Source),
		fmt.Sprintf("%s unacknowledged, %s to inspect, %s", words.Counted(alarms.Unacknowledged(), "alarm"),
			words.Counted(int(alarms.ToInspectCount), "impact"), words.Counted(len(blind), "blind period")),
	}
	source := journal.Source{Path: path, Warn: func(note string) { s.Notes = append(s.Notes, note) }}
	if err := source.Run(cmd.Context(), s); err != nil {
		return err
	}
	if asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(s.Summary)
	}
	return printSummary(cmd.OutOrStdout(), &s.Summary, true)
}

// journalSummary is a sink that sums up captures.
type journalSummary struct{ files.Summary }

func (s *journalSummary) Begin(format wave.Format) error {
	s.Events, s.Summary.Samples, s.RateHz = s.Events+1, s.Summary.Samples+int64(format.Capture.Len()), &format.RateHz
	for c, row := range format.Capture.Volts[:min(format.Channels, s.Channels)] {
		low, high := slices.Min(row), slices.Max(row)
		if s.Min[c] != nil {
			low, high = min(low, *s.Min[c]), max(high, *s.Max[c])
		}
		s.Min[c], s.Max[c] = &low, &high
	}
	return nil
}

func (*journalSummary) Samples(wave.Block) {}
func (*journalSummary) Break()             {}
func (*journalSummary) Link(wave.Link)     {}
