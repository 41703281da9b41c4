package report

import (
	"bytes"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/internal/expect"
	"panelwatch/internal/journal"
	jt "panelwatch/internal/journal/journaltest"
)

var evening = jt.Noon.Add(8 * time.Hour)

func open(t testing.TB, path string) *journal.Reader {
	r := expect.Must(journal.Open(path))
	t.Cleanup(func() { r.Close() })
	return r
}

func write(t *testing.T, path string) string {
	t.Helper()
	var out bytes.Buffer
	if err := Write(t.Context(), &out, open(t, path), evening.In(time.FixedZone("", 3600)), "1.0"); err != nil {
		t.Fatal(err)
	}
	if page := out.String(); strings.Contains(page, "ZgotmplZ") || strings.Contains(page, "NaN") {
		t.Error("a value was unfit for the page")
	}
	return out.String()
}

// wantText checks that the page reads so, in this order.
func wantText(t *testing.T, page string, texts ...string) {
	t.Helper()
	rest := strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page, " ")), " ")
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			t.Fatalf("the page lacks %q in its place", text)
		}
	}
}

func TestAReportSaysWhatToInspectAndWhatWasMissed(t *testing.T) {
	log := jt.New(t)
	for _, class := range []impact.Class{impact.Warning, impact.Danger, impact.Safe, impact.Warning} {
		if err := log.Strike(class, 2000); err != nil {
			t.Fatal(err)
		}
	}
	lost, again := jt.Hit(5, impact.Unknown), jt.Hit(6, impact.Safe)
	lost.Position, lost.Energy, again.Position = nil, nil, jt.Hit(3, impact.Safe).Position
	log.Alarms.Hit(lost, lost.At)
	log.Alarms.Hit(again, again.At)
	one := jt.Noon.Add(time.Hour)
	log.Alarms.Acknowledge([]int64{2}, 6, alarm.Signature{Who: "day shift", At: one, Note: "dropped spanner"})
	log.Alarms.RecordOutcome(alarm.Outcome{ImpactID: 1, Signature: alarm.Signature{Who: "NDT", At: one, Note: "no damage"}})
	log.Alarms.BeginBlind("the lead is out", one, one)
	log.Alarms.EndBlind(one.Add(2*time.Hour), one)
	log.Alarms.Fault(alarm.SensorFault, "S6", "S6 is flat", one)
	log.Alarms.Shelve(time.Hour, alarm.Signature{Who: "day shift", At: one, Note: "riveting"}, one)
	log.Store()
	if err := log.Close(evening.Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}

	page := write(t, log.Path())
	wantText(t, page, "Left flap", "2026-03-02 13:00:00", "UTC&#43;01:00", "6 in all, 1 danger, 2 warning, 1 unknown, 2 safe",
		"3 impacts to inspect", "unheard for 3 h 0 min of 8 h 0 min", "not being watched now", "S6 is flat", "1 impact could not be located",
		"To inspect Worst", "2 DANGER x 241, y 75 mm (±4.1) 0.20 J", "S6 left out (dead)", "4 WARNING", "5 UNKNOWN not located not known",
		"Inspected", "1 WARNING", "NDT", "no damage",
		"repeatedly", "A x 164, y 41 mm 2 SAFE 0.10 J in all",
		"Blind periods", "2 h 0 min the lead is out", "still blind",
		"acknowledgements", "not yet", "dropped spanner", "Shelving", "riveting",
		"Waveforms", "No. 2", "dead", "No. 5", "were not kept", "Uncalibrated")
	if traces := strings.Count(page, "<polyline"); traces != 3*6 {
		t.Errorf("%d traces", traces)
	}
	if outside := regexp.MustCompile(`<script|src=|href="[^#]|url\([^#]|@import`).FindString(page); outside != "" {
		t.Errorf("the page is not self-contained: %s", outside)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = "</title></svg><img src=x>\x1b[2J\u202e\"'{{.}}"
	m, path := jt.Model(), filepath.Join(t.TempDir(), "flap.journal")
	p := m.Panel
	p.Name, p.Aircraft, p.Part, p.Face, p.Origin, p.Sensors[0].Name = hostile, hostile, hostile, hostile, hostile, hostile
	w := expect.Must(journal.Create(path, hostile, m, jt.Noon))
	defer w.Close(evening)
	alarms, hit, by := alarm.NewList(w.Memory), jt.Hit(1, impact.Danger), alarm.Signature{Who: hostile, At: jt.Noon, Note: hostile}
	hit.Reason, hit.Sensors[5].Name = hostile, hostile
	alarms.Hit(hit, hit.At)
	alarms.Acknowledge([]int64{1}, 1, by)
	alarms.Shelve(time.Hour, by, jt.Noon)
	alarms.Fault(alarm.SystemFault, hostile, hostile, jt.Noon)
	alarms.BeginBlind(hostile, jt.Noon, jt.Noon)
	if err := w.Append(alarms.Drain(), jt.Capture(hit, 50)); err != nil {
		t.Fatal(err)
	}
	if page := write(t, path); strings.Contains(page, "<img") || strings.ContainsAny(page, "\x1b\u202e") || strings.Count(page, "&lt;img") < 15 {
		t.Errorf("the text is shown %d times, or not as text", strings.Count(page, "&lt;img"))
	}
}

func TestAFloodNeitherLengthensThePageNorBuriesADanger(t *testing.T) {
	log := jt.New(t)
	if err := log.Strike(impact.Danger, 100); err != nil {
		t.Fatal(err)
	}
	log.Fill(4000)
	page := write(t, log.Path())
	wantText(t, page, "401 impacts to inspect", "To inspect Worst", "1 DANGER", "3992 WARNING", "251 more wait", "Waveforms", "No. 1 DANGER")
	if len(page) > 300<<10 {
		t.Errorf("the page takes %d kB", len(page)>>10)
	}
}

func TestTheMapHasYUpwardsAndTrueProportions(t *testing.T) {
	hit := jt.Hit(1, impact.Danger)
	hit.Position = &panel.Estimate{Point: panel.Point{XMM: 100, YMM: 50}, CovMM2: [2][2]float64{{5, 4}, {4, 5}}}
	m := newPlateMap(panel.Layout(320, 200, 4), nil)
	m.finish([]journal.Entry{{Impact: hit}}, nil)
	if k := m.Waiting[0]; k.X != m.Corner.X+200 || k.Y != m.Bottom()-100 || k.AngleDeg != -45 || k.RX != 12.9 || k.RY != 4.3 {
		t.Errorf("%+v", k)
	}
}

func BenchmarkWrite100000(b *testing.B) {
	log := jt.New(b)
	log.Fill(100_000)
	r := open(b, log.Path())
	for b.Loop() {
		if err := Write(b.Context(), io.Discard, r, evening, ""); err != nil {
			b.Fatal(err)
		}
	}
}
