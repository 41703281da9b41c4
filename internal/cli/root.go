// Package cli wires sources, the engine and the console into commands, a file each.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"panelwatch/sources/live"
)

// commands lists the subcommands, in the order that help shows them.
func commands() []*cobra.Command {
	return []*cobra.Command{
		demoCommand(),
		initCommand(),
		calibrateCommand(),
		watchCommand(),
		recordCommand(),
		attachCommand(),
		stopCommand(),
		exportCommand(),
		reportCommand(),
		analyzeCommand(),
		inspectCommand(),
		trainCommand(),
		evaluateCommand(),
		simulateCommand(),
	}
}

// Main runs the command line and returns the exit status: 0, 1 on failure, 2 on wrong usage.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "panelwatch",
		Short:         "Tell where a composite panel was hit, how sure that is, and how hard",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          noSuchCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.SetFlagErrorFunc(flagError)
	// Cobra checks flags and arguments first, so an error before RunE is wrong usage.
	running := false
	for _, command := range commands() {
		run := command.RunE
		command.RunE = func(cmd *cobra.Command, args []string) error {
			running = true
			return run(cmd, args)
		}
		command.Args = explained(command.Args)
		addCompletions(command)
		root.AddCommand(command)
	}
	root.SetArgs(spellOutStdin(os.Args[1:]))

	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case !running || errors.As(err, new(usageError)):
		fmt.Fprintf(os.Stderr, "panelwatch: %v; see '%s --help'\n", err, command.CommandPath())
		return 2
	case ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(ctx))):
		fmt.Fprintln(os.Stderr, "panelwatch: interrupted before it had finished")
		return 1
	default:
		fmt.Fprintf(os.Stderr, "panelwatch: %v\n", err)
		return 1
	}
}

// spellOutStdin keeps a source such as -?format=pcm from being read as a flag.
func spellOutStdin(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if strings.HasPrefix(arg, "-?") && strings.Contains(arg, "=") {
			args[i] = live.Stdin + arg[1:]
		}
	}
	return args
}
