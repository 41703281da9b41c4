package publish

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/eclipse/paho.golang/paho"

	"panelwatch/engine"
	"panelwatch/engine/alarm"
)

const (
	keepAliveS  = 10 // a broker sends the last will after one and a half times this
	answerLimit = 10 * time.Second
	closeLimit  = 3 * time.Second // for what is still unsent when monitoring ends
	firstRetry  = 250 * time.Millisecond
	lastRetry   = 5 * time.Second
	outageGrace = 15 * time.Second // a broker's restart is not worth an alarm
)

// Outbox is a journal's events, with how far each broker has had them.
type Outbox interface {
	Path() string
	Unpublished(broker string) ([]alarm.Event, error)
	MarkPublished(broker string, eventID int64)
}

// Monitor gives the status, and is told when publishing fails and recovers.
type Monitor interface {
	Snapshot() *engine.Snapshot
	NextChange() <-chan struct{}
	SetFault(subject string, err error)
}

// Run publishes until ctx ends, and then sends what is left and says that it stopped.
func Run(ctx context.Context, broker *Broker, outbox Outbox, monitor Monitor) {
	p := &publisher{broker: broker, outbox: outbox, monitor: monitor, panel: monitor.Snapshot().Panel.Name}
	overtime, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(closeLimit, cancel) })()

	var failingSince time.Time // long ago, so that a broker that has never worked is a fault at once
	for retry := firstRetry; ; retry = min(2*retry, lastRetry) {
		ending := ctx.Err() != nil
		p.worked = false
		err := p.session(overtime, ctx.Done())
		if err == nil || ending {
			return
		}
		if p.worked {
			failingSince, retry = time.Now(), firstRetry
		}
		if time.Since(failingSince) > outageGrace {
			monitor.SetFault("broker", fmt.Errorf("cannot publish to %s: %w; events wait in the journal", broker.address, err))
		}
		select {
		case <-time.After(retry):
		case <-ctx.Done():
		}
	}
}

type publisher struct {
	broker  *Broker
	outbox  Outbox
	monitor Monitor
	panel   string

	client     *paho.Client
	lastStatus []byte
	worked     bool // the broker took everything that there was, in this session
}

// session publishes over one connection, until that fails or ending closes.
func (p *publisher) session(ctx context.Context, ending <-chan struct{}) error {
	conn, err := p.broker.dial(ctx)
	if err != nil {
		return explainDial(err)
	}
	// Closing without a DISCONNECT has the broker send the will, and ends a blocked write.
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	p.client, p.lastStatus = paho.NewClient(paho.ClientConfig{Conn: conn, PacketTimeout: answerLimit}), nil
	if err := p.connect(ctx); err != nil {
		return err
	}
	for {
		changed := p.monitor.NextChange()
		if err := p.catchUp(ctx); err != nil {
			return err
		}
		if !p.worked {
			p.worked = true
			p.monitor.SetFault("broker", nil)
		}
		select {
		case <-changed:
		case <-p.client.Done():
			return errors.New("the connection was lost")
		case <-ending:
			return p.signOff(ctx)
		}
	}
}

func (p *publisher) connect(ctx context.Context) error {
	// The same ID after a restart takes over a half-open connection, whose
	// will would otherwise come later and overwrite the new status.
	host, _ := os.Hostname()
	sum := sha256.Sum256([]byte(host + "\x00" + p.outbox.Path()))
	will, _ := json.Marshal(status{Panel: p.panel, State: offline}) // it holds only text
	answer, err := p.client.Connect(ctx, &paho.Connect{
		ClientID: fmt.Sprintf("panelwatch%x", sum[:6]), CleanStart: true, KeepAlive: keepAliveS,
		Username: p.broker.username, UsernameFlag: p.broker.username != "",
		Password: []byte(p.broker.password), PasswordFlag: p.broker.password != "",
		WillMessage: &paho.WillMessage{Topic: p.broker.topic + "/status", Payload: will, QoS: 1, Retain: true},
	})
	return p.broker.explainConnect(answer, err)
}

// catchUp sends every event that the broker lacks. The status goes ahead of
// each page of them, so that a long backlog does not hide the present.
func (p *publisher) catchUp(ctx context.Context) error {
	for {
		if err := p.sendStatus(ctx, statusOf(p.monitor.Snapshot())); err != nil {
			return err
		}
		events, err := p.outbox.Unpublished(p.broker.name())
		if err != nil || len(events) == 0 {
			return err
		}
		for _, event := range events {
			if err := p.sendEvent(ctx, event); err != nil {
				return err
			}
			p.outbox.MarkPublished(p.broker.name(), event.ID)
		}
	}
}

func (p *publisher) signOff(ctx context.Context) error {
	if err := p.catchUp(ctx); err != nil {
		return err
	}
	last := statusOf(p.monitor.Snapshot())
	last.State = stopped
	if err := p.sendStatus(ctx, last); err != nil {
		return err
	}
	_ = p.client.Disconnect(&paho.Disconnect{}) // if this is lost, the will says much the same
	return nil
}

func (p *publisher) sendEvent(ctx context.Context, event alarm.Event) error {
	payload, err := json.Marshal(alarm.Notice{Panel: p.panel, Event: event})
	if err != nil {
		return err
	}
	topic := "alarms"
	if event.Change == alarm.Detected {
		topic = "impacts"
	}
	return p.send(ctx, topic, payload, false)
}

func (p *publisher) sendStatus(ctx context.Context, now status) error {
	payload, err := json.Marshal(now)
	if err != nil || bytes.Equal(payload, p.lastStatus) {
		return err
	}
	p.lastStatus = payload
	return p.send(ctx, "status", payload, true)
}

func (p *publisher) send(ctx context.Context, topic string, payload []byte, retain bool) error {
	topic = p.broker.topic + "/" + topic
	answer, err := p.client.Publish(ctx, &paho.Publish{
		Topic: topic, Payload: payload, QoS: 1, Retain: retain,
		Properties: &paho.PublishProperties{ContentType: "application/json"},
	})
	return explainPublish(topic, answer, err)
}
