package evaluate

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestAgreesWithTheOutsideScorer compares with a script that knows only the output of analyze.
func TestAgreesWithTheOutsideScorer(t *testing.T) {
	shared, scratch := filepath.Join("..", "..", "..", "shared"), t.TempDir()
	_, noScorer := os.Stat(filepath.Join(shared, "score.py"))
	if _, noPython := exec.LookPath("python3"); noScorer != nil || noPython != nil || testing.Short() {
		t.Skip("needs ../shared and python3")
	}
	binary, targets := filepath.Join(scratch, "panelwatch"), filepath.Join(scratch, "targets.csv")
	if out, err := exec.Command("go", "build", "-o", binary, "panelwatch").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	located := func(s *LocationScore) string {
		return fmt.Sprintf("mean %.2f mm, p90 %.1f, in ellipse %.0f%%", s.MeanMM, s.P90MM, 100**s.Coverage90)
	}
	classed := func(s *EnergyScore) string { return fmt.Sprintf("F1 %.3f, %d wrongly safe", *s.F1, s.WronglySafe) }
	table, want := "suite,campaign,train,test,options,limit,anchor\n", []string{}
	for _, c := range [][3]string{{"flat", "ref15", "between"}, {"delft", "ref9", "unseen"}, {"energy", "upright10-train", "between"}} {
		in := func(name string) string { return filepath.Join(shared, "data", c[0], name) }
		out, err := exec.Command(binary, "evaluate", in(c[2]+".csv"), "--train", in(c[1]+".csv"), "--panel", in("panel.toml"), "--json").Output()
		var r Result
		if err != nil || json.Unmarshal(out, &r) != nil {
			t.Fatalf("%v: %v", c, err)
		}
		expect := func(suite, figures string) {
			table, want = table+fmt.Sprintf("%s,%s,,0,\n", suite, strings.Join(c[:], ",")), append(want, figures)
		}
		if r.Energy == nil {
			expect("bima", located(r.Location[Paper]))
			expect("locate", located(r.Location[Product]))
		} else {
			expect("classifier", classed(r.Energy[Classifier]))
			expect("energy", fmt.Sprintf("%s, joules off by %.0f%%", classed(r.Energy[Product]), 100*r.Energy[Product].Joules.Median))
		}
	}
	if err := os.WriteFile(targets, []byte(table), 0o600); err != nil {
		t.Fatal(err)
	}
	// Its exit status only says whether the limits are met.
	out, _ := exec.Command("python3", filepath.Join(shared, "score.py"), binary, "bima", "locate", "classifier", "energy", "--targets", targets).CombinedOutput()
	lines := strings.Split(string(out), "\n")
	for i, figures := range want {
		if i >= len(lines) || !strings.Contains(lines[i], "| "+figures) {
			t.Fatalf("line %d should have %q:\n%s", i+1, figures, out)
		}
	}
}
