package journal_test

import (
	"fmt"
	"testing"

	"panelwatch/engine/impact"
	"panelwatch/internal/expect"
	jt "panelwatch/internal/journal/journaltest"
)

// BenchmarkAppend times what the journal adds to an alert. The larger hit is as large as one of 8 sensors at 2 MS/s.
func BenchmarkAppend(b *testing.B) {
	for _, samples := range []int{8000, 105_000} {
		b.Run(fmt.Sprint("6x", samples), func(b *testing.B) {
			l := jt.New(b)
			capture := jt.Capture(jt.Hit(1, impact.Danger), samples)
			for b.Loop() {
				l.LastID++
				l.Alarms.Hit(jt.Hit(l.LastID, impact.Danger), jt.Noon)
				expect.NoError(b, l.Append(l.Alarms.Drain(), capture))
			}
		})
	}
}
