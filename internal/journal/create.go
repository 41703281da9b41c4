package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"panelwatch/engine"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
)

// ErrBusy means that another process is writing the journal.
var ErrBusy = errors.New("is in use by another recorder")

// lockPatience lets a recorder that is on its way out finish first.
const lockPatience = time.Second

// Create opens a journal for writing, making it if need be, and begins a run.
func Create(path, source string, m *model.Model, now time.Time) (_ *Writer, err error) {
	run := Run{Started: now.UTC(), Source: source, Panel: m.Panel, Calibration: engine.CalibrationOf(m)}
	path = Resolve(path)
	if err := touch(path); err != nil {
		return nil, fmt.Errorf("cannot write the journal %s: %w; name another with --journal", path, errors.Unwrap(err))
	}
	w := &Writer{path: path, run: run, published: map[string]int64{}, maxSafeBytes: maxSafeBytes}
	// FULL syncs each commit, so that what was shown also survives a power cut.
	if w.db, err = connect(path, busyTimeout(writePatience), "synchronous(FULL)", "journal_size_limit(16777216)"); err != nil {
		return nil, err
	}
	w.db.SetMaxOpenConns(1)
	defer func() {
		if err != nil {
			_ = w.release()
		}
	}()
	if _, err := identify(w.db, path); err != nil {
		return nil, err
	}
	if w.lock, err = lock(path); err != nil {
		return nil, err
	}
	if w.file, err = os.Stat(path); err != nil {
		return nil, err
	}
	w.spendReserve() // one that a crash left
	if err := w.begin(path); err != nil {
		return nil, err
	}
	w.keepReserve()
	w.keepModel(m)
	return w, nil
}

// touch makes the file if it is missing, for its owner and, as the umask allows, its group.
func touch(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o770); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o660)
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func lock(path string) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	held := flock.New(path+".lock", flock.SetPermissions(0o660))
	_, err := held.TryLockContext(ctx, lockPatience/20)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%s %w; attach to it, or name another with --journal", path, ErrBusy)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lock the journal: %w; name another with --journal", err)
	}
	return held, nil
}

// AwaitRelease waits until a recorder that is stopping has let go of its journal.
func AwaitRelease(ctx context.Context, path string) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	held := flock.New(path + ".lock")
	if _, err := held.TryRLockContext(ctx, lockPatience/20); err != nil {
		return fmt.Errorf("the recorder has not let go of %s: %w; check whether it is still running", path, err)
	}
	return held.Unlock()
}

func (w *Writer) begin(path string) error {
	empty, err := identify(w.db, path) // again, now that nobody else can be making it
	if err != nil {
		return err
	}
	w.run.ID, w.run.Until = 1, w.run.Started
	if !empty {
		if err := w.resume(path); err != nil {
			return err
		}
	}
	err = w.transact(func(b *batch) {
		if empty {
			b.exec(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d; %s", applicationID, version, schema))
		}
		b.putRun(w.run)
	})
	if err == nil {
		// Only now, so that the header, which Is reads, is in the main file.
		_, err = w.db.Exec(`PRAGMA journal_mode = WAL`)
	}
	if err != nil {
		return fmt.Errorf("cannot write the journal %s: %w; make room, or name another with --journal", path, err)
	}
	if w.Reader, err = Open(path); err != nil {
		return err
	}
	if w.Memory, err = w.Recall(); err != nil {
		return err
	}
	w.Recent, err = w.Latest(engine.MaxImpacts)
	return err
}

// resume takes up where the last run left off. A broker may have had events
// that the disk never did, whose IDs will be used again.
func (w *Writer) resume(path string) error {
	err := w.db.QueryRow(`SELECT (SELECT json FROM runs ORDER BY id DESC LIMIT 1),
		(SELECT coalesce(sum(bytes), 0) FROM waveforms WHERE safe),
		(SELECT json_group_object(broker, min(event, (SELECT coalesce(max(id), 0) FROM events))) FROM published)`).Scan(asJSON{&w.Previous}, &w.safeBytes, asJSON{&w.published})
	if err != nil || w.Previous == nil || w.Previous.Panel == nil {
		return fmt.Errorf("the journal %s is damaged; keep it, and name another with --journal", path)
	}
	if was := w.Previous.Panel; !samePanel(was, w.run.Panel) {
		return fmt.Errorf("%s is the journal of another panel (%q, %g×%g mm, aircraft %q, part %q); name another with --journal",
			path, was.Name, was.WidthMM, was.HeightMM, was.Aircraft, was.Part)
	}
	// Until this run has stored the gap before it, a crash must leave that gap to the next.
	w.run.ID, w.run.Until = w.Previous.ID+1, w.Previous.Until
	return nil
}

// samePanel lets sensors and limits change, and blanks be filled in.
func samePanel(a, b *panel.Panel) bool {
	agree := func(x, y string) bool { return x == y || x == "" || y == "" }
	return a.WidthMM == b.WidthMM && a.HeightMM == b.HeightMM && agree(a.Name, b.Name) && agree(a.Aircraft, b.Aircraft) && agree(a.Part, b.Part)
}
