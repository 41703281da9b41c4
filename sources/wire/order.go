package wire

import (
	"bytes"
	"slices"
	"time"
)

const (
	// maxDropout is the longest jump in sequence that one packet is believed on (RFC 3550, A.1).
	maxDropout = 3000
	// A missing packet is lost once reorderPackets later ones have waited for reorderWait.
	reorderPackets = 3
	reorderWait    = 30 * time.Millisecond
	longestWait    = 200 * time.Millisecond
	// restartPackets is more than a network repeats in one go.
	restartPackets = 32
)

// packet is a numbered run of frames.
type packet struct {
	sequence uint16
	stamp    uint32 // its first frame, on the sender's clock
	body     []byte
	missing  int // how many never came just before it; known once it is delivered
}

// order passes packets on in sequence, each once, whatever the network did to them.
type order struct {
	out     *stream
	deliver func(packet)

	started   bool
	next      uint16
	lastTaken time.Duration

	early        []packet // in order
	waiting      bool
	waitingSince time.Duration
	waitingFor   uint16 // the latest packet at that time

	// strays fit nowhere. They are late or repeated if the sequence goes on, and a new start if it does not.
	strays     []packet
	strayBytes int
}

func (o *order) push(p packet) {
	if !o.started {
		// Leave room for packets that the first has overtaken.
		o.started, o.next, o.lastTaken = true, p.sequence-restartPackets, o.out.now
	}
	ahead := p.sequence - o.next
	if ahead == 0 || o.out.Link != Datagrams { // nothing else reorders or repeats
		o.take(p)
		o.drain()
		return
	}
	p.body = bytes.Clone(p.body)
	if ahead >= maxDropout {
		if o.strayBytes < maxHeldBytes {
			o.strays, o.strayBytes = append(o.strays, p), o.strayBytes+len(p.body)
		}
		if len(o.strays) >= 2 && o.out.now-o.lastTaken >= longestWait {
			o.restart()
		}
		return
	}
	i, repeated := slices.BinarySearchFunc(o.early, ahead, func(q packet, ahead uint16) int { return int(q.sequence-o.next) - int(ahead) })
	if !repeated {
		o.early = slices.Insert(o.early, i, p)
	}
	if len(o.early) > maxDropout/3 {
		o.giveUp()
	}
}

func (o *order) take(p packet) {
	p.missing = int(p.sequence - o.next)
	o.deliver(p)
	o.next, o.lastTaken, o.waiting = p.sequence+1, o.out.now, false
	o.strays, o.strayBytes = nil, 0
}

func (o *order) drain() {
	for len(o.early) > 0 && o.early[0].sequence == o.next {
		o.take(o.early[0])
		o.early = o.early[1:]
	}
}

// giveUp stops waiting for the first run of missing packets.
func (o *order) giveUp() {
	o.take(o.early[0])
	o.early = o.early[1:]
	o.drain()
}

// restart takes up the sequence that the strays belong to.
func (o *order) restart() {
	strays := o.strays
	for len(o.early) > 0 {
		o.giveUp()
	}
	// The latest stray is the likeliest to be of the new sequence, and not a repeat of the old.
	latest := strays[len(strays)-1]
	first := latest
	strays = slices.DeleteFunc(strays, func(p packet) bool {
		return latest.sequence-p.sequence+restartPackets > uint16(len(strays))+2*restartPackets
	})
	if len(strays) < 2 {
		o.strays, o.strayBytes = []packet{latest}, len(latest.body)
		return
	}
	for _, p := range strays {
		if int16(p.sequence-first.sequence) < 0 {
			first = p
		}
	}
	o.take(first)
	for _, p := range strays {
		o.push(p)
	}
}

func (o *order) settle(quiet bool) {
	now := o.out.now
	if len(o.strays) >= restartPackets && (quiet || now-o.lastTaken >= longestWait) {
		o.restart()
	}
	if len(o.early) > 0 && !o.waiting {
		o.waiting, o.waitingSince, o.waitingFor = true, now, o.early[len(o.early)-1].sequence
	}
	// Every hole that was there when the wait began has waited as long.
	waited := now - o.waitingSince
	for len(o.early) > 0 {
		overdue := waited >= longestWait || waited >= reorderWait && len(o.early) >= reorderPackets
		if !quiet && (!overdue || int16(o.early[0].sequence-o.waitingFor) > 0) {
			return
		}
		o.giveUp()
	}
}

// senderClock places packets on the sample clock by their stamps.
type senderClock struct {
	started bool
	next    uint32
	largest int64 // frames in a packet
}

// place moves the stream on to where a packet belongs. It returns the frames
// skipped, and whether the packet follows on: if not, the sender has restarted.
func (c *senderClock) place(out *stream, p packet, frames int) (gap int64, follows bool) {
	const slack = 2 * time.Second
	gap, c.largest = int64(int32(p.stamp-c.next)), max(c.largest, int64(frames))
	follows = c.started && gap >= 0 &&
		(p.missing == 0 || gap <= int64(p.missing)*c.largest+out.framesIn(out.sinceAlive()+slack))
	// A burst begins before its trigger, so it may reach back past the last heartbeat or burst.
	overlaps := out.format.bursts && c.started && gap < 0 && p.missing == 0
	c.started, c.next = true, p.stamp+uint32(frames)
	out.link.Packets++
	out.adrift = !follows && !overlaps
	if follows {
		out.link.LostPackets += int64(p.missing)
		out.skip(gap)
	} else if overlaps {
		out.skipSilence()
	}
	out.alive()
	return gap, follows
}
