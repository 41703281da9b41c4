package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"panelwatch/internal/journal"
	"panelwatch/internal/plain"
	"panelwatch/internal/remote"
	"panelwatch/tui"
)

const journalHelp = `JOURNAL is a file, or the name of a panel whose journal is in your state folder.`

func attachCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "attach JOURNAL",
		Short:   "Show the console on a running recorder",
		Long:    "Show the console on a running recorder. Several people can at once, if they may\nwrite its journal.\n\n" + journalHelp,
		Example: "  panelwatch attach wing\n  panelwatch attach /var/lib/panelwatch/wing.journal --who 'night shift'",
		Args:    cobra.ExactArgs(1),
	}
	options := consoleFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		viewer, err := attachTo(args[0])
		if err != nil {
			return err
		}
		defer viewer.Close()
		return view(cmd, viewer, nil, *options)
	}
	return cmd
}

func attachTo(name string) (*remote.Viewer, error) {
	path := journal.Find(name)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, journal.Missing(name)
	}
	viewer, err := remote.Attach(journal.Resolve(path))
	if errors.Is(err, remote.ErrNoRecorder) {
		return nil, fmt.Errorf("%w, so its panel is not being monitored; start watch or record, or read it with report or export", err)
	}
	return viewer, err
}

// view shows the console until it ends or the recorder fails, and then says whether monitoring goes on.
func view(cmd *cobra.Command, viewer *remote.Viewer, failed <-chan error, options tui.Options) error {
	ctx, quit := context.WithCancel(cmd.Context())
	defer quit()
	failure, impactsBefore := make(chan error, 1), viewer.Snapshot().ImpactCount
	go func() {
		defer close(failure)
		select {
		case err := <-failed:
			// With hits on the screen the console stays, and shows the cause as no data.
			if failure <- err; err != nil && viewer.Snapshot().ImpactCount == impactsBefore {
				quit()
			}
		case <-ctx.Done():
		}
	}()
	err := tui.Run(ctx, viewer, options)
	quit()
	if err = errors.Join(<-failure, err); err != nil {
		return err
	}

	path := shellWord(viewer.Snapshot().Recording.Journal)
	words := fmt.Sprintf("Monitoring has stopped. The journal is %s\n", path)
	if viewer.Recording() {
		words = fmt.Sprintf("Monitoring goes on in the background.\n  See it again:  panelwatch attach %[1]s\n  End it:        panelwatch stop %[1]s\n", path)
	}
	// A terminal that has stalled must not keep this viewer from exiting.
	said := make(chan struct{})
	go func() { cmd.PrintErr(words); close(said) }()
	select {
	case <-said:
	case <-time.After(time.Second):
	}
	return nil
}

var needsNoQuotes = regexp.MustCompile(`^[\w@%+=:,./-]+$|^[A-Za-z]:[\w.\\-]+$`)

// shellWord returns a path as it can be pasted into a shell.
func shellWord(path string) string {
	if needsNoQuotes.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(plain.Line(path), "'", `'\''`) + "'"
}
