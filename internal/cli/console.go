package cli

import (
	"github.com/spf13/cobra"

	"panelwatch/tui"
)

// consoleFlags adds the flags of every command that draws on the terminal.
func consoleFlags(cmd *cobra.Command) *tui.Options {
	var options tui.Options
	flags := cmd.Flags()
	flags.BoolVar(&options.ASCII, "ascii", false, "draw with 7-bit characters, as is done outside UTF-8 locales")
	flags.BoolVar(&options.SlowLink, "slow-link", false, "send the terminal under 2 kB/s; alerts are still drawn at once")
	flags.BoolVar(&options.NoBell, "no-bell", false, "start with the bell off")
	flags.StringVar(&options.Who, "who", "", "the `name` that signs acknowledgements (default: your login name)")
	return &options
}
