package wire

import (
	"errors"
	"io"

	"panelwatch/engine/wave"
)

// Transmitter sends samples as a device would.
type Transmitter struct {
	w       io.Writer
	link    Link
	encoder encoder
	samples int // in a full packet
	frame   int
	buffer  []byte
}

// NewTransmitter returns a transmitter whose every Write is a datagram, if the link is of datagrams.
func NewTransmitter(s Settings, w io.Writer) (*Transmitter, error) {
	s = s.assumed()
	if err := s.frame.check(s); err != nil {
		return nil, err
	}
	e := s.format.newEncoder(s)
	return &Transmitter{w: w, link: s.Link, encoder: e, samples: e.packetFrames() * s.Channels, frame: s.Channels}, nil
}

// Send sends a block, in as many packets as it takes.
func (t *Transmitter) Send(b wave.Block) error {
	for len(b.Volts) > 0 {
		n := min(len(b.Volts), t.samples)
		t.buffer = t.encoder.encode(t.buffer, b.Start, b.Volts[:n])
		b.Start, b.Volts = b.Start+int64(n/t.frame), b.Volts[n:]
		if t.link == Datagrams || len(b.Volts) == 0 {
			if err := t.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// EndBurst says that no frame follows the last, which came just before next.
func (t *Transmitter) EndBurst(next int64) error { return t.signal(kindBurstEnd, next) }

// Heartbeat says that the device is listening, and has got as far as next.
func (t *Transmitter) Heartbeat(next int64) error { return t.signal(kindHeartbeat, next) }

func (t *Transmitter) signal(kind byte, next int64) error {
	e, ok := t.encoder.(*framedEncoder)
	if !ok {
		return errors.New("only format=framed has bursts and heartbeats")
	}
	t.buffer = e.packet(t.buffer, kind, next, nil)
	return t.flush()
}

func (t *Transmitter) flush() (err error) {
	if len(t.buffer) > 0 {
		_, err = t.w.Write(t.buffer)
		t.buffer = t.buffer[:0]
	}
	return err
}
