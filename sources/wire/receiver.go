package wire

import (
	"fmt"
	"net/netip"
	"time"

	"panelwatch/engine/wave"
)

// Receiver feeds a sink from the bytes of one link. It is not safe for concurrent use.
type Receiver struct {
	out     stream
	decoder decoder
	senders senders

	firstBytes, lastBytes time.Duration // of those that are coming now
	settled               bool          // nothing has come since the link was found quiet
	unplugged             string        // why the link is down, if it is
	wasUnplugged          string        // why it was, which stands while a device that is back gets going
	pluggedAt             time.Duration

	reported   wave.Link
	reportedAt time.Duration
	pace       struct {
		since time.Time
		frame int64
	}
}

// NewReceiver starts listening at a moment.
func NewReceiver(settings Settings, sink wave.Sink, now time.Time) (*Receiver, error) {
	r := &Receiver{out: stream{Settings: settings, sink: sink}, settled: true, lastBytes: -firstWait}
	r.out.link.State = wave.Waiting
	r.decoder = settings.format.newDecoder(&r.out)
	// What is piped in may start with a WAV header, which then describes it.
	if !settings.format.describes && (settings.Link != Pipe || settings.format.name != pcmFormat.name) {
		r.out.describe(layout{})
	}
	return r, r.Tick(now)
}

// Receive takes a datagram or, with no sender, the next run of bytes. Its
// samples reach the sink by the next Tick.
func (r *Receiver) Receive(data []byte, from netip.AddrPort) {
	out := &r.out
	if len(data) == 0 || out.err != nil {
		return
	}
	if out.Link == Datagrams {
		who := sender{address: from}
		if out.format.identify != nil {
			var ok bool
			if who.id, ok = out.format.identify(data); !ok {
				r.senders.strayAt, r.senders.stray = out.now, from
				return
			}
		}
		if !r.senders.admit(who, data, out.now) {
			return
		}
	}
	r.decode(data)
}

func (r *Receiver) decode(data []byte) {
	if r.out.now-r.lastBytes >= noDataAfter {
		r.firstBytes = r.out.now
	}
	r.lastBytes, r.settled = r.out.now, false
	before := r.out.next
	if r.decoder.decode(data); !r.out.format.counted && r.out.next > before {
		r.out.link.Packets++ // with no packets of its own, a read that brings samples counts as one
	}
}

// Tick tells the time. Call it after each batch of Receives, and several times
// in a tenth of a second. An error means that the settings cannot work.
func (r *Receiver) Tick(now time.Time) error {
	out := &r.out
	out.advance(now)
	if out.err != nil {
		return out.err
	}
	if r.decoder.settle(false); out.now-r.lastBytes >= quietAfter {
		r.settle()
		r.handOver()
	}
	if rival := r.senders.rival(out.now); rival != "" {
		out.raise(secondSender, rival, time.Second)
	}
	out.pass()
	if silent := out.now - out.lastAlive; out.link.State == wave.Flowing && silent >= noDataAfter || silent >= firstWait {
		r.blind()
	} else if silent >= quietAfter && !out.format.bursts {
		out.pause() // a slow link may take longer than this over one packet of a burst
	}
	r.report()
	return out.err
}

// handOver takes up any successor of a sender that has gone quiet.
func (r *Receiver) handOver() {
	if r.out.sendsBursts && r.out.now-r.lastBytes < beatMissed {
		return // it may only be between heartbeats
	}
	if held := r.senders.handOver(); held != nil {
		r.startOver()
		for _, data := range held {
			r.decode(data)
		}
	}
}

// Plug says that the link is open. Only data can show that it works.
func (r *Receiver) Plug() {
	if r.unplugged != "" {
		r.wasUnplugged, r.pluggedAt = r.unplugged, r.out.now
		r.unplugged, r.lastBytes = "", -firstWait
	}
}

// Unplug says that the link is down, and why if that is more than silence.
func (r *Receiver) Unplug(cause string) {
	r.unplugged = cause
	if r.settle(); !r.out.format.counted {
		r.startOver()
	}
	r.blind()
	r.report()
}

// Close gives the sink all that is held back. It returns an error if there never were any samples.
func (r *Receiver) Close() error {
	out := &r.out
	if r.settle(); out.began {
		out.sink.Link(out.link)
		out.sink.Break()
	}
	if out.err == nil && !out.worked {
		r.firstBytes, out.link.State = -firstWait, wave.NoData
		return fmt.Errorf("%s: %s", out.Origin, r.cause())
	}
	return out.err
}

func (r *Receiver) settle() {
	if !r.settled && r.out.err == nil {
		r.settled = true
		r.decoder.settle(true)
		r.out.pause()
	}
}

// startOver forgets where the stream had got to, as the next bytes need not follow the last.
func (r *Receiver) startOver() {
	r.decoder, r.out.adrift = r.out.format.newDecoder(&r.out), true
	r.pace.since = time.Time{}
}

func (r *Receiver) blind() {
	out := &r.out
	// After mere silence the next byte most likely follows the last, but nothing says when.
	out.pause()
	out.adrift = out.adrift || !out.format.counted
	out.link.State, r.pace.since = wave.NoData, time.Time{}
}
