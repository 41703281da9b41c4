package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/internal/evaluate"
	"panelwatch/sources"
	"panelwatch/sources/manifest"
	"panelwatch/sources/plate"
)

// trialFolder is a working folder with a simulated panel's panel.toml.
type trialFolder struct {
	*testing.T
	rig *plate.Plate
}

func newTrialFolder(t *testing.T) trialFolder {
	t.Chdir(t.TempDir())
	f := trialFolder{t, plate.New(plate.Config{Panel: panel.Layout(300, 200, 4), RateHz: 100e3})}
	toml := "width_mm = 300\nheight_mm = 200\nfull_scale_volts = 10\n"
	for _, s := range f.rig.Panel.Sensors {
		toml += fmt.Sprintf("[[sensors]]\nname = %q\nx_mm = %g\ny_mm = %g\n", s.Name, s.XMM, s.YMM)
	}
	f.must(os.WriteFile("panel.toml", []byte(toml), 0o600))
	return f
}

func (f trialFolder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f trialFolder) record(name string, hits []plate.Hit) {
	var rows []manifest.Row
	for i, hit := range hits {
		rows = append(rows, manifest.Row{File: fmt.Sprintf("%s%d.wav", name, i), Label: hit.Label()})
		f.must(sources.WriteWAV(rows[i].File, f.rig.Record(hit), f.rig.Panel))
	}
	f.must(manifest.Write(name+".csv", rows))
}

func (f trialFolder) try(ctx context.Context, cmd *cobra.Command, line string) (string, error) {
	var out strings.Builder
	cmd.SetArgs(strings.Fields(line))
	cmd.SetOut(&out)
	cmd.SetErr(new(strings.Builder))
	cmd.SilenceUsage = true
	err := cmd.ExecuteContext(ctx)
	return out.String(), err
}

func (f trialFolder) run(cmd *cobra.Command, line string) string {
	f.Helper()
	out, err := f.try(f.Context(), cmd, line)
	f.must(err)
	return out
}

func (f trialFolder) scores(line string) (r struct {
	evaluate.Result
	Studies map[string][]evaluate.Case
},
) {
	f.Helper()
	f.must(json.Unmarshal([]byte(f.run(evaluateCommand(), line+" --json")), &r))
	return r
}

func TestEvaluateScoresWhatAnalyzeReports(t *testing.T) {
	f := newTrialFolder(t)
	hits := plate.Campaign(plate.Anywhere(f.rig.Panel, 4, 1), 1, plate.Graded()...)
	f.record("ref", plate.Campaign(plate.Grid(f.rig.Panel, 4, 3), 1, plate.Graded()...))
	f.record("test", hits)
	f.run(trainCommand(), "ref.csv --panel panel.toml -o panel.model")

	var meanMM, paperMM float64
	right := 0
	analysed := json.NewDecoder(strings.NewReader(f.run(analyzeCommand(), "test.csv --model panel.model --json")))
	for _, truth := range hits {
		var hit impact.Impact
		f.must(analysed.Decode(&hit))
		meanMM += hit.Position.DistanceMM(truth.At) / float64(len(hits))
		paperMM += hit.BIMA.DistanceMM(truth.At) / float64(len(hits))
		if hit.Class == truth.Class {
			right++
		}
	}
	for _, line := range []string{"test.csv --model panel.model", "test.csv --panel panel.toml --train ref.csv"} {
		r := f.scores(line)
		confusion := r.Energy["default"].Confusion
		if math.Abs(r.Location["default"].MeanMM-meanMM) > 1e-6 || math.Abs(r.Location["bima"].MeanMM-paperMM) > 1e-6 ||
			confusion[0][0]+confusion[1][1]+confusion[2][2] != right || r.Energy["classifier"].F1 == nil {
			t.Errorf("%s: %+v and %v, but analyze is %g mm off with %d right", line, r.Location["default"], confusion, meanMM, right)
		}
	}

	// A silent recording and a lost one are both misses.
	silence := wave.Recording{Format: f.rig.Format(), Volts: make([]float32, 4*4000)}
	f.must(errors.Join(sources.WriteWAV("test1.wav", silence, f.rig.Panel), os.Remove("test2.wav")))
	if r := f.scores("test.csv --model panel.model"); r.Hits != len(hits) || len(r.Missed) != 2 || r.Location["default"].MeanMM < 60 {
		t.Errorf("%d hits, missed %v, %g mm", r.Hits, r.Missed, r.Location["default"].MeanMM)
	}
	page := f.run(evaluateCommand(), "test.csv --model panel.model --ascii")
	for _, want := range []string{"12 hits at 4 places", "MISSED 2 of 12", "test1.wav", "COMP", "100% +", "#S1", "transformer alone", "[1]", "misclassified by panelwatch"} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in:\n%s", want, page)
		}
	}
}

func (f trialFolder) writeTimes(name string, places []panel.Point) {
	table := "x_mm,y_mm,S1_us,S2_us,S3_us,S4_us\n"
	for _, at := range places {
		table += fmt.Sprintf("%g,%g", at.XMM, at.YMM)
		for _, s := range f.rig.Panel.Sensors {
			table += fmt.Sprintf(",%.2f", s.At().DistanceMM(at)/1.2)
		}
		table += "\n"
	}
	f.must(os.WriteFile(name, []byte(table), 0o600))
}

func TestEvaluateCrossValidatesATableOfArrivalTimes(t *testing.T) {
	f := newTrialFolder(t)
	f.writeTimes("times.csv", plate.Grid(f.rig.Panel, 6, 4))
	r := f.scores("times.csv --panel panel.toml --folds 4 --study all")
	if r.Hits != 24 || r.AtReferences != 0 || r.Location["default"].MeanMM > 10 || r.Energy != nil || len(r.Studies) != 3 || r.Studies["sensors"][1].Hits != 24 {
		t.Errorf("%d hits, %+v, %d studies", r.Hits, r.Location["default"], len(r.Studies))
	}
	page := f.run(evaluateCommand(), "times.csv --panel panel.toml --folds 2 --study scaling --sensors S1,S2,S4")
	for _, want := range []string{"cross-validated by place in 2 rounds, with only S1,S2,S4", "STUDY scaling", "FSI + O"} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in:\n%s", want, page)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if out, err := f.try(ctx, evaluateCommand(), "times.csv --panel panel.toml --json"); out != "" || err == nil || !strings.Contains(err.Error(), "interrupted") {
		t.Errorf("an interruption gave %q and %v", out, err)
	}
}

func TestEvaluateNamesWhatIsWrong(t *testing.T) {
	f := newTrialFolder(t)
	f.writeTimes("times.csv", plate.Grid(f.rig.Panel, 3, 3))
	f.writeTimes("few.csv", plate.Grid(f.rig.Panel, 3, 1))
	f.must(manifest.Write("lost.csv", []manifest.Row{{File: filepath.Join("gone", "1.wav")}}))
	for _, c := range []struct {
		line, want string
		usage      bool
	}{
		{"times.csv", "--model MODEL", true},
		{"times.csv -p panel.toml --study kernels", "scaling, sensors", true},
		{"times.csv -m m --study sensors", "--train", true},
		{"times.csv -m m --train times.csv", "trained already", true},
		{"times.csv -m m --classifier cnn", "saved model", true},
		{"times.csv -p panel.toml --folds 1", "2 or more", true},
		{"times.csv -p panel.toml --classifier rnn", "transformer or cnn", true},
		{"times.csv -p panel.toml --study cnn", "needs recordings", false},
		{"times.csv -p panel.toml --sensors S1,S2,S7", "it has S1,S2,S3,S4", false},
		{"few.csv -p panel.toml", "4 or more places", false},
		{"lost.csv -p panel.toml --uncalibrated", "no recording can be read", false},
	} {
		_, err := f.try(t.Context(), evaluateCommand(), c.line)
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.As(err, new(usageError)) != c.usage {
			t.Errorf("%s: %v", c.line, err)
		}
	}
}
