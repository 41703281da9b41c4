package monitor

import (
	"slices"
	"sync"

	"panelwatch/engine"
	"panelwatch/engine/wave"
)

// The waveforms kept in memory: all that there are without a journal, and only
// a head start on the disk with one.
const (
	recentBytes           = 16 << 20
	recentBytesJournalled = 4 << 20
)

// recentCaptures holds the waveforms of the latest impacts, whose IDs are consecutive.
type recentCaptures struct {
	mu       sync.Mutex
	captures []*wave.Capture
	lastID   int64
	bytes    int
}

func (r *recentCaptures) add(impactID int64, capture *wave.Capture, journalled bool) {
	room := recentBytes
	if journalled {
		room = recentBytesJournalled
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.captures, r.lastID, r.bytes = append(r.captures, capture), impactID, r.bytes+capture.Bytes()
	for len(r.captures) > 1 && (r.bytes > room || len(r.captures) > engine.MaxImpacts) {
		r.bytes -= r.captures[0].Bytes()
		r.captures = slices.Delete(r.captures, 0, 1)
	}
}

func (r *recentCaptures) get(impactID int64) *wave.Capture {
	r.mu.Lock()
	defer r.mu.Unlock()
	if age := r.lastID - impactID; age >= 0 && age < int64(len(r.captures)) {
		return r.captures[len(r.captures)-1-int(age)]
	}
	return nil
}
