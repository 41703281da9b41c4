package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"panelwatch/engine/panel"
	"panelwatch/internal/simulate"
	"panelwatch/sources"
	"panelwatch/sources/live"
	"panelwatch/sources/plate"
	"panelwatch/sources/wire"
)

// Limits on what simulate will work out.
const (
	maxSimulatedRateHz = 10e6
	maxSimulatedPlaces = 2500
	maxSimulatedFiles  = 10_000
)

type simulateFlags struct {
	panelPath, rate, grid, play string
	hits                        int
	every, duration             time.Duration
	seed                        uint64
	speed                       float64
	bursts                      bool
}

func simulateCommand() *cobra.Command {
	var f simulateFlags
	cmd := &cobra.Command{
		Use:   "simulate FOLDER | FILE.wav | URL",
		Short: "Write or send simulated impacts, in any wire format",
		Long: `Simulate drops of 0.05, 0.1 and 0.2 J at random places on a laminate.

A FOLDER gets a campaign: panel.toml, references (ref.csv), test hits (test.csv)
and stream.wav. FILE.wav gets one recording. A URL, or - for standard output, is
sent a stream in real time until interrupted; it takes the options that watch does.
The true time, place and energy of each hit are printed as CSV.

Formats: ` + strings.Join(wire.Formats(), ", ") + ".",
		Example: `  panelwatch simulate trial
  panelwatch simulate hits.wav --hits 30
  panelwatch simulate 'udp://127.0.0.1:5004?format=rtp&rate=200000'
  panelwatch simulate 'serial:///dev/ttyUSB0?baud=921600&format=framed' --bursts`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !sources.IsLive(args[0]) {
				return f.write(cmd, args[0])
			}
			if err := f.send(cmd, args[0]); !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.panelPath, "panel", "p", "", "a panel.toml `file` (default: 300×200 mm with 6 sensors)")
	flags.StringVar(&f.rate, "rate", "", "`samples` a second (default: the URL's, the panel's, or 200k)")
	flags.IntVar(&f.hits, "hits", 0, "the `number` of hits (default: 12 in a file, no end in a stream)")
	flags.DurationVar(&f.every, "every", time.Second, "the `time` between hits")
	flags.DurationVar(&f.duration, "duration", 0, "stop after this `time`, such as 60s")
	flags.Uint64Var(&f.seed, "seed", 1, "a `number` that chooses the places")
	flags.StringVar(&f.grid, "grid", "7x5", "a campaign's references, as `columns`xrows")
	flags.BoolVar(&f.bursts, "bursts", false, "send only the hits, with heartbeats between (format=framed)")
	flags.Float64Var(&f.speed, "speed", 1, "send at this `multiple` of real time; 0 is flat out")
	flags.StringVar(&f.play, "play", "", "send this recorded `file` in place of simulated hits")
	return cmd
}

// scene builds the rig. Channels and rateHz come from a URL, and may be 0.
func (f *simulateFlags) scene(cmd *cobra.Command, channels int, rateHz float64, defaultHits int) (scene simulate.Scene, err error) {
	p := plate.Layout(300, 200, min(max(cmp.Or(channels, 6), panel.MinSensors), panel.MaxSensors))
	if f.panelPath != "" {
		if p, err = loadPanel(f.panelPath); err != nil {
			return scene, err
		}
	}
	if f.rate != "" {
		if rateHz, err = wire.ParseRate(f.rate); err != nil {
			return scene, usagef("--rate %v", err)
		}
	}
	switch rateHz = cmp.Or(rateHz, p.RateHz, 200e3); {
	case f.play == "" && (rateHz < sources.MinRateHz || rateHz > maxSimulatedRateHz):
		return scene, usagef("a rate of %.0f S/s cannot be simulated; give 1k to 10M", rateHz)
	case f.hits < 0 || f.duration < 0 || !(f.speed >= 0):
		return scene, usagef("--hits, --duration and --speed cannot be negative")
	case f.every < 10*time.Millisecond:
		return scene, usagef("--every is %v; give 10ms or more", f.every)
	}
	scene = simulate.Scene{Rig: simulate.NewRig(p, rateHz), Hits: f.hits, EveryS: f.every.Seconds(), LengthS: f.duration.Seconds(), Seed: f.seed}
	if !cmd.Flags().Changed("hits") {
		if scene.Hits = defaultHits; f.duration > 0 {
			scene.Hits = -1
		}
	}
	return scene, nil
}

func (f *simulateFlags) write(cmd *cobra.Command, path string) error {
	var columns, rows int
	_, _ = fmt.Sscanf(strings.ToLower(f.grid), "%dx%d", &columns, &rows) // what it cannot read stays 0
	scene, err := f.scene(cmd, 0, 0, 12)
	extension := strings.ToLower(filepath.Ext(path))
	switch {
	case err != nil:
		return err
	case f.bursts || f.play != "":
		return usagef("--bursts and --play need a URL to send to")
	case extension == ".wav":
		err = simulate.WriteRecording(cmd.Context(), path, scene)
	case columns < 1 || rows < 1 || columns > maxSimulatedPlaces/rows:
		return usagef("--grid is %q; write it like 7x5, with at most %d places", f.grid, maxSimulatedPlaces)
	case scene.Hits > maxSimulatedFiles || scene.LengthS/scene.EveryS > maxSimulatedFiles:
		return usagef("a campaign has at most %d test hits; give fewer, or name a FILE.wav", maxSimulatedFiles)
	default:
		if err = simulate.WriteCampaign(cmd.Context(), path, scene, columns, rows); err == nil {
			in := func(name string) string { return filepath.Join(path, name) }
			defer cmd.PrintErrf("Wrote %s. Next:\n  panelwatch train %s --panel %s -o %s\n  panelwatch watch %s --model %[4]s\n",
				path, in("ref.csv"), in("panel.toml"), in("panel.model"), in("stream.wav"))
		}
	}
	if err == nil {
		fmt.Fprintln(cmd.OutOrStdout(), simulate.TruthHeader)
		for event := range scene.Events() {
			simulate.WriteTruth(cmd.OutOrStdout(), event)
		}
	}
	return err
}

func (f *simulateFlags) send(cmd *cobra.Command, spec string) error {
	address, err := live.ParseAddress(spec)
	if err != nil {
		return usageError{err}
	}
	settings, err := address.Settings()
	switch {
	case err != nil:
		return usageError{err}
	case f.bursts && (settings.Format() != "framed" || f.play != ""):
		return usagef("--bursts needs format=framed and simulated hits")
	case f.play != "" && f.panelPath == "":
		return usagef("--play needs the recording's --panel")
	}
	scene, err := f.scene(cmd, settings.Channels, settings.RateHz, -1)
	if err != nil {
		return err
	}
	device := simulate.Device{Settings: settings, Panel: scene.Rig.Panel, Bursts: f.bursts, Speed: f.speed}
	var source sources.Source = scene.Stream()
	if f.play != "" {
		if source, err = openSource(f.play, sources.Options{Panel: device.Panel, Warn: warner(cmd)}); err != nil {
			return err
		}
	}
	w, err := address.Dial(cmd.OutOrStdout())
	if err != nil {
		return err
	}
	defer w.Close()
	if f.play == "" {
		truth := cmd.OutOrStdout()
		if address.Link == wire.Pipe {
			truth = cmd.ErrOrStderr()
		}
		fmt.Fprintln(truth, simulate.TruthHeader)
		device.Events, device.OnHit = scene.Events(), func(event plate.Event) { simulate.WriteTruth(truth, event) }
	}
	// A write to a port or pipe that nobody reads cannot be interrupted, so it is not waited for.
	sent := make(chan error, 1)
	go func() { sent <- device.Send(cmd.Context(), source, w) }()
	select {
	case err = <-sent:
		return err
	case <-cmd.Context().Done():
		return nil
	}
}
