//go:build unix

package hook

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
)

// runAll offers events to a runner that is already due to end, and returns what it reports.
func runAll(r *Runner, events ...alarm.Event) (reports []error) {
	for _, event := range events {
		r.Offer(event)
	}
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	r.Run(ended, func(err error) { reports = append(reports, err) })
	return reports
}

func ringing(id, alarmID int64, change alarm.Change, class impact.Class) alarm.Event {
	return alarm.Event{ID: id, Change: change, Ring: true, Alarm: &alarm.Alarm{ID: alarmID, Class: class, Text: "$(touch injected)"}}
}

func TestADangerGoesFirstAndAFloodIsToldOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	runAll(New("cat >> told", "flap"),
		ringing(1, 1, alarm.Raised, impact.Warning), ringing(2, 1, alarm.Updated, impact.Warning), ringing(3, 1, alarm.Updated, impact.Warning),
		alarm.Event{ID: 4, Change: alarm.Detected}, ringing(5, 2, alarm.Raised, impact.Danger))
	told, _ := os.ReadFile("told")
	var ids []int64
	for line := range strings.Lines(string(told)) {
		var notice alarm.Notice
		if err := json.Unmarshal([]byte(line), &notice); err != nil || notice.Panel != "flap" {
			t.Fatalf("%v in %s", err, line)
		}
		ids = append(ids, notice.ID)
	}
	if files, _ := os.ReadDir("."); !slices.Equal(ids, []int64{5, 1, 3}) || len(files) != 1 {
		t.Errorf("told of %v, and left %v", ids, files)
	}
}

func TestHowACommandWent(t *testing.T) {
	for command, words := range map[string]string{
		"true":                      "",
		"sleep 1 &":                 "",
		"echo no pager >&2; exit 3": "exit status 3 no pager",
		"sleep 600; true":           "did not finish",
	} {
		r := New(command, "flap")
		if words == "did not finish" {
			r.limit = 50 * time.Millisecond
		}
		err := runAll(r, ringing(1, 1, alarm.Raised, impact.Danger))[0]
		if (err == nil) != (words == "") || err != nil && !strings.Contains(err.Error(), words) {
			t.Errorf("%s: %v", command, err)
		}
	}
}
