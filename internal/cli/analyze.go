package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"panelwatch/engine"
	"panelwatch/engine/health"
	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/engine/wave"
	"panelwatch/sources"
	"panelwatch/sources/files"
)

func analyzeCommand() *cobra.Command {
	var flags modelFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "analyze SOURCE...",
		Short: "Print one row an impact, with no console",
		Long: `Print one row an impact, with no console.

A SOURCE is a file, a folder, a manifest, a journal, - or a URL. A live source
runs until interrupted. A file that cannot be read is named, the rest are still
analysed, and the exit status is 1.`,
		Example: `  panelwatch analyze hits/ --model wing.model
  panelwatch analyze drop.wav --panel panel.toml --json`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, specs []string) error {
			if len(specs) > 1 && slices.ContainsFunc(specs, sources.IsLive) {
				return usagef("a live source must be the only SOURCE")
			}
			m, err := flags.loadFor(specs[0])
			if err != nil {
				return err
			}
			if specs, err = expand(specs); err != nil {
				return err
			}
			specs = files.Captures(cmd.Context(), specs)
			write := impactTable(cmd.OutOrStdout(), len(specs) > 1)
			if asJSON {
				write = jsonLines(cmd.OutOrStdout())
			}
			return analyzeAll(cmd.Context(), m, specs, write, warner(cmd))
		},
	}
	flags.add(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one line of JSON an impact")
	return cmd
}

// expand replaces each folder and manifest by its files.
func expand(specs []string) (expanded []string, err error) {
	for _, spec := range specs {
		paths := []string{spec}
		if !sources.IsLive(spec) {
			if paths, err = sources.List(spec); err != nil {
				return nil, err
			}
		}
		expanded = append(expanded, paths...)
	}
	return expanded, nil
}

func jsonLines(w io.Writer) func(*impact.Impact) error {
	encoder := json.NewEncoder(w)
	return func(hit *impact.Impact) error { return encoder.Encode(hit) }
}

// finding is one thing to say about a source: an impact, a note or why it failed.
type finding struct {
	hit  *impact.Impact
	note string
	err  error
}

// analyzeAll works on several sources at once, and writes their impacts in order.
func analyzeAll(ctx context.Context, m *model.Model, specs []string, write func(*impact.Impact) error, warn func(string)) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	started := make(chan chan finding, runtime.GOMAXPROCS(0))
	go func() {
		defer close(started)
		for i := 0; i < len(specs) && ctx.Err() == nil; i++ {
			findings := make(chan finding, 256)
			started <- findings
			go analyzeOne(ctx, m, specs[i], findings)
		}
	}()

	var impacts int64
	var failures int
	var failure, writeErr error
	for findings := range started {
		for f := range findings {
			switch {
			case writeErr != nil:
			case f.hit != nil:
				impacts++
				numbered := *f.hit
				numbered.ID = impacts
				if writeErr = write(&numbered); writeErr != nil {
					stop()
				}
			case f.err == nil:
				warn(f.note)
			default:
				if failures, failure = failures+1, f.err; len(specs) > 1 {
					warn(failure.Error())
				}
			}
		}
	}
	switch {
	case writeErr != nil:
		return fmt.Errorf("cannot write the results: %w", writeErr)
	case ctx.Err() != nil && !sources.IsLive(specs[0]):
		return errors.New("interrupted, so later impacts may be missing")
	case failures > 0 && len(specs) > 1:
		return fmt.Errorf("%d of %d files could not be analysed", failures, len(specs))
	}
	return failure
}

func analyzeOne(ctx context.Context, m *model.Model, spec string, findings chan<- finding) {
	defer close(findings)
	note := func(text string) { findings <- finding{note: text} }
	source, err := openSource(spec, sources.Options{Panel: m.Panel, Warn: note})
	if err != nil {
		findings <- finding{err: err}
		return
	}
	e := engine.New(engine.Config{
		Model:    m,
		OnImpact: func(hit *impact.Impact, _ *wave.Capture) { findings <- finding{hit: hit} },
		OnLink:   linkNotes(note),
		OnHealth: healthNotes(spec, len(m.Panel.Sensors), note),
	})
	err = source.Run(ctx, e)
	e.Close()
	switch {
	case ctx.Err() != nil:
	case err != nil:
		findings <- finding{err: err}
	case e.Triggered() == 0:
		note(spec + ": no impact found")
	}
}

// linkNotes says when a live source cannot be heard or trusted, and when it can again.
func linkNotes(note func(string)) func(wave.Link) {
	var last wave.Link
	return func(link wave.Link) {
		switch {
		case link.State == last.State && link.Cause == last.Cause:
		case link.State == wave.NoData:
			note("NO DATA: " + link.Cause)
		case link.State == wave.Waiting:
			note("waiting for data")
		default:
			note("data is arriving")
		}
		if link.Fault != last.Fault {
			note(cmp.Or(link.Fault, "the stream is sound again"))
		}
		if lost := link.LostFrames - last.LostFrames; lost > 0 {
			note(fmt.Sprintf("%d frames were lost", lost))
		}
		last = link
	}
}

// healthNotes says when a sensor's fault comes or goes.
func healthNotes(spec string, sensors int, note func(string)) func([]health.Sensor) {
	last := make([]health.Fault, sensors)
	return func(now []health.Sensor) {
		for i, sensor := range now {
			switch sensor.Fault {
			case last[i]:
			case "":
				note(fmt.Sprintf("%s: sensor %s is sound again", spec, sensor.Name))
			default:
				note(fmt.Sprintf("%s: sensor %s is %s: %s", spec, sensor.Name, sensor.Fault, sensor.Detail))
			}
			last[i] = sensor.Fault
		}
	}
}
