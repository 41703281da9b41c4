package detect_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"panelwatch/engine/detect"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/sources"
)

const shared = "../../../shared/data"

func sharedPanel(t *testing.T, campaign string) *panel.Panel {
	t.Helper()
	if _, err := os.Stat(shared); err != nil {
		t.Skip("the campaigns are not beside the project")
	}
	p, err := panel.Load(filepath.Join(shared, campaign, "panel.toml"))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func load(t *testing.T, p *panel.Panel, path string) wave.Recording {
	t.Helper()
	recording, err := sources.Load(path, p)
	if err != nil {
		t.Fatal(err)
	}
	return recording
}

func learnFrom(t *testing.T, p *panel.Panel, manifest string) detect.Settings {
	t.Helper()
	paths, err := sources.List(filepath.Join(shared, manifest))
	if err != nil {
		t.Fatal(err)
	}
	var recordings []wave.Recording
	for i := 0; i < len(paths); i += 1 + len(paths)/48 {
		recordings = append(recordings, load(t, p, paths[i]))
	}
	return detect.Learn(p, recordings)
}

func TestEveryCampaignFileGivesOneWholeCapture(t *testing.T) {
	for campaign, manifests := range map[string][]string{
		"flat":   {"ref.csv", "soft.csv", "clipped.csv", "heavy.csv"},
		"energy": {"upright85-train.csv", "silicone.csv"},
		"delft":  {"ref.csv", "ref9.csv"},
	} {
		t.Run(campaign, func(t *testing.T) {
			p := sharedPanel(t, campaign)
			triggers := map[string]detect.Settings{"the panel alone": {}}
			for _, manifest := range manifests {
				triggers[manifest] = learnFrom(t, p, campaign+"/"+manifest)
			}
			paths, _ := filepath.Glob(filepath.Join(shared, campaign, "*", "*.wav"))
			if len(paths) < 100 {
				t.Fatalf("only %d files", len(paths))
			}
			for i, path := range paths {
				recording := load(t, p, path)
				for name, settings := range triggers {
					if slices.Contains(manifests[1:], name) && i%8 != 0 {
						continue // a sample will do for the unusual references
					}
					captures := detect.Captures(p, settings, recording)
					if len(captures) != 1 {
						t.Errorf("%s with %s: %d captures", path, name, len(captures))
					} else if c := captures[0]; c.InRingDown || c.Trigger < 50 || c.CutShort && name != "heavy.csv" { // whose files are longer
						t.Errorf("%s with %s: in ring-down %v, cut short %v, trigger at %d", path, name, c.InRingDown, c.CutShort, c.Trigger)
					}
				}
			}
		})
	}
}

func TestTheUnbrokenRecordingGivesItsTwelveHits(t *testing.T) {
	p := sharedPanel(t, "flat")
	truth, err := os.ReadFile(shared + "/flat/stream-truth.csv")
	if err != nil {
		t.Fatal(err)
	}
	var wantS []float64
	for _, line := range strings.Fields(string(truth))[1:] {
		cell, _, _ := strings.Cut(line, ",")
		timeS, _ := strconv.ParseFloat(cell, 64)
		wantS = append(wantS, timeS)
	}
	recording := load(t, p, shared+"/flat/stream.wav")
	for _, settings := range []detect.Settings{{}, learnFrom(t, p, "flat/ref.csv")} {
		wantTimes(t, detect.Captures(p, settings, recording), 0.002, wantS...)
	}
}

func wantTimes(t *testing.T, captures []*wave.Capture, withinS float64, wantS ...float64) {
	t.Helper()
	var gotS []float64
	right := len(captures) == len(wantS)
	for i, c := range captures {
		gotS = append(gotS, c.TimeS(float64(c.Trigger)))
		right = right && math.Abs(gotS[i]-wantS[i]) <= withinS
	}
	if !right {
		t.Fatalf("triggers at %.4f s, want %.4f", gotS, wantS)
	}
}
