// Package recorder runs a monitor with all that surrounds it: the journal, the
// socket for viewers, the command for alarms and the broker.
package recorder

import (
	"context"
	"sync"
	"time"

	"panelwatch/engine/alarm"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/internal/hook"
	"panelwatch/internal/journal"
	"panelwatch/internal/monitor"
	"panelwatch/internal/publish"
	"panelwatch/internal/remote"
)

// Config describes a recorder. Only Model is needed.
type Config struct {
	Model    *model.Model
	Live     bool
	Attended bool
	Identity remote.Identity
	Journal  string // without one there are no remote viewers and no broker
	OnAlarm  string // a shell command
	Broker   *publish.Broker

	OnEvent       func(alarm.Event) // must not wait
	SaveReference func(*wave.Capture, panel.Point) (string, error)
}

// Recorder is a monitor that has been started. The caller runs it, and then closes it.
type Recorder struct {
	*monitor.Monitor
	journal     *journal.Writer
	server      *remote.Server
	stopSenders context.CancelFunc
	senders     sync.WaitGroup
}

// Start opens the journal and lets viewers attach.
func Start(c Config) (r *Recorder, err error) {
	r = &Recorder{}
	if c.Journal != "" {
		if r.journal, err = journal.Create(c.Journal, c.Identity.Source, c.Model, time.Now()); err != nil {
			return nil, err
		}
	}
	command := hook.New(c.OnAlarm, c.Model.Panel.Name)
	r.Monitor = monitor.New(monitor.Config{
		Panel: c.Model.Panel, Live: c.Live, Attended: c.Attended, Journal: r.journal, SaveReference: c.SaveReference,
		OnEvent: func(event alarm.Event) {
			if c.OnAlarm != "" {
				command.Offer(event)
			}
			if c.OnEvent != nil {
				c.OnEvent(event)
			}
		},
	})

	var ctx context.Context
	ctx, r.stopSenders = context.WithCancel(context.Background())
	r.senders.Go(func() { command.Run(ctx, func(err error) { r.SetFault("on-alarm", err) }) })
	if r.journal == nil {
		return r, nil
	}
	if r.server, err = remote.Serve(r.journal.Path(), r.Monitor, c.Identity); err != nil {
		_ = r.Close()
		return nil, err
	}
	if c.Broker != nil {
		r.senders.Go(func() { publish.Run(ctx, c.Broker, r.journal, r.Monitor) })
	}
	return r, nil
}

// Linger waits for viewers to leave, so that they can look over what a source
// gave before it ended. One that is on its way gets a few seconds to arrive.
func (r *Recorder) Linger(ctx context.Context) {
	const arrival = 10 * time.Second
	for began := time.Now(); ; {
		if viewers, ever := r.server.Viewers(); viewers == 0 && (ever || time.Since(began) > arrival) {
			return
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-r.Stopped():
			return
		case <-ctx.Done():
			return
		}
	}
}

// Close tells viewers and the broker that monitoring has ended, and closes the
// journal. It is an error if anything could not be stored.
func (r *Recorder) Close() error {
	farewell := r.Monitor.Close()
	if r.server != nil {
		r.server.Close(farewell)
	}
	r.stopSenders()
	r.senders.Wait()
	if r.journal == nil {
		return nil
	}
	return r.journal.Close(time.Now())
}
