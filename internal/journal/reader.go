package journal

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"time"

	"panelwatch/engine"
	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

// ErrNoWaveform means that only an impact's result is held.
var ErrNoWaveform = errors.New("its waveforms were not kept")

// pageRows bounds each read, so that a slow consumer holds no lock that would
// delay the writer's checkpoints.
const pageRows = 256

// Run is one unbroken spell of recording.
type Run struct {
	ID          int64              `json:"id"`
	Started     time.Time          `json:"started"`
	Until       time.Time          `json:"until"`   // when it was last known to be running
	Stopped     bool               `json:"stopped"` // it ended in good order
	Source      string             `json:"source"`
	Panel       *panel.Panel       `json:"panel"`
	Calibration engine.Calibration `json:"calibration"`
}

// Reader reads a journal, also while it is being written. It is safe for concurrent use.
type Reader struct {
	db   *sql.DB
	path string
}

// Open opens a journal for reading.
func Open(path string) (*Reader, error) {
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		return nil, Missing(path)
	} else if err != nil {
		return nil, fmt.Errorf("cannot open the journal %s: %w; check the permissions of its folder", path, errors.Unwrap(err))
	}
	db, err := connect(path, "busy_timeout(10000)", "query_only(1)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(2)
	empty, err := identify(db, path)
	if empty {
		err = fmt.Errorf("%s is empty: nothing was recorded in it", path)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Reader{db, path}, nil
}

// Close releases the file.
func (r *Reader) Close() error { return r.db.Close() }

// Path returns the file's name.
func (r *Reader) Path() string { return r.path }

// Runs returns every run, oldest first. There is at least one.
func (r *Reader) Runs() ([]Run, error) {
	runs, err := collect(r.db, whole[Run], `SELECT json FROM runs ORDER BY id`)
	if err == nil && (len(runs) == 0 || runs[len(runs)-1].Panel == nil) {
		err = errors.New("it names no panel")
	}
	return runs, r.explain(err)
}

// Latest returns the last impacts, oldest first.
func (r *Reader) Latest(count int) ([]*impact.Impact, error) {
	hits, err := collect(r.db, whole[*impact.Impact], `SELECT json FROM impacts WHERE id > (SELECT max(id) FROM impacts) - ? ORDER BY id`, count)
	return hits, r.explain(err)
}

// Capture returns an impact's waveforms, or ErrNoWaveform.
func (r *Reader) Capture(impactID int64) (*wave.Capture, error) {
	var w waveform
	err := r.db.QueryRow(`SELECT json, samples FROM waveforms WHERE impact = ?`, impactID).Scan(asJSON{&w}, &w.samples)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, fmt.Errorf("impact %d: %w", impactID, ErrNoWaveform)
	}
	if err != nil {
		return nil, r.explain(err)
	}
	capture, err := w.unpack()
	if err != nil {
		return nil, r.explain(fmt.Errorf("impact %d: %w", impactID, err))
	}
	return capture, nil
}

// Alarms returns every alarm as it last stood, oldest first.
func (r *Reader) Alarms() ([]alarm.Alarm, error) {
	alarms, err := collect(r.db, whole[alarm.Alarm], `SELECT json FROM alarms ORDER BY id`)
	return alarms, r.explain(err)
}

// Shelves returns every shelving, oldest first, until when it really ended.
func (r *Reader) Shelves() ([]alarm.Shelf, error) {
	shelves, err := collect(r.db, whole[alarm.Shelf], `SELECT json_set(json, '$.until', coalesce(ended, json ->> 'until')) FROM shelves ORDER BY id`)
	return shelves, r.explain(err)
}

// ToInspect returns the worst impacts that have no outcome, and how many there are in all.
func (r *Reader) ToInspect() (worst []*impact.Impact, count int64, err error) {
	const waiting = ` FROM impacts WHERE severity > 0 AND outcome IS NULL`
	worst, err = collect(r.db, whole[*impact.Impact], `SELECT json`+waiting+` ORDER BY severity DESC, id DESC LIMIT ?`, alarm.MaxToInspect)
	if err == nil {
		err = r.db.QueryRow(`SELECT count(*)` + waiting).Scan(&count)
	}
	return worst, count, r.explain(err)
}

// Recall returns the alarm list as it was left.
func (r *Reader) Recall() (alarm.Memory, error) {
	var m alarm.Memory
	var errs [3]error
	m.Open, errs[0] = collect(r.db, whole[alarm.Alarm], `SELECT json FROM alarms WHERE open ORDER BY id`)
	m.Blind, errs[1] = collect(r.db, whole[alarm.Blind], `SELECT json FROM blind WHERE id > (SELECT max(id) FROM blind) - ? ORDER BY id`, alarm.MaxBlind)
	errs[2] = r.db.QueryRow(`SELECT (SELECT coalesce(max(id), 0) FROM alarms), (SELECT coalesce(max(id), 0) FROM events),
		(SELECT json FROM shelves WHERE ended IS NULL)`).Scan(&m.LastAlarmID, &m.LastEventID, asJSON{&m.Shelf})
	for _, err := range errs {
		if err != nil {
			return m, r.explain(err)
		}
	}
	var err error
	m.ToInspect, m.ToInspectCount, err = r.ToInspect()
	return m, err
}

func (r *Reader) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read the journal %s: %w", r.path, err)
}
