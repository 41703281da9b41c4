package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// maxLastWords is how much of a recorder's standard error is kept.
const maxLastWords = 4096

// Launch runs this program again, as a recorder that outlives the terminal, and
// attaches to it. The channel gives the error that it exits with, if it does so
// of its own accord.
func Launch(ctx context.Context, journalPath string, arguments []string, stdin *os.File) (*Viewer, <-chan error, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, nil, fmt.Errorf("cannot start a recorder: %w", err)
	}
	recorder := exec.Command(program, arguments...)
	recorder.SysProcAttr = ownSession()
	if stdin != nil {
		recorder.Stdin = stdin
	}
	stderr, err := recorder.StderrPipe()
	if err == nil {
		err = recorder.Start()
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot start a recorder: %w", err)
	}
	failed := make(chan error, 1)
	go func() {
		said, _ := io.ReadAll(io.LimitReader(stderr, maxLastWords))
		_, _ = io.Copy(io.Discard, stderr)
		if recorder.Wait() != nil && recorder.ProcessState.Exited() {
			line, _, _ := bytes.Cut(said, []byte("\n"))
			failed <- errors.New(strings.TrimPrefix(string(line), "panelwatch: "))
		}
		close(failed)
	}()

	for {
		select {
		case <-ctx.Done():
			return nil, nil, errors.Join(ctx.Err(), recorder.Process.Kill())
		case failure := <-failed:
			// Another watch may have won the race to start it.
			if viewer, err := Attach(journalPath); err == nil {
				return viewer, nil, nil
			}
			return nil, nil, cmp.Or(failure, errors.New("the recorder ended as soon as it began"))
		case <-time.After(5 * time.Millisecond):
		}
		if viewer, err := Attach(journalPath); !errors.Is(err, ErrNoRecorder) {
			return viewer, failed, err
		}
	}
}
