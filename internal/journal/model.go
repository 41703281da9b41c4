package journal

import (
	"database/sql"
	"errors"

	"panelwatch/engine/model"
)

// keepModel stores a model that the journal does not have yet, so that its
// impacts can be replayed as they were. Monitoring does not depend on it.
func (w *Writer) keepModel(m *model.Model) {
	var kept bool
	if m.ID == "" || w.full || w.db.QueryRow(`SELECT count(*) FROM models WHERE id = ?`, m.ID).Scan(&kept) != nil || kept {
		return
	}
	if file, err := m.Encode(); err == nil {
		_, _ = w.db.Exec(`INSERT INTO models VALUES (?, ?)`, m.ID, file)
	}
}

// Model returns the model of the latest run.
func (r *Reader) Model() (*model.Model, error) {
	runs, err := r.Runs()
	if err != nil {
		return nil, err
	}
	last := runs[len(runs)-1]
	if last.Calibration.Model == "" {
		return model.Uncalibrated(last.Panel), nil
	}
	var file []byte
	if err = r.db.QueryRow(`SELECT file FROM models WHERE id = ?`, last.Calibration.Model).Scan(&file); errors.Is(err, sql.ErrNoRows) {
		err = errors.New("its model was not kept; give one with --model")
	}
	if err != nil {
		return nil, r.explain(err)
	}
	return model.Decode(file, "in "+r.path)
}
