package journal

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	"panelwatch/engine/wave"
)

// Heartbeat is how often a recorder calls Beat. After a crash, the blind
// period is counted from the last one.
const Heartbeat = 5 * time.Second

const (
	maxSafeBytes = 256 << 20 // of Safe hits' waveforms; the oldest go first
	maxHeldBytes = 48 << 20  // of waveforms waiting in memory for room on the disk
)

// Writer adds to a journal. What it cannot store it holds in memory, serves
// from there, and stores when it can. One goroutine at a time calls Append,
// Beat, Room, Tidy, Holding and Close; any may call the rest.
type Writer struct {
	*Reader

	// What the journal held when this run began.
	Previous *Run // nil in a new journal
	Memory   alarm.Memory
	Recent   []*impact.Impact

	path         string
	file         os.FileInfo
	db           *sql.DB
	lock         *flock.Flock
	run          Run
	safeBytes    int64
	maxSafeBytes int64
	loggedBytes  int // of waveforms, since the last checkpoint
	failure      error
	full         bool // the reserve is spent, and what room is left is for results
	lockedOut    bool // another program held the lock at the last write

	mu        sync.Mutex // guards changes to the fields below; never held over the disk
	events    []alarm.Event
	waveforms []waveform
	failing   bool // the events held were refused, and are not just on their way
	published map[string]int64
}

// Append stores events in one transaction, with the capture, if any, of the
// impact among them. An error means that they are held in memory.
func (w *Writer) Append(events []alarm.Event, capture *wave.Capture) error {
	var packed []waveform
	if i := slices.IndexFunc(events, func(e alarm.Event) bool { return e.Change == alarm.Detected }); i >= 0 && capture != nil {
		packed = append(packed, pack(capture))
		packed[0].impactID, packed[0].safe = events[i].Impact.ID, events[i].Impact.Class == impact.Safe
	}
	w.mu.Lock()
	backlog := len(w.events) > 0
	w.events = append(w.events, events...)
	w.waveforms = shed(append(w.waveforms, packed...))
	w.mu.Unlock()

	switch {
	case backlog: // Beat tries again, so that alerts do not wait on a failing disk
	case w.failure == nil:
		w.failure = w.flush()
	default: // results may still fit where waveforms did not
		w.failure = cmp.Or(w.store(len(w.events), 0), w.failure)
	}
	return w.failure
}

// Beat notes that the run is alive, and tries again to store what is held.
func (w *Writer) Beat(now time.Time) error {
	w.run.Until = now.UTC()
	w.mu.Lock()
	published := maps.Clone(w.published)
	w.mu.Unlock()
	if w.full {
		w.keepReserve()
	}
	flushed := w.flush()
	w.failure = w.transact(func(b *batch) {
		// A run with events still held must not vouch for the time that they cover.
		if len(w.events) == 0 {
			b.putRun(w.run)
		}
		for broker, id := range published {
			b.exec(`REPLACE INTO published VALUES (?, ?)`, broker, id)
		}
	})
	if w.failure != nil {
		w.spendReserve()
	}
	w.failure = cmp.Or(flushed, w.failure)
	return w.failure
}

// Moved reports whether the file has been deleted or renamed, which SQLite
// does not notice: it would go on writing where nobody will look.
func (w *Writer) Moved() bool {
	now, err := os.Stat(w.path)
	return errors.Is(err, os.ErrNotExist) || err == nil && !os.SameFile(now, w.file)
}

// Tidy moves the log into the main file once it has grown. SQLite would do that
// within some later Append; called after an alert is out, it delays none.
func (w *Writer) Tidy() {
	if w.loggedBytes > 1<<20 {
		w.checkpoint()
	}
}

// checkpoint waits for no reader, and lets the next transaction reuse the log from its start.
func (w *Writer) checkpoint() {
	_, _ = w.db.Exec(`PRAGMA wal_checkpoint(PASSIVE)`) // the log stays valid if this fails
	w.loggedBytes = 0
}

// Holding reports whether any event is still only in memory.
func (w *Writer) Holding() bool { return len(w.events) > 0 }

// Close ends the run. It is an error if anything is still held in memory.
func (w *Writer) Close(now time.Time) error {
	w.run.Stopped = true
	w.setLockedOut(false) // this is the last chance, and no alert waits on it
	if err := w.Beat(now); len(w.events)+len(w.waveforms) > 0 {
		_ = w.release()
		return fmt.Errorf("%d events and %d waveforms could not be stored in %s: %w", len(w.events), len(w.waveforms), w.path, err)
	}
	// Out of WAL mode, a journal is one file that can be read from read-only media.
	// That is refused while others read it, and then the last of them tidies up.
	_ = w.Reader.Close()
	_, _ = w.db.Exec(`PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE`)
	return w.release()
}

func (w *Writer) release() error {
	if w.Reader != nil {
		_ = w.Reader.Close()
	}
	err := w.db.Close()
	if w.lock != nil {
		_ = os.Remove(w.reservePath())
		err = errors.Join(err, w.lock.Unlock())
	}
	return err
}
