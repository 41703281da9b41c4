package export

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	"panelwatch/internal/expect"
	"panelwatch/internal/journal"
	jt "panelwatch/internal/journal/journaltest"
)

// signedLog holds more than a page of impacts, the first signed for and the last not located.
func signedLog(t *testing.T) *jt.Log {
	l := jt.New(t)
	l.Fill(600)
	l.Alarms.Acknowledge([]int64{1}, 0, alarm.Signature{Who: "=1+1", At: jt.Noon, Note: "dent;@SUM(A1), \"small\"\n\x1b[2J"})
	l.Alarms.Hit(&impact.Impact{ID: 601, Class: impact.Unknown}, jt.Noon)
	l.Store()
	return l
}

func TestCSVKeepsTextAsTextAndUnknownsEmpty(t *testing.T) {
	var out bytes.Buffer
	if err := CSV(t.Context(), &out, signedLog(t).Reader); err != nil {
		t.Fatal(err)
	}
	rows := expect.Must(csv.NewReader(&out).ReadAll())
	for row, want := range map[int]map[string]string{
		1: {
			"at": "2026-03-02T12:00:10.000Z", "class": "warning", "x_mm": "234.147", "energy_j": "0.15", "peak_force_n": "", "sensors_left_out": "S6",
			"ack_by": "'=1+1", "ack_note": "dent;'@SUM(A1), \"small\" \uFFFD[2J", "outcome": "", "file": "udp://127.0.0.1:5004",
		},
		601: {"id": "601", "at": "", "x_mm": "", "energy_j": "", "class": "unknown"},
	} {
		for column, cell := range want {
			if got := rows[row][slices.Index(rows[0], column)]; got != cell {
				t.Errorf("row %d has %s %q, want %q", row, column, got, cell)
			}
		}
	}
}

func TestADamagedJournalGivesWhatCameBeforeAndAnError(t *testing.T) {
	const pageBytes = 4096
	l := signedLog(t)
	if err := l.Close(jt.Noon); err != nil {
		t.Fatal(err)
	}
	file := expect.Must(os.ReadFile(l.Path()))
	clear(file[bytes.Index(file, []byte(`{"id":100,"file"`))/pageBytes*pageBytes:][:pageBytes])
	if err := os.WriteFile(l.Path(), file, 0o600); err != nil {
		t.Fatal(err)
	}
	r := expect.Must(journal.Open(l.Path()))
	defer r.Close()
	var out bytes.Buffer
	err := JSONLines(t.Context(), &out, r)
	if lines := strings.Count(out.String(), "\n"); err == nil || lines < 90 || lines > 99 {
		t.Errorf("%d lines, and %v", lines, err)
	}
}

func TestJSONLinesAreAnalyzesWithSignatures(t *testing.T) {
	var out bytes.Buffer
	if err := JSONLines(t.Context(), &out, signedLog(t).Reader); err != nil {
		t.Fatal(err)
	}
	lines := slices.Collect(strings.Lines(out.String()))
	var hit impact.Impact
	var signed struct{ Ack, Outcome *alarm.Signature }
	if json.Unmarshal([]byte(lines[0]), &hit) != nil || json.Unmarshal([]byte(lines[0]), &signed) != nil ||
		!reflect.DeepEqual(&hit, jt.Hit(1, impact.Warning)) || signed.Ack.Who != "=1+1" || signed.Outcome != nil {
		t.Errorf("first line: %s", lines[0])
	}
	if len(lines) != 601 || !strings.Contains(lines[600], `"x_mm":null`) {
		t.Errorf("%d lines, ending in %s", len(lines), lines[len(lines)-1])
	}
}
