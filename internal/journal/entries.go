package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"strings"

	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	"panelwatch/engine/parallel"
)

// Entry is an impact, with what people did about it.
type Entry struct {
	*impact.Impact
	RunID   int64
	Ack     *alarm.Signature // of the alarm that it raised or joined
	Outcome *alarm.Signature // nil until it is inspected
}

// storedEntry is an entry whose parts are still JSON.
type storedEntry struct {
	id, runID            int64
	impact, ack, outcome string
}

func (s storedEntry) decode() (e Entry, err error) {
	e.RunID, e.Impact = s.runID, new(impact.Impact)
	err = cmp.Or(e.UnmarshalJSON([]byte(s.impact)), json.Unmarshal([]byte(s.ack), &e.Ack), json.Unmarshal([]byte(s.outcome), &e.Outcome))
	if err != nil {
		err = fmt.Errorf("impact %d is damaged: %w", s.id, err)
	}
	return e, err
}

// Impacts yields every impact, oldest first.
func (r *Reader) Impacts() iter.Seq2[Entry, error] { return entries(r, storedEntry.decode) }

// Lines yields every impact as it was stored, in one line of JSON with "ack" and "outcome" added.
func (r *Reader) Lines() iter.Seq2[string, error] {
	return entries(r, func(s storedEntry) (string, error) {
		line := strings.TrimSuffix(s.impact, "}") + `,"ack":` + s.ack + `,"outcome":` + s.outcome + "}"
		if !json.Valid([]byte(line)) {
			return "", fmt.Errorf("impact %d is damaged", s.id)
		}
		return line, nil
	})
}

// entries reads a page at a time, and converts each page on every core.
func entries[T any](r *Reader, convert func(storedEntry) (T, error)) iter.Seq2[T, error] {
	columns := func(s *storedEntry) []any { return []any{&s.id, &s.runID, &s.impact, &s.ack, &s.outcome} }
	return func(yield func(T, error) bool) {
		for after := int64(0); ; {
			page, err := collect(r.db, columns, `SELECT i.id, i.run, i.json, coalesce(a.json ->> 'ack', 'null'), coalesce(i.outcome, 'null')
				FROM impacts i LEFT JOIN alarms a ON a.id = i.alarm WHERE i.id > ? ORDER BY i.id LIMIT ?`, after, pageRows)
			type result struct {
				value T
				err   error
			}
			for _, entry := range parallel.Map(context.Background(), page, func(s storedEntry) result {
				value, err := convert(s)
				return result{value, r.explain(err)}
			}) {
				if !yield(entry.value, entry.err) || entry.err != nil {
					return
				}
			}
			if err != nil { // after the rows that came before the damage
				yield(*new(T), r.explain(err))
			}
			if err != nil || len(page) == 0 {
				return
			}
			after = page[len(page)-1].id
		}
	}
}
