package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/term"
)

// stallGrace is how long a terminal gets to take its last bytes once the program must end.
const stallGrace = time.Second

// CheckTerminal returns an error unless there is a terminal to draw on.
func CheckTerminal() error {
	if !term.IsTerminal(os.Stdout.Fd()) {
		return errors.New("the console needs a terminal: run it in one (ssh -t), or use 'analyze' or 'record', which need none")
	}
	return nil
}

// runProgram shows a model full screen until it quits, ctx ends or the terminal
// goes away, none of which is an error, and leaves the terminal as it was found.
func runProgram(ctx context.Context, model tea.Model) error {
	if err := CheckTerminal(); err != nil {
		return err
	}
	terminal := os.Stdout.Fd()
	found, err := term.GetState(terminal)
	if err != nil {
		return fmt.Errorf("cannot read the terminal's settings: %w", err)
	}
	// Not every hang-up brings a signal, and Bubble Tea takes one for the end of the keys.
	gone := func() bool { return !term.IsTerminal(terminal) }
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()

	program := tea.NewProgram(model, tea.WithAltScreen(), tea.WithoutSignalHandler())
	done := make(chan error, 1)
	go func() {
		_, err := program.Run()
		done <- err
	}()
	check := time.NewTicker(time.Second)
	defer check.Stop()
	for ctx.Err() == nil {
		select {
		case err := <-done:
			if ctx.Err() != nil || gone() {
				return nil
			}
			return err
		case <-check.C:
			if gone() {
				stop()
			}
		case <-ctx.Done():
		}
	}
	// Cancelling Bubble Tea would close its reader mid-read. Quit does not, but blocks on a stalled terminal.
	go program.Quit()
	select {
	case <-done: //nolint:errcheck // being told to end is no error
	case <-time.After(stallGrace):
		_ = term.Restore(terminal, found)
	}
	return nil
}

// ringBell is a command. A file's writes do not interleave, so it never splits a frame.
func ringBell() tea.Msg {
	_, _ = os.Stdout.WriteString("\a")
	return nil
}
