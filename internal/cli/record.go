package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"panelwatch/internal/recorder"
	"panelwatch/sources"
)

// forWatch marks a recorder that watch has started in the background.
const forWatch = "for-watch"

func recordCommand() *cobra.Command {
	var flags monitoringFlags
	var background bool
	cmd := &cobra.Command{
		Use:   "record SOURCE",
		Short: "Monitor with no terminal, into a journal",
		Long: `Monitor with no terminal, into a journal.

It prints a line for each impact and alarm, and runs until it is interrupted or
stopped, or its source ends. A hang-up does not end it. See it with attach.`,
		Example: `  panelwatch record 'udp://0.0.0.0:5004?format=rtp&channels=6&rate=200000' --model wing.model`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// Caught, not ignored, which an --on-alarm command would inherit.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGPIPE)
			config, err := flags.configure(args[0], true)
			if err != nil {
				return err
			}
			config.Attended = background
			var r *recorder.Recorder
			options := sources.Options{Panel: config.Model.Panel, Warn: func(text string) { r.Notify("source", text) }}
			if !background {
				log := recorder.NewLog(cmd.OutOrStdout())
				defer log.Close()
				config.OnEvent = log.Add
			}
			source, err := openSource(args[0], options)
			if err != nil {
				return err
			}
			if r, err = recorder.Start(config); err != nil {
				return err
			}
			if !background {
				warner(cmd)(fmt.Sprintf("recording to %s", config.Journal))
			}
			if err = r.Run(cmd.Context(), config.Model, source); background && (err == nil || r.HasNewImpacts()) {
				r.Linger(cmd.Context())
			}
			return cmp.Or(r.Close(), err)
		},
	}
	flags.add(cmd)
	cmd.Flags().BoolVar(&background, forWatch, false, "")
	_ = cmd.Flags().MarkHidden(forWatch) // fails only on a flag that is not there
	return cmd
}
