package files_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"panelwatch/sources/files/filestest"
)

func TestVallenRecordsShareOneTimeBase(t *testing.T) {
	// Each record is quiet but for its trigger sample.
	record := func(channel int, triggerUS float64, pretrigger int) filestest.Record {
		counts := slices.Repeat([]int16{1, -1}, 200)
		counts[pretrigger] = 1000
		return filestest.Record{Channel: channel, TriggerS: 3 + triggerUS/1e6, Pretrigger: pretrigger, Counts: counts}
	}
	path := filestest.Write(t, "run #1.tradb", filestest.TRADB(t, 1e6, 0.001, false,
		record(5, 20.6, 100), record(2, 0.4, 80), record(7, 30.5, 100),
		record(2, 1e6, 100), record(5, 1e6+150, 100)))
	c := mustRead(t, path)
	if !slices.Equal(c.Names(), []string{"2", "5", "7"}) || c.Events != 2 || len(c.starts) != 2 || c.starts[0] != 0 || c.starts[1]/100 != 10_000 {
		t.Fatalf("channels %q, events from %v", c.Names(), c.starts)
	}
	var triggers [3][]int
	for i, v := range c.values {
		if v > 0.5 {
			triggers[i%3] = append(triggers[i%3], i/3)
		} else if i%3 < 2 && v == 0 {
			t.Fatalf("channel %d is flat at frame %d, which would make its noise look like an arrival", i%3, i/3)
		}
	}
	if len(triggers[2]) != 1 || triggers[1][0]-triggers[0][0] != 20 || triggers[2][0]-triggers[0][0] != 30 || triggers[1][1]-triggers[0][1] != 150 {
		t.Errorf("triggers at frames %v", triggers)
	}
	if beside, _ := os.ReadDir(filepath.Dir(path)); len(beside) != 1 {
		t.Errorf("reading left %v", beside)
	}
}
