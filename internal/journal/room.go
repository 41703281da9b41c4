package journal

import (
	"errors"
	"os"
	"path/filepath"
)

const (
	// lowRoomBytes is the free space under which a crew is warned: days of alarms' waveforms.
	lowRoomBytes = 500 << 20
	// reserveBytes are set aside in a file while recording, and given up when
	// the disk fills, so that over a thousand more results can be stored.
	reserveBytes = 8 << 20
)

// ErrFull means that results are still being stored, and waveforms are not.
var ErrFull = errors.New("the disk is full")

// Room returns the free space on the journal's disk, and whether it is low.
// While it is, Safe hits' waveforms take only the room that they already have.
func (w *Writer) Room() (freeBytes uint64, low bool) {
	freeBytes = w.free()
	low = freeBytes < lowRoomBytes
	if w.maxSafeBytes = maxSafeBytes; low {
		w.maxSafeBytes = min(w.safeBytes, maxSafeBytes)
	}
	return freeBytes, low
}

// free takes a disk that cannot say to have room.
func (w *Writer) free() uint64 {
	freeBytes, err := freeSpace(filepath.Dir(w.path))
	if err != nil {
		return lowRoomBytes
	}
	return freeBytes
}

func (w *Writer) reservePath() string { return w.path + ".reserve" }

// keepReserve sets the reserve aside, if there is ample room for it.
func (w *Writer) keepReserve() {
	if w.free() < 3*reserveBytes {
		return
	}
	w.full = false
	if info, err := os.Stat(w.reservePath()); err != nil || info.Size() != reserveBytes {
		_ = os.WriteFile(w.reservePath(), make([]byte, reserveBytes), 0o660) // without one, results wait in memory
	}
}

// spendReserve gives up the reserve if the disk is full.
func (w *Writer) spendReserve() {
	if !w.full && w.free() < reserveBytes {
		w.full = true
		_ = os.Remove(w.reservePath()) // there may be none
	}
}
