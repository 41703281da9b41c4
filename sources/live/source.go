package live

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/netip"
	"os"
	"sync"
	"time"

	"panelwatch/engine/wave"
	"panelwatch/sources/wire"
)

const (
	tickEvery = 25 * time.Millisecond
	// gatherFor lets packets gather between batches, which costs far less than waking for each.
	gatherFor    = 2 * time.Millisecond
	defaultRetry = 250 * time.Millisecond
	readBytes    = 64 << 10
	// deviceInboxBytes holds a second of 8 channels at 2 MS/s.
	deviceInboxBytes = 32 << 20
	pipeInboxBytes   = 2 << 20
)

// Source is a live stream.
type Source struct {
	Address  *Address
	Settings wire.Settings
	Warn     func(string) // told of what may lose data later; may be nil

	stdin io.Reader     // in place of os.Stdin
	retry time.Duration // in place of defaultRetry
}

// connection is an open link.
type connection interface {
	// pump reads until the link fails or ctx ends, and then closes it.
	pump(ctx context.Context, put func(data []byte, from netip.AddrPort)) error
}

// listener is told what a link brings. A wire.Receiver is one.
type listener interface {
	Receive(data []byte, from netip.AddrPort)
	Plug()
	Unplug(cause string)
	Tick(now time.Time) error
}

// Run feeds the sink until ctx or standard input ends. It fails if the port
// cannot be opened at the start, or the settings do not fit what it first brings.
func (s *Source) Run(ctx context.Context, sink wave.Sink) error {
	var receiver *wire.Receiver
	err := s.listen(ctx, func() (_ listener, err error) {
		receiver, err = wire.NewReceiver(s.Settings, sink, time.Now())
		return receiver, err
	})
	if receiver == nil {
		return err
	}
	return cmp.Or(err, receiver.Close())
}

// listen opens the link and then feeds a listener, which it makes once the link is open.
func (s *Source) listen(ctx context.Context, start func() (listener, error)) error {
	link, err := s.connect(false)
	if err != nil {
		return err
	}
	inboxBytes := deviceInboxBytes
	if s.Address.Link == wire.Pipe {
		inboxBytes = pipeInboxBytes
	}
	in := newInbox(inboxBytes)
	reading, stop := context.WithCancel(ctx)
	var reader sync.WaitGroup
	reader.Go(func() { s.read(reading, link, in) })
	defer func() {
		stop()
		in.close()
		if s.Address.Link != wire.Pipe { // a read of standard input cannot be interrupted
			reader.Wait()
		}
	}()
	l, err := start()
	if err != nil {
		return err
	}
	return s.decode(ctx, in, l)
}

func (s *Source) connect(again bool) (connection, error) {
	switch s.Address.Link {
	case wire.Serial:
		return openSerial(s.Address, again)
	case wire.Datagrams:
		return listenUDP(s.Address, s.Settings, s.Warn)
	}
	return pipe{cmp.Or[io.Reader](s.stdin, os.Stdin)}, nil
}

// read fills the inbox, and opens the link afresh whenever it fails.
func (s *Source) read(ctx context.Context, link connection, in *inbox) {
	put := func(data []byte, from netip.AddrPort) { in.put(data, from, nil) }
	var err error
	for ; ; link, err = s.connect(true) {
		if err == nil {
			put(nil, netip.AddrPort{}) // whatever is wrong from here on, it is not the cable
			err = link.pump(ctx, put)
		}
		if ctx.Err() != nil {
			return
		}
		if in.put(nil, netip.AddrPort{}, err); s.Address.Link == wire.Pipe {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(cmp.Or(s.retry, defaultRetry)):
		}
	}
}

func (s *Source) decode(ctx context.Context, in *inbox, l listener) error {
	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
		case <-ticker.C:
		case <-in.arrived:
		}
		// What had arrived by the time of an interrupt is still decoded: it may hold a hit.
		began, end := time.Now(), ctx.Err()
		in.take(func(data []byte, r read) {
			switch {
			case r.err == nil && r.size == 0 && !r.from.IsValid():
				l.Plug()
			case r.err == nil:
				l.Receive(data, r.from)
			case s.Address.Link == wire.Pipe:
				end = r.err
			case errors.Is(r.err, errSilent):
				l.Unplug("")
			default:
				l.Unplug(r.err.Error())
			}
		})
		if err := cmp.Or(l.Tick(time.Now()), end); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if s.Address.Link != wire.Pipe {
			time.Sleep(gatherFor - time.Since(began))
		}
	}
}

// pipe is standard input.
type pipe struct{ io.Reader }

func (p pipe) pump(ctx context.Context, put func([]byte, netip.AddrPort)) error {
	buffer := make([]byte, readBytes)
	for ctx.Err() == nil {
		n, err := p.Read(buffer)
		if put(buffer[:n], netip.AddrPort{}); err != nil {
			return err
		}
	}
	return ctx.Err()
}
