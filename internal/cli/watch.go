package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"panelwatch/internal/recorder"
	"panelwatch/internal/remote"
	"panelwatch/sources"
	"panelwatch/sources/replay"
	"panelwatch/tui"
)

func watchCommand() *cobra.Command {
	var flags monitoringFlags
	var speed float64
	cmd := &cobra.Command{
		Use:   "watch SOURCE",
		Short: "Show the console on a live source or a replay",
		Long: `Show the console on a live source or a replay.

A SOURCE is a file, a folder, a manifest, a journal, - or a URL. A live source
is journalled by a recorder in the background, which goes on if the terminal
hangs up or you leave. The same command picks it up again.`,
		Example: `  panelwatch watch 'serial:///dev/ttyACM0?format=pcm&channels=6&rate=200000' --model wing.model
  panelwatch watch hits/ --panel panel.toml`,
		Args: cobra.ExactArgs(1),
	}
	flags.add(cmd)
	cmd.Flags().Float64Var(&speed, "speed", 1, "how fast a replay starts, as a `multiple` of real time; 0 is flat out")
	options := consoleFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !(speed >= 0) {
			return usagef("--speed cannot be negative")
		}
		config, err := flags.configure(args[0], false)
		if err = cmp.Or(err, tui.CheckTerminal()); err != nil {
			return err
		}
		if config.Live {
			return watchLive(cmd, &flags, config, *options)
		}
		return watchStored(cmd, config, speed, *options)
	}
	return cmd
}

// watchStored replays in this process, and ends with the console.
func watchStored(cmd *cobra.Command, config recorder.Config, speed float64, options tui.Options) error {
	var warnings []string // held until the screen is given back
	source, err := openSource(config.Identity.Source, sources.Options{
		Panel: config.Model.Panel, Warn: func(text string) { warnings = append(warnings, text) },
	})
	if err != nil {
		return err
	}
	r, err := recorder.Start(config)
	if err != nil {
		return err
	}
	ctx, quit := context.WithCancel(cmd.Context())
	defer quit()
	played := make(chan error, 1)
	go func() {
		err := r.Run(ctx, config.Model, replay.New(source, speed))
		if err != nil && !r.HasNewImpacts() {
			quit()
		}
		played <- err
		select {
		case <-r.Stopped():
			quit()
		case <-ctx.Done():
		}
	}()
	err = tui.Run(ctx, r, options)
	quit()
	err = cmp.Or(<-played, r.Close(), err)
	for _, text := range warnings {
		warner(cmd)(text)
	}
	return err
}

// watchLive is a viewer of a recorder in the background, which it starts if need be.
func watchLive(cmd *cobra.Command, flags *monitoringFlags, config recorder.Config, options tui.Options) error {
	var failed <-chan error
	viewer, err := remote.Attach(config.Journal)
	if errors.Is(err, remote.ErrNoRecorder) {
		spec := config.Identity.Source
		var stdin *os.File
		if strings.HasPrefix(spec, "-") || strings.HasPrefix(strings.ToLower(spec), "stdin:") {
			stdin = os.Stdin
		}
		viewer, failed, err = remote.Launch(cmd.Context(), config.Journal, []string{
			"record", "--" + forWatch, "--journal=" + config.Journal, "--model=" + flags.modelPath, "--panel=" + flags.panelPath,
			"--on-alarm=" + flags.onAlarm, "--publish=" + flags.publish, "--", spec,
		}, stdin)
	}
	if err != nil {
		return err
	}
	defer viewer.Close()
	if other := otherWork(viewer.Identity, config.Identity); other != "" {
		return fmt.Errorf("the panel is already being recorded %s; end that with 'panelwatch stop %s', see it with 'attach', or name another --journal", other, config.Journal)
	}
	return view(cmd, viewer, failed, options)
}

// otherWork says how a running recorder falls short of the one asked for, if it does.
func otherWork(running, wanted remote.Identity) string {
	switch {
	case running.Source != wanted.Source:
		return "from " + running.Source
	case running.Model != wanted.Model:
		return "with another model or panel file"
	case wanted.OnAlarm != "" && running.OnAlarm != wanted.OnAlarm:
		return "without this --on-alarm"
	case wanted.Publish != "" && running.Publish != wanted.Publish:
		return "without this --publish"
	}
	return ""
}
