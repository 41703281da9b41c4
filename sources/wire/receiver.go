package wire

import (
	"cmp"
	"fmt"
	"math"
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
		if held := r.senders.handOver(); held != nil {
			r.startOver()
			for _, data := range held {
				r.decode(data)
			}
		}
	}
	if rival := r.senders.rival(out.now); rival != "" {
		out.raise(secondSender, rival, time.Second)
	}
	out.pass()
	if silent := out.now - out.lastAlive; out.link.State == wave.Flowing && silent >= noDataAfter || silent >= firstWait {
		r.blind()
	} else if silent >= quietAfter && out.format.name != framedFormat.name {
		out.pause() // a slow link may take longer than this over one framed packet
	}
	r.report()
	return out.err
}

// Plug says that the link is open. Only data can show that it works.
func (r *Receiver) Plug() {
	if r.unplugged != "" {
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

// cause says why no samples are coming.
func (r *Receiver) cause() string {
	out := &r.out
	switch {
	case r.unplugged != "":
		return r.unplugged
	case out.now-r.lastBytes < noDataAfter && r.lastBytes-r.firstBytes >= quietAfter: // a decoder needs a moment
		return cmp.Or(out.complaint, fmt.Sprintf("what arrives is not format=%s; check the format and any baud rate with 'panelwatch inspect'", out.format.name))
	case r.senders.stray.IsValid() && out.now-r.senders.strayAt < noDataAfter:
		return fmt.Sprintf("what %v sends is not format=%s; check the format with 'panelwatch inspect'", r.senders.stray.Addr(), out.format.name)
	case r.senders.rival(out.now) != "":
		return "the sender has stopped, and a second one is not taken for it; restart the one that is wanted"
	case out.worked:
		return "the device has stopped sending; check its power and cable"
	case out.link.State == wave.Waiting && out.Link == Pipe:
		return ""
	case out.link.State == wave.Waiting:
		return "listening; nothing has arrived yet"
	}
	return Silence(out.Link)
}

// Silence says what to check when nothing at all arrives.
func Silence(link Link) string {
	switch link {
	case Datagrams:
		return "nothing has arrived; check that the device sends to this address and port, and the firewall"
	case Pipe:
		return "nothing has arrived; check the program that feeds it"
	}
	return "nothing has arrived; check that the device is on and sending"
}

// report tells the sink of any change of state, and of the counts once a second.
func (r *Receiver) report() {
	out := &r.out
	due := out.now-r.reportedAt >= reportEvery
	if due {
		r.checkRange()
		r.checkPace()
	}
	starting := !r.settled && r.lastBytes-r.firstBytes < quietAfter && out.link.Cause != ""
	if out.link.Fault = out.worstFault(); out.link.State != wave.Flowing && !starting {
		out.link.Cause = r.cause()
	}
	if last, link := r.reported, out.link; due || link.State != last.State || link.Cause != last.Cause || link.Fault != last.Fault {
		r.reported, r.reportedAt = link, out.now
		out.sink.Link(link)
	}
}

func (r *Receiver) checkRange() {
	const moreThanDamage = 32 // values
	if out := &r.out; out.beyondRange > moreThanDamage {
		out.raise(wrongScale, fmt.Sprintf("values go far beyond the full scale of %g V; set scale= to the volts that 1 stands for, or correct full_scale_volts", out.FullScaleVolts), faultHolds)
	}
	r.out.beyondRange = 0
}

// RateTolerance is the share by which a measured rate may miss the stated one.
const RateTolerance = 0.08

// checkPace compares the stated rate with the wall clock. A wrong rate scales
// every arrival time, and a link that is too slow drops samples unseen.
func (r *Receiver) checkPace() {
	const window = 10 * time.Second
	out := &r.out
	if out.Link == Pipe || out.format.name == framedFormat.name || out.link.State != wave.Flowing || out.RateHz == 0 {
		return
	}
	if !r.pace.since.IsZero() {
		elapsed := out.wall.Sub(r.pace.since)
		if elapsed < window {
			return
		}
		if rateHz := float64(out.next-r.pace.frame) / elapsed.Seconds(); math.Abs(rateHz/out.RateHz-1) > RateTolerance {
			out.raise(wrongRate, fmt.Sprintf("samples arrive at %.0f S/s, not %.0f; check rate=, channels= and sample=, and that the link is fast enough", rateHz, out.RateHz), window+2*reportEvery)
		}
	}
	r.pace.since, r.pace.frame = out.wall, out.next
}
