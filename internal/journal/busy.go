package journal

import (
	"errors"
	"fmt"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// writePatience is how long a write waits for another program to finish its own.
const writePatience = 2 * time.Second

// ErrLocked means that another program, such as a database browser, is in the middle of a write.
var ErrLocked = errors.New("another program has locked it")

// heedLock takes the result of a write. Alerts wait on writes, so a lock that
// has outlasted the writer's patience is not waited for again.
func (w *Writer) heedLock(err error) error {
	var refusal *sqlite.Error
	locked := errors.As(err, &refusal) && refusal.Code()&0xff == codes.SQLITE_BUSY
	w.setLockedOut(locked)
	if locked {
		return ErrLocked
	}
	return err
}

func (w *Writer) setLockedOut(lockedOut bool) {
	if lockedOut == w.lockedOut {
		return
	}
	w.lockedOut = lockedOut
	patience := writePatience
	if lockedOut {
		patience = 0
	}
	_, _ = w.db.Exec("PRAGMA " + busyTimeout(patience)) // it touches no file, so cannot fail
}

func busyTimeout(d time.Duration) string { return fmt.Sprintf("busy_timeout(%d)", d.Milliseconds()) }
