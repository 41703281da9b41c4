package journal

import (
	"slices"

	"panelwatch/engine/alarm"
)

// Unpublished returns the next events that a broker has yet to confirm,
// whether stored or held in memory.
func (w *Writer) Unpublished(broker string) ([]alarm.Event, error) {
	// Memory first: an event that is stored meanwhile is then seen twice, not missed.
	w.mu.Lock()
	after := w.published[broker]
	var held []alarm.Event
	if i := slices.IndexFunc(w.events, func(e alarm.Event) bool { return e.ID > after }); i >= 0 && w.failing {
		held = slices.Clone(w.events[i:min(len(w.events), i+pageRows)])
	}
	w.mu.Unlock()

	columns := func(e *alarm.Event) []any { return []any{asJSON{e}, asJSON{&e.Impact}} }
	stored, err := collect(w.Reader.db, columns, `SELECT e.json, i.json
		FROM events e LEFT JOIN impacts i ON i.id = e.impact WHERE e.id > ? ORDER BY e.id LIMIT ?`, after, pageRows)
	if len(stored) > 0 || err != nil {
		return stored, w.explain(err)
	}
	return held, nil
}

// MarkPublished notes that a broker has every event up to one. The mark is
// stored with the next Beat, so a crash repeats a few events and loses none.
func (w *Writer) MarkPublished(broker string, eventID int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.published[broker] = eventID
}
