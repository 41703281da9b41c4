// Package hook runs a user's command for each alarm that rings, with the event
// as one line of JSON on its standard input. Nothing from the event reaches the shell.
package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"panelwatch/engine/alarm"
)

const (
	timeLimit  = 30 * time.Second
	closeLimit = 5 * time.Second // for all that still waits when monitoring ends
	maxWaiting = 200
	maxSaid    = 200 // bytes of a failing command's output that are quoted
)

// Runner runs the command for one event at a time, the most urgent first.
type Runner struct {
	command string
	panel   string
	limit   time.Duration
	wake    chan struct{}

	mu      sync.Mutex
	waiting []alarm.Event
}

// New returns a runner of a shell command, for the alarms of a named panel.
func New(command, panelName string) *Runner {
	return &Runner{command: command, panel: panelName, limit: timeLimit, wake: make(chan struct{}, 1)}
}

// Offer queues an event if it rings, and never waits. While the command is
// behind, hits that join one alarm are told as one event.
func (r *Runner) Offer(event alarm.Event) {
	if !event.Ring {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting = slices.DeleteFunc(r.waiting, func(e alarm.Event) bool { return e.Change == alarm.Updated && e.Alarm.ID == event.Alarm.ID })
	r.waiting = append(r.waiting, event)
	slices.SortStableFunc(r.waiting, func(a, b alarm.Event) int { return b.Alarm.Urgency() - a.Alarm.Urgency() })
	r.waiting = r.waiting[:min(len(r.waiting), maxWaiting)]
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Run works until ctx ends, and then for a few seconds on what still waits.
// It reports how each run of the command went.
func (r *Runner) Run(ctx context.Context, report func(error)) {
	overtime, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(closeLimit, cancel) })()
	for overtime.Err() == nil {
		ending := ctx.Err() != nil
		if event, found := r.next(); found {
			report(r.runOnce(overtime, event))
			continue
		}
		if ending {
			return
		}
		select {
		case <-r.wake:
		case <-ctx.Done():
		}
	}
}

func (r *Runner) next() (event alarm.Event, found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if found = len(r.waiting) > 0; found {
		event, r.waiting = r.waiting[0], r.waiting[1:]
	}
	return event, found
}

func (r *Runner) runOnce(ctx context.Context, event alarm.Event) error {
	line, err := json.Marshal(alarm.Notice{Panel: r.panel, Event: event})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, r.limit)
	defer cancel()
	var said head
	command := shell(ctx, r.command)
	command.Stdin, command.Stderr = bytes.NewReader(append(line, '\n')), &said
	command.WaitDelay = time.Second / 10 // what it leaves running may hold the pipes
	switch err := command.Run(); {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("the --on-alarm command did not finish in %v, so nobody may have been told; mend it", r.limit)
	default:
		cause := strings.TrimSpace(err.Error() + " " + string(said))
		return fmt.Errorf("the --on-alarm command failed (%s), so nobody may have been told; mend it", cause)
	}
}

// head is a writer that keeps only the start.
type head []byte

func (h *head) Write(text []byte) (int, error) {
	*h = append(*h, text[:min(len(text), maxSaid-len(*h))]...)
	return len(text), nil
}
