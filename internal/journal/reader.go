package journal

import (
	"database/sql"
	"errors"
	"fmt"
	"iter"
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

// NotRunning is the cause of the blind period between two runs.
const NotRunning = "panelwatch was not running"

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

// Entry is an impact, with what people did about it.
type Entry struct {
	*impact.Impact
	RunID   int64
	Ack     *alarm.Signature // of the alarm that it raised or joined
	Outcome *alarm.Signature // nil until it is inspected
}

// Reader reads a journal, also while it is being written. It is safe for concurrent use.
type Reader struct {
	db   *sql.DB
	path string
}

// Open opens a journal for reading.
func Open(path string) (*Reader, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("cannot open the journal %s: %w; give its path, or the name of its panel", path, errors.Unwrap(err))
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

// Impacts yields every impact, oldest first.
func (r *Reader) Impacts() iter.Seq2[Entry, error] {
	columns := func(e *Entry) []any { return []any{asJSON{&e.Impact}, &e.RunID, asJSON{&e.Ack}, asJSON{&e.Outcome}} }
	return func(yield func(Entry, error) bool) {
		for after := int64(0); ; {
			page, err := collect(r.db, columns, `SELECT i.json, i.run, a.json ->> 'ack', i.outcome
				FROM impacts i LEFT JOIN alarms a ON a.id = i.alarm WHERE i.id > ? ORDER BY i.id LIMIT ?`, after, pageRows)
			if err != nil {
				yield(Entry{}, r.explain(err))
			}
			if len(page) == 0 {
				return
			}
			for _, entry := range page {
				if !yield(entry, nil) {
					return
				}
				after = entry.ID
			}
		}
	}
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

// Blind returns every blind period, oldest first. If nothing is recording
// now, the last one says so and has no end.
func (r *Reader) Blind() ([]alarm.Blind, error) {
	runs, err := r.Runs()
	if err != nil {
		return nil, err
	}
	periods, err := collect(r.db, whole[alarm.Blind], `SELECT json FROM blind ORDER BY id`)
	last := runs[len(runs)-1]
	if err != nil || (!last.Stopped && time.Since(last.Until) < 3*Heartbeat) {
		return periods, r.explain(err)
	}
	idle := alarm.Blind{ID: int64(len(periods)) + 1, From: last.Until, Cause: NotRunning}
	if n := len(periods); n > 0 && periods[n-1].To.IsZero() {
		periods[n-1].To = last.Until
	}
	return append(periods, idle), nil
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
