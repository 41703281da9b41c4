package journal

import "path/filepath"

// LowRoomBytes is the free space under which a crew is warned: days of alarms' waveforms.
const LowRoomBytes = 500 << 20

// Room returns the free space on the journal's disk, and whether it is low.
// While it is, Safe hits' waveforms take only the room that they already have.
// It is called by the goroutine that calls Append.
func (w *Writer) Room() (freeBytes uint64, low bool) {
	freeBytes, err := freeSpace(filepath.Dir(w.path))
	low = err == nil && freeBytes < LowRoomBytes
	if w.maxSafeBytes = maxSafeBytes; low {
		w.maxSafeBytes = min(w.safeBytes, maxSafeBytes)
	}
	return freeBytes, low
}
