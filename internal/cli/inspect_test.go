package cli

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/sources/files/filestest"
	"panelwatch/sources/manifest"
)

func TestInspectDescribesAFile(t *testing.T) {
	path := filestest.Write(t, "hit.csv", "t (ms),a (mV),b\x1b[2J\n0.00,500,∞\n0.01,-250,2\n")
	out, _, err := runCommand(t.Context(), inspectCommand(), path)
	if err != nil || !strings.Contains(out, "table, 2 channels, 2 samples, 100 kS/s, 20 µs") || !strings.Contains(out, "over range") || strings.Contains(out, "\x1b") {
		t.Errorf("got %q, %v", out, err)
	}
	out, _, err = runCommand(t.Context(), inspectCommand(), path, "--json")
	if err != nil || !strings.Contains(out, `"samples":2,"rate_hz":100000,"min":[-0.25,2],"max":[0.5,2]`) {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestInspectCarriesOnPastADamagedFile(t *testing.T) {
	folder := filepath.Dir(filestest.Write(t, "1.wav", "damaged"))
	if err := os.WriteFile(filepath.Join(folder, "2.csv"), []byte("a\n1.5\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	out, notes, err := runCommand(t.Context(), inspectCommand(), folder)
	if err == nil || !strings.Contains(notes, "1.wav: damaged") || !strings.Contains(out, "2.csv: table, 1 channel, 1 sample, no rate") {
		t.Errorf("got %q, %q, %v", out, notes, err)
	}
}

func TestMeasuredVallenRun(t *testing.T) {
	const delft = "../../../shared/data/delft/"
	p, err := panel.Load(delft + "panel.toml")
	if err != nil {
		t.Skip("needs the delft campaign")
	}
	model := filepath.Join(t.TempDir(), "delft.model")
	if _, _, err := runCommand(t.Context(), trainCommand(), delft+"ref.csv", "--panel", delft+"panel.toml", "-o", model); err != nil {
		t.Fatal(err)
	}
	out, _, err := runCommand(t.Context(), analyzeCommand(), delft+"original-run1.tradb", "--model", model, "--json")
	var hits []*impact.Impact
	for line := range strings.Lines(out) {
		hit := new(impact.Impact)
		hits, err = append(hits, hit), cmp.Or(err, json.Unmarshal([]byte(line), hit))
	}
	truth, readErr := manifest.Read(delft+"ref.csv", p)
	const breaks = 18 // the rest are rebounds and strays
	if err != nil || readErr != nil || len(hits) < breaks {
		t.Fatalf("%d impacts, %v, %v", len(hits), err, readErr)
	}
	strength := func(hit *impact.Impact) (volts float64) {
		for _, sensor := range hit.Sensors {
			volts += sensor.PeakVolts
		}
		return volts
	}
	slices.SortFunc(hits, func(a, b *impact.Impact) int { return cmp.Compare(strength(b), strength(a)) })
	slices.SortFunc(hits[:breaks], func(a, b *impact.Impact) int { return cmp.Compare(a.TimeS, b.TimeS) })
	for i, hit := range hits[:breaks] {
		if at := truth[i].Label.At; hit.Position == nil || math.Hypot(hit.Position.XMM-at.XMM, hit.Position.YMM-at.YMM) > 10 {
			t.Errorf("break %d is at %v, and was put at %+v", i+1, at, hit.Position)
		}
	}
}
