package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"panelwatch/engine/panel"
	"panelwatch/internal/atomicfile"
)

func initCommand() *cobra.Command {
	var widthMM, heightMM float64
	var sensors int
	var output string
	cmd := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a commented panel.toml",
		Long: `Write a commented panel.toml, with the sensors spaced round the plate.
Edit it to say where they really are. A file that exists is never replaced.`,
		Example: `  panelwatch init
  panelwatch init flap.toml --width 600 --height 400 --sensors 8`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				output = args[0]
			}
			if sensors < panel.MinSensors || sensors > panel.MaxSensors {
				return usagef("--sensors is %d; give %d to %d", sensors, panel.MinSensors, panel.MaxSensors)
			}
			p := panel.Layout(widthMM, heightMM, sensors)
			if err := p.Validate(); err != nil {
				return usageError{err}
			}
			if output == "-" {
				_, err := cmd.OutOrStdout().Write(p.Template())
				return err
			}
			if _, err := os.Lstat(output); err == nil {
				return fmt.Errorf("%s exists already; edit it, or name another file", output)
			}
			if err := atomicfile.Write(output, p.Template()); err != nil {
				return err
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s. Edit its size, input range and sensor positions, then:\n  panelwatch calibrate SOURCE --panel %[1]s -o panel.model\n", output)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&output, "output", "o", "panel.toml", "the `file` to write, or - for standard output")
	flags.Float64Var(&widthMM, "width", 300, "the plate's width in `mm`")
	flags.Float64Var(&heightMM, "height", 200, "the plate's height in `mm`")
	flags.IntVar(&sensors, "sensors", 6, "the `number` of sensors")
	return cmd
}
