package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/sources"
	"panelwatch/sources/plate"
)

func runCommand(ctx context.Context, cmd *cobra.Command, args ...string) (stdout, stderr string, err error) {
	var out, notes bytes.Buffer
	cmd.SetOut(&out)
	cmd.SetErr(&notes)
	cmd.SetArgs(args)
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	err = cmd.ExecuteContext(ctx)
	return out.String(), notes.String(), err
}

// struckFolder makes a new working folder, with a panel.toml from init and a file in hits/ for each place.
func struckFolder(t *testing.T, hits int) []panel.Point {
	t.Helper()
	t.Chdir(t.TempDir())
	if _, _, err := runCommand(t.Context(), initCommand()); err != nil {
		t.Fatal(err)
	}
	rig := plate.New(plate.Config{RateHz: 96e3})
	places := plate.Anywhere(rig.Panel, hits, 1)
	err := os.Mkdir("hits", 0o755)
	for i, at := range places {
		err = errors.Join(err, sources.WriteWAV(fmt.Sprintf("hits/%d.wav", i+1), rig.Record(plate.Hit{At: at}), rig.Panel))
	}
	if err != nil {
		t.Fatal(err)
	}
	return places
}

func TestAnalyzePrintsManyFilesInOrder(t *testing.T) {
	places := struckFolder(t, 12)
	out, notes, err := runCommand(t.Context(), analyzeCommand(), "hits", "--panel", "panel.toml", "--json")
	lines := strings.Split(strings.TrimSpace(out), "\n")
	if err != nil || notes != "" || len(lines) != len(places) {
		t.Fatalf("%v; %s; %s", err, notes, out)
	}
	for i, line := range lines {
		var hit impact.Impact
		if err := json.Unmarshal([]byte(line), &hit); err != nil {
			t.Fatal(err)
		}
		if hit.ID != int64(i+1) || filepath.Base(hit.File) != fmt.Sprintf("%d.wav", i+1) || hit.Class != impact.Unknown || hit.Position.DistanceMM(places[i]) > 25 {
			t.Errorf("for %v: %s", places[i], line)
		}
	}
}

func TestAnalyzeGoesOnPastABadFileAndFails(t *testing.T) {
	struckFolder(t, 3)
	quiet := plate.New(plate.Config{Dead: []int{0, 1, 2, 3, 4, 5}})
	if err := errors.Join(os.WriteFile("hits/1.wav", []byte("RIFF"), 0o644), sources.WriteWAV("hits/2.wav", quiet.Record(plate.Hit{}), quiet.Panel)); err != nil {
		t.Fatal(err)
	}
	out, notes, err := runCommand(t.Context(), analyzeCommand(), "hits", "--panel", "panel.toml")
	if err == nil || err.Error() != "1 of 3 files could not be analysed" || !strings.Contains(notes, "1.wav") || !strings.Contains(notes, "2.wav: no impact found") {
		t.Errorf("%v; %s", err, notes)
	}
	if !regexp.MustCompile(`^ +# +time_s .* file +notes\n +1 +0\.004\d+ +[\d.]+ +[\d.]+ +[\d.]+ +unknown +- +hits.3\.wav +uncalibrated.*\n$`).MatchString(out) {
		t.Errorf("the table is\n%s", out)
	}
}

func TestAnalyzeDoesNotPassOffPartOfTheResults(t *testing.T) {
	struckFolder(t, 3)
	ended, stop := context.WithCancel(t.Context())
	stop()
	if _, _, err := runCommand(ended, analyzeCommand(), "hits", "--panel", "panel.toml"); err == nil || !strings.Contains(err.Error(), "interrupted") {
		t.Errorf("once interrupted: %v", err)
	}
	m, err := (&modelFlags{panelPath: "panel.toml"}).load()
	if err != nil {
		t.Fatal(err)
	}
	full := func(*impact.Impact) error { return io.ErrShortWrite }
	if err := analyzeAll(t.Context(), m, []string{"hits/1.wav", "hits/2.wav"}, full, func(string) {}); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("with nowhere to write: %v", err)
	}
}

func TestWrongUsageIsToldFromFailure(t *testing.T) {
	struckFolder(t, 1)
	for _, c := range []struct {
		command    func() *cobra.Command
		args, want string
		usage      bool
	}{
		{analyzeCommand, "hits", "give --model", true},
		{analyzeCommand, "hits --panel panel.toml --model m", "not both", true},
		{analyzeCommand, "hits - --panel panel.toml", "only SOURCE", true},
		{analyzeCommand, "none.wav --panel panel.toml", "none.wav", false},
		{initCommand, "panel.toml", "exists already", false},
		{initCommand, "new.toml --sensors 2", "give 3 to 32", true},
		{initCommand, "new.toml --width 0.3", "millimetres", true},
		{calibrateCommand, "hits --panel panel.toml", "needs both", true},
		{calibrateCommand, "hits --panel panel.toml -o m --grid 5", "such as 5x5", true},
		{calibrateCommand, "hits --panel panel.toml -o m --area 1,2,3", "four numbers", true},
		{calibrateCommand, "hits --panel panel.toml -o m --drop 100g", "the height", true},
		{calibrateCommand, "hits --panel panel.toml -o none/m", "cannot make the folder", false},
	} {
		_, _, err := runCommand(t.Context(), c.command(), strings.Fields(c.args)...)
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.As(err, new(usageError)) != c.usage {
			t.Errorf("%s: got %v, want %q", c.args, err, c.want)
		}
	}
}

func TestALinksChangesAreEachSaidOnce(t *testing.T) {
	var notes []string
	hear := linkNotes(func(text string) { notes = append(notes, text) })
	for _, link := range []wave.Link{
		{State: wave.Waiting}, {State: wave.Flowing}, {State: wave.Flowing, Packets: 9}, {State: wave.Flowing, LostFrames: 120},
		{State: wave.NoData, Cause: "unplugged", LostFrames: 120}, {State: wave.NoData, Cause: "unplugged", LostFrames: 120},
	} {
		hear(link)
	}
	if got := strings.Join(notes, "|"); got != "waiting for data|data is arriving|120 frames were lost|NO DATA: unplugged" {
		t.Error(got)
	}
}
