package cli

import "github.com/spf13/cobra"

func addCompletions(*cobra.Command) {}
