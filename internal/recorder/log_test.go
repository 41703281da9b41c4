package recorder

import (
	"bufio"
	"io"
	"strings"
	"testing"
	"time"

	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	jt "panelwatch/internal/journal/journaltest"
)

func TestTheLogHasAPlainLineForEachEvent(t *testing.T) {
	list, by := alarm.NewList(alarm.Memory{}), alarm.Signature{Who: "day shift", At: jt.Noon, Note: "dent\n\x1b[2J"}
	list.Hit(jt.Hit(1, impact.Danger), jt.Noon)
	list.Acknowledge([]int64{1}, 0, by)
	list.RecordOutcome(alarm.Outcome{ImpactID: 1, Signature: by})
	list.BeginBlind("unplugged", jt.Noon, jt.Noon)
	list.EndBlind(jt.Noon.Add(time.Minute), jt.Noon)
	list.Shelve(time.Hour, alarm.Signature{Who: "riveter"}, jt.Noon)
	list.Unshelve(by)
	var got strings.Builder
	for _, event := range list.Drain() {
		got.WriteString(strings.TrimPrefix(line(event), "2026-03-02T12:00:00Z ") + "\n")
	}
	const want = `impact 1: Danger: hit of 0.2 J at x 234, y 132 mm
alarm 1 raised: Danger: hit of 0.2 J at x 234, y 132 mm
alarm 1 acknowledged by day shift: dent �[2J
impact 1 inspected by day shift: dent �[2J
blind from 2026-03-02T12:00:00Z: unplugged
blind period ended after 1m0s
alarms shelved until 2026-03-02T13:00:00Z by riveter
alarms ring again
`
	if got.String() != want {
		t.Errorf("got:\n%s", &got)
	}
}

func TestAStalledLogLeavesLinesOutAndSaysSo(t *testing.T) {
	from, to := io.Pipe()
	log := NewLog(to)
	defer log.Close()
	for range 5000 {
		log.Add(alarm.Event{Change: alarm.ShelvingEnded})
	}
	lines := 0
	for s := bufio.NewScanner(from); s.Scan() && !strings.Contains(s.Text(), "lines were left out"); {
		lines++
	}
	if lines < 1000 || lines > 1001 {
		t.Errorf("%d lines were kept", lines)
	}
}
