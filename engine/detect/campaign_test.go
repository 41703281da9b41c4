package detect_test

import (
	"os"
	"path/filepath"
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

func load(t *testing.T, p *panel.Panel, paths []string) (recordings []wave.Recording) {
	t.Helper()
	for _, path := range paths {
		recording, err := sources.Load(path, p)
		if err != nil {
			t.Fatal(err)
		}
		recordings = append(recordings, recording)
	}
	return recordings
}

func learn(t *testing.T, p *panel.Panel, manifest string) detect.Settings {
	t.Helper()
	paths, err := sources.List(filepath.Join(shared, manifest))
	if err != nil {
		t.Fatal(err)
	}
	return detect.Learn(p, load(t, p, paths))
}

func TestEveryCampaignFileGivesOneCapture(t *testing.T) {
	for campaign, references := range map[string]string{"flat": "ref.csv", "energy": "upright85-train.csv", "delft": "ref.csv"} {
		t.Run(campaign, func(t *testing.T) {
			p := sharedPanel(t, campaign)
			learnt := learn(t, p, campaign+"/"+references)
			t.Logf("%+v", learnt)
			paths, _ := filepath.Glob(filepath.Join(shared, campaign, "*", "*.wav"))
			if len(paths) < 50 {
				t.Fatalf("only %d files", len(paths))
			}
			for _, path := range paths {
				recording := load(t, p, []string{path})[0]
				for _, settings := range []detect.Settings{{}, learnt} {
					captures := detect.Captures(p, settings, recording)
					if len(captures) != 1 {
						t.Errorf("%s with %+v: %d captures", path, settings, len(captures))
					} else if c := captures[0]; c.InRingDown || c.CutShort {
						t.Errorf("%s with %+v: in ring-down %v, cut short %v; trigger %d of %d", path, settings, c.InRingDown, c.CutShort, c.Trigger, c.Len())
					}
				}
			}
		})
	}
}
