package journal

// LimitSafeBytes sets the cap on Safe hits' waveforms.
func (w *Writer) LimitSafeBytes(bytes int64) { w.maxSafeBytes = bytes }

// Exec runs a statement on the writer's connection.
func (w *Writer) Exec(statement string) error {
	_, err := w.db.Exec(statement)
	return err
}
