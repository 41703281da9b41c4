package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"panelwatch/internal/demo"
	"panelwatch/internal/monitor"
	"panelwatch/sources/replay"
	"panelwatch/tui"
)

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Show the console on a simulated panel, with no files or set-up",
		Long: `Show the console on a simulated panel, with no files or set-up.

The panel is calibrated from simulated drops, then struck every few seconds.
Nothing is saved. Press ? for the keys.`,
		Args: cobra.NoArgs,
	}
	options := consoleFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := tui.CheckTerminal(); err != nil {
			return err
		}
		simulated := demo.New()
		m := monitor.New(monitor.Config{Panel: simulated.Panel, Waiting: "calibrating the panel from simulated drops"})
		defer m.Close()

		// The console is up while the model trains, and a failure there ends it.
		ctx, quit := context.WithCancel(cmd.Context())
		defer quit()
		failed := make(chan error, 1)
		go func() {
			calibrated, source, err := simulated.Calibrate(ctx, nil)
			if err == nil {
				err = m.Run(ctx, calibrated, replay.New(source, 1))
			}
			if ctx.Err() != nil {
				err = nil
			}
			failed <- err
			quit()
		}()
		err := tui.Run(ctx, m, *options)
		quit()
		return cmp.Or(<-failed, err)
	}
	return cmd
}
