package journal

// LimitSafeBytes sets the cap on Safe hits' waveforms.
func (w *Writer) LimitSafeBytes(bytes int64) { w.maxSafeBytes = bytes }

// Exec runs a statement on the writer's connection.
func (w *Writer) Exec(statement string) error {
	_, err := w.db.Exec(statement)
	return err
}

// PatienceMS returns how long the writer would wait for a lock.
func (w *Writer) PatienceMS() (ms int, err error) {
	err = w.db.QueryRow(`PRAGMA busy_timeout`).Scan(&ms)
	return ms, err
}
