package wire

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"panelwatch/engine/wave"
)

// cause says why no samples are coming.
func (r *Receiver) cause() string {
	out := &r.out
	switch {
	case r.unplugged != "":
		return r.unplugged
	case r.wasUnplugged != "" && out.now-r.pluggedAt < noDataAfter:
		return r.wasUnplugged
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
	}
	r.checkPace()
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
	if out.Link == Pipe || out.format.bursts || out.link.State != wave.Flowing || out.RateHz == 0 {
		return
	}
	if out.sinceAlive() >= quietAfter {
		return // a window starts and ends with samples, or a stream that stops would seem slow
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
