//go:build unix

package e2e

import (
	"database/sql"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/viterin/vek/vek32"

	"panelwatch/engine"
	"panelwatch/engine/impact"
	"panelwatch/engine/wave"
	"panelwatch/internal/expect"
	"panelwatch/internal/journal"
	"panelwatch/internal/remote"
	"panelwatch/sources"
	"panelwatch/sources/live"
	"panelwatch/sources/wire"
)

// drops returns a recording of a Safe, a Warning and a Danger hit.
func (r *rig) drops() []float32 {
	var volts []float32
	for i, class := range impact.Graded {
		ring := r.rings[class][i%2]
		volts = slices.Concat(volts, r.quiet[len(ring):], vek32.Add(ring, r.quiet[:len(ring)]))
	}
	return volts
}

func TestScripts(t *testing.T) {
	t.Parallel()
	r := flap()
	testscript.Run(t, testscript.Params{Dir: "../../testdata/scripts", Setup: func(env *testscript.Env) error {
		env.Setenv("PATH", shared+string(os.PathListSeparator)+env.Getenv("PATH"))
		env.Setenv("XDG_STATE_HOME", filepath.Join(env.WorkDir, "state"))
		if err := os.Symlink(r.modelPath, filepath.Join(env.WorkDir, "flap.model")); err != nil {
			return err
		}
		return sources.WriteWAV(filepath.Join(env.WorkDir, "drops.wav"), wave.Recording{Format: r.Format(), Volts: r.drops()}, r.Panel)
	}})
}

func TestAJournalIsReplayedOnTheConsole(t *testing.T) {
	h := newHangar(t)
	_, v := h.record()
	h.hit(v, impact.Warning)
	h.hit(v, impact.Danger)
	term := h.terminal("watch", h.journal, "--speed", "0")
	term.WaitFor("DANGER", "2 in all", "ENDED")
	term.Type("q")
	wantExit(t, term, 0)
}

// The recorder is fed flat out, so that it is nearly always writing when it is killed.
func TestKillsLoseNoImpactThatWasShown(t *testing.T) {
	h := newHangar(t)
	const url = "stdin://?format=pcm&channels=6&rate=50000"
	settings := expect.Must(expect.Must(live.ParseAddress(url)).Settings())
	settings.FullScaleVolts = h.Panel.FullScaleVolts
	drops, random := h.drops(), rand.New(rand.NewPCG(1, 2))
	shown := map[int64]*impact.Impact{}
	for kill := range 100 {
		cmd := h.command("record", url, "--model", h.modelPath)
		go func(to io.Writer) {
			for pcm := expect.Must(wire.NewTransmitter(settings, to)); pcm.Send(wave.Block{Volts: drops}) == nil; {
				continue
			}
		}(expect.Must(cmd.StdinPipe()))
		recorder := start(t, cmd)
		var v *remote.Viewer
		if kill%4 > 0 { // the rest die as they start
			v = h.viewer()
			before := v.Snapshot().ImpactCount
			h.until(v, "a hit", func(s *engine.Snapshot) bool { return s.ImpactCount > before })
		}
		time.Sleep(time.Duration(random.Int64N(int64(40 * time.Millisecond))))
		if recorder.kill(); recorder.ProcessState.Exited() {
			t.Fatalf("recorder %d ended by itself", kill)
		}
		if v == nil {
			continue
		}
		v.Close()
		for _, hit := range v.Snapshot().Impacts {
			if shown[hit.ID] == nil {
				shown[hit.ID] = hit
			}
		}
	}

	db := expect.Must(sql.Open("sqlite", h.journal))
	defer db.Close()
	var verdict string
	if expect.NoError(t, db.QueryRow(`PRAGMA integrity_check`).Scan(&verdict)); verdict != "ok" {
		t.Error(verdict)
	}
	r := expect.Must(journal.Open(h.journal))
	defer r.Close()
	t.Logf("%d impacts were shown", len(shown))
	var toInspect int64
	for entry, err := range r.Impacts() {
		expect.NoError(t, err)
		expect.Must(r.Capture(entry.ID))
		if hit := shown[entry.ID]; hit != nil && hit.At.Equal(entry.At) && hit.Class == entry.Class {
			delete(shown, entry.ID)
		}
		if entry.Class != impact.Safe {
			toInspect++
		}
	}
	if m := expect.Must(r.Recall()); len(shown) > 0 || m.ToInspectCount != toInspect || len(expect.Must(r.Blind())) < 74 {
		t.Errorf("%d were lost; %d of %d are to be inspected", len(shown), m.ToInspectCount, toInspect)
	}
}

// recordThrough runs record from a shell command, which may first set its surroundings.
func (h *hangar) recordThrough(shell ...string) *process {
	cmd := h.command("record", h.url, "--model", h.modelPath)
	cmd.Args = append(shell, cmd.Args...)
	cmd.Path = expect.Must(exec.LookPath(shell[0]))
	return start(h.t, cmd)
}

func TestAJournalThatCannotGrowStillRaisesAlerts(t *testing.T) {
	h := newHangar(t)
	recorder := h.recordThrough("sh", "-c", `ulimit -f 200 && exec "$0" "$@"`)
	v := h.listening()
	const hits = 20 // whose waveforms outgrow both the file and its log
	for range hits {
		h.hit(v, impact.Danger)
	}
	h.awaitAlarm(v, "journal cannot be written", true)
	if expect.Must(v.Capture(hits)).Len() == 0 || v.Snapshot().Alarms.Open[0].ImpactID != hits {
		t.Errorf("%+v", v.Snapshot().Alarms.Open)
	}
	for range 2 { // the first is refused if results, and not only waveforms, would be lost
		_, _ = v.Do(engine.Command{Action: engine.Stop})
	}
	if recorder.Wait() == nil {
		t.Error("it exited as if all was stored")
	}
	recorder.await(t, "could not be stored")
}

// The recorder gets a small disk of its own, which the test reaches through /proc.
func TestAFullDiskIsForetoldAndResultsAreStillStored(t *testing.T) {
	h := newHangar(t)
	if exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "none", h.dir).Run() != nil {
		t.Skip("this needs Linux's user namespaces")
	}
	folder := filepath.Dir(h.journal)
	expect.NoError(t, os.MkdirAll(folder, 0o700))
	recorder := h.recordThrough("unshare", "-rm", "sh", "-c", `mount -t tmpfs -o size=64m none "$XDG_STATE_HOME/panelwatch" && exec "$0" "$@"`)
	inside := fmt.Sprintf("/proc/%d/root%s", recorder.Process.Pid, h.journal)
	recorder.await(t, "MB are free on the journal's disk")
	outside := h.journal
	h.journal = inside
	v := h.listening()
	h.journal = outside

	if os.WriteFile(inside+".filler", make([]byte, 64<<20), 0o600) == nil {
		t.Fatal("the disk did not fill")
	}
	for range 4 {
		h.hit(v, impact.Danger)
	}
	h.awaitAlarm(v, "disk is full", true)
	for _, suffix := range []string{"", "-wal"} {
		expect.NoError(t, os.WriteFile(outside+suffix, expect.Must(os.ReadFile(inside+suffix)), 0o600))
	}
	if stored := h.export(); len(stored) != 4 {
		t.Errorf("the disk holds %+v", stored)
	}

	expect.NoError(t, os.Remove(inside+".filler"))
	h.awaitAlarm(v, "disk is full", false)
	expect.Must(v.Do(engine.Command{Action: engine.Stop}))
	expect.NoError(t, recorder.Wait()) // which it does only with every waveform stored
}
