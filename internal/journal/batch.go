package journal

import (
	"database/sql"
	"encoding/json"

	"panelwatch/engine/alarm"
)

// batch is one transaction. After an error it does nothing more.
type batch struct {
	tx  *sql.Tx
	err error
}

func (w *Writer) transact(fill func(*batch)) (err error) {
	defer func() { err = w.heedLock(err) }()
	tx, err := w.db.Begin()
	if err != nil {
		return err
	}
	b := batch{tx: tx}
	if fill(&b); b.err != nil {
		_ = tx.Rollback() // SQLite may have done so already, as it does on a full disk
		return b.err
	}
	return tx.Commit()
}

func (b *batch) exec(query string, args ...any) {
	if b.err == nil {
		_, b.err = b.tx.Exec(query, args...)
	}
}

func (b *batch) json(value any) string {
	text, err := json.Marshal(value)
	if b.err == nil {
		b.err = err
	}
	return string(text)
}

func (b *batch) putRun(run Run) {
	b.exec(`REPLACE INTO runs VALUES (?, ?)`, run.ID, b.json(run))
}

// putEvent logs an event and brings the other tables up to date with it. It
// can be repeated, since a commit that reports an error may yet have happened.
func (b *batch) putEvent(e alarm.Event, runID int64) {
	var impactID *int64
	if e.Impact != nil {
		impactID = &e.Impact.ID
	}
	switch e.Change {
	case alarm.Detected:
		b.exec(`REPLACE INTO impacts (id, run, severity, json) VALUES (?, ?, ?, ?)`, impactID, runID, e.Impact.Class.Severity(), b.json(e.Impact))
	case alarm.Raised, alarm.Updated, alarm.Cleared, alarm.Acknowledged:
		b.exec(`REPLACE INTO alarms VALUES (?, ?, ?)`, e.Alarm.ID, e.Alarm.IsOpen(), b.json(e.Alarm))
		if impactID != nil {
			b.exec(`UPDATE impacts SET alarm = ? WHERE id = ?`, e.Alarm.ID, impactID)
		}
	case alarm.Inspected:
		b.exec(`UPDATE impacts SET outcome = ? WHERE id = ?`, b.json(e.Outcome.Signature), e.Outcome.ImpactID)
	case alarm.BlindBegan, alarm.BlindEnded:
		b.exec(`REPLACE INTO blind VALUES (?, ?)`, e.Blind.ID, b.json(e.Blind))
	case alarm.ShelvingBegan, alarm.ShelvingEnded:
		b.exec(`UPDATE shelves SET ended = ? ->> '$' WHERE ended IS NULL`, b.json(e.At))
		if e.Change == alarm.ShelvingBegan {
			b.exec(`REPLACE INTO shelves VALUES (?, ?, NULL)`, e.ID, b.json(e.Shelf))
		}
	}
	e.Impact = nil
	b.exec(`REPLACE INTO events VALUES (?, ?, ?)`, e.ID, impactID, b.json(e))
}

func (b *batch) putWaveform(w waveform) {
	b.exec(`REPLACE INTO waveforms VALUES (?, ?, ?, ?, ?)`, w.impactID, w.safe, len(w.samples), b.json(w), w.samples)
}

// dropOldestSafe deletes the oldest waveforms of a Safe hit and returns their size.
func (b *batch) dropOldestSafe() (bytes int64) {
	if b.err == nil {
		b.err = b.tx.QueryRow(`SELECT coalesce((SELECT bytes FROM waveforms WHERE safe ORDER BY impact LIMIT 1), 0)`).Scan(&bytes)
	}
	b.exec(`DELETE FROM waveforms WHERE impact = (SELECT impact FROM waveforms WHERE safe ORDER BY impact LIMIT 1)`)
	return bytes
}
