package wire

import (
	"bytes"
	"fmt"
	"net/netip"
	"slices"
	"time"
)

const (
	maxNewcomers = 8
	maxHeldBytes = 16 << 20
	// rivalAfter is how many datagrams of the present sender show that a newcomer is not its successor.
	rivalAfter = 4
	// forgetAfter is how long a second sender must stop for before it counts as new again.
	forgetAfter = 2 * time.Second
)

// sender is one source of datagrams.
type sender struct {
	address netip.AddrPort
	id      uint32 // RTP's SSRC
}

// senders keeps to one sender. A newcomer takes over, with nothing lost, if
// the present one stops as it starts: that is a restart. One that has sent
// alongside it is another device, and never stands in for it.
type senders struct {
	present   sender
	chosen    bool
	newcomers []*newcomer
	heldBytes int

	stray   netip.AddrPort // the latest to send something in another format
	strayAt time.Duration
}

type newcomer struct {
	sender
	held      [][]byte
	datagrams int
	overlap   int // datagrams of the present sender since its first
	lastHeard time.Duration
}

// admit reports whether a datagram is the present sender's.
func (s *senders) admit(who sender, data []byte, now time.Duration) bool {
	if !s.chosen || who == s.present {
		s.present, s.chosen = who, true
		for _, n := range s.newcomers {
			if n.overlap++; n.overlap == rivalAfter {
				s.release(n)
			}
		}
		return true
	}
	i := slices.IndexFunc(s.newcomers, func(n *newcomer) bool { return n.sender == who })
	if i < 0 {
		if i = len(s.newcomers); i == maxNewcomers {
			return false
		}
		s.newcomers = append(s.newcomers, &newcomer{sender: who})
	}
	n := s.newcomers[i]
	n.datagrams, n.lastHeard = n.datagrams+1, now
	if n.overlap < rivalAfter && s.heldBytes < maxHeldBytes {
		n.held, s.heldBytes = append(n.held, bytes.Clone(data)), s.heldBytes+len(data)
	}
	return false
}

func (s *senders) release(n *newcomer) {
	for _, data := range n.held {
		s.heldBytes -= len(data)
	}
	n.held = nil
}

// handOver is called once the present sender is quiet. It returns what its
// successor has sent so far, or nil if there is none. A lone datagram is a stray.
func (s *senders) handOver() [][]byte {
	i := slices.IndexFunc(s.newcomers, func(n *newcomer) bool { return len(n.held) >= 2 })
	if i < 0 {
		return nil
	}
	n, held := s.newcomers[i], s.newcomers[i].held
	s.release(n)
	s.present, s.newcomers = n.sender, slices.Delete(s.newcomers, i, i+1)
	return held
}

// rival forgets the senders that have stopped, and describes any second sender that is left.
func (s *senders) rival(now time.Duration) string {
	s.newcomers = slices.DeleteFunc(s.newcomers, func(n *newcomer) bool {
		gone := now-n.lastHeard > forgetAfter
		if gone {
			s.release(n)
		}
		return gone
	})
	for _, n := range s.newcomers {
		if n.overlap >= rivalAfter && n.datagrams >= rivalAfter {
			return fmt.Sprintf("%v also sends to this port, and is ignored in favour of %v; give each device its own port, or name the wanted one with from=", n.address, s.present.address)
		}
	}
	return ""
}
