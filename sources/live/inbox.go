package live

import (
	"net/netip"
	"sync"
)

const (
	batchBytes = 256 << 10
	batchReads = 4096
)

// inbox carries bytes from the goroutine that reads a link to the one that
// decodes them, so that a pause in the engine does not overflow the system's
// small buffers. When it is full, the reader waits.
type inbox struct {
	arrived chan struct{} // has a value when there may be something to take

	mu      sync.Mutex
	freed   sync.Cond
	waiting []*batch // the last may have room
	spare   []*batch
	allowed int // how many more batches may be made
	closed  bool
}

// batch is several reads, in order.
type batch struct {
	data  []byte
	reads []read
}

// read is one datagram or run of bytes or, with an error, the end of a connection.
// The zero read is the start of one.
type read struct {
	size int
	from netip.AddrPort
	err  error
}

func newInbox(bytes int) *inbox {
	in := &inbox{arrived: make(chan struct{}, 1), allowed: bytes / batchBytes}
	in.freed.L = &in.mu
	return in
}

func (in *inbox) put(data []byte, from netip.AddrPort, err error) {
	in.mu.Lock()
	if b := in.room(len(data)); b != nil {
		b.data, b.reads = append(b.data, data...), append(b.reads, read{len(data), from, err})
	}
	in.mu.Unlock()
	select {
	case in.arrived <- struct{}{}:
	default:
	}
}

// room returns a batch with space for size bytes, or nil once the inbox is closed.
func (in *inbox) room(size int) *batch {
	for !in.closed {
		switch n, spare := len(in.waiting), len(in.spare); {
		case n > 0 && len(in.waiting[n-1].data)+size <= batchBytes && len(in.waiting[n-1].reads) < batchReads:
			return in.waiting[n-1]
		case spare > 0:
			in.waiting, in.spare = append(in.waiting, in.spare[spare-1]), in.spare[:spare-1]
		case in.allowed > 0:
			in.waiting, in.allowed = append(in.waiting, &batch{data: make([]byte, 0, batchBytes)}), in.allowed-1
		default:
			in.freed.Wait()
		}
	}
	return nil
}

// take hands over every read that is waiting.
func (in *inbox) take(each func(data []byte, r read)) {
	in.mu.Lock()
	batches := in.waiting
	in.waiting = nil
	in.mu.Unlock()
	for _, b := range batches {
		data := b.data
		for _, r := range b.reads {
			each(data[:r.size], r)
			data = data[r.size:]
		}
		b.data, b.reads = b.data[:0], b.reads[:0]
		in.mu.Lock()
		in.spare = append(in.spare, b)
		in.mu.Unlock()
		in.freed.Signal()
	}
}

// close turns the reader away from now on. What is waiting can still be taken.
func (in *inbox) close() {
	in.mu.Lock()
	in.closed = true
	in.mu.Unlock()
	in.freed.Signal()
}
