//go:build unix

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"panelwatch/engine"
	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	"panelwatch/internal/expect"
	"panelwatch/internal/journal"
	"panelwatch/internal/ptytest"
	"panelwatch/internal/remote"
)

// shared is a folder for what all the tests use, such as the program.
var shared, program string

func TestMain(m *testing.M) {
	shared = expect.Must(os.MkdirTemp("", "e2e"))
	defer os.RemoveAll(shared)
	program = filepath.Join(shared, "panelwatch")
	build := []string{"build", "-buildvcs=false", "-o", program}
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		build = append(build, "-race")
	}
	if said, err := exec.Command("go", append(build, "panelwatch")...).CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, said))
	}
	m.Run()
}

// hangar is one user's folder, with a panel, its device and its default journal.
type hangar struct {
	*device
	t       testing.TB
	dir     string
	journal string
	env     []string
}

func newHangar(t *testing.T) *hangar {
	t.Parallel()
	return hangarFor(t, flap())
}

func hangarFor(t testing.TB, r *rig) *hangar {
	dir := journal.Resolve(t.TempDir())
	h := &hangar{device: newDevice(t, r), t: t, dir: dir, journal: filepath.Join(dir, "state", "panelwatch", "left-flap.journal")}
	h.env = []string{"XDG_STATE_HOME=" + filepath.Join(dir, "state"), "GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(dir, "race")}
	t.Cleanup(func() {
		// A recorder that watch started is nobody's child.
		if v, err := remote.Attach(h.journal); err == nil {
			v.Close()
			_ = syscall.Kill(v.Identity.PID, syscall.SIGKILL)
			_ = journal.AwaitRelease(context.Background(), h.journal)
		}
		for _, report := range expect.Must(filepath.Glob(filepath.Join(dir, "race.*"))) {
			t.Errorf("%s", expect.Must(os.ReadFile(report)))
		}
	})
	return h
}

func (h *hangar) command(arguments ...string) *exec.Cmd {
	cmd := exec.Command(program, arguments...)
	cmd.Dir, cmd.Env = h.dir, append(os.Environ(), h.env...)
	return cmd
}

// run returns what a command prints, which must succeed.
func (h *hangar) run(arguments ...string) string {
	h.t.Helper()
	cmd := h.command(arguments...)
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		h.t.Fatalf("%v: %v: %s", arguments, err, &complaints)
	}
	return string(out)
}

func (h *hangar) terminal(arguments ...string) *ptytest.Terminal {
	cmd := h.command(arguments...)
	cmd.Env = h.env
	return ptytest.Start(h.t, cmd, 120, 40)
}

func (h *hangar) watch(flags ...string) *ptytest.Terminal {
	return h.terminal(append([]string{"watch", h.url, "--model", h.modelPath}, flags...)...)
}

// process is a command in the background, and what it has printed.
type process struct {
	*exec.Cmd
	mu  sync.Mutex
	out []byte
}

func (p *process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.out = append(p.out, text...)
	return len(text), nil
}

func (p *process) said() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return string(p.out)
}

func (p *process) await(t testing.TB, words string) {
	t.Helper()
	expect.Eventually(t, fmt.Sprintf("%q from %s", words, p.Args[1]), func() bool { return strings.Contains(p.said(), words) })
}

func (p *process) kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

func start(t testing.TB, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{Cmd: cmd}
	cmd.Stdout, cmd.Stderr = p, p
	expect.NoError(t, cmd.Start())
	t.Cleanup(func() {
		running := p.ProcessState == nil
		if p.kill(); running && t.Failed() {
			t.Logf("%v said:\n%.4000s", cmd.Args, p.said())
		}
	})
	return p
}

// record starts a recorder, and returns once it hears the device.
func (h *hangar) record(flags ...string) (*process, *remote.Viewer) {
	h.t.Helper()
	p := start(h.t, h.command(append([]string{"record", h.url, "--model", h.modelPath}, flags...)...))
	return p, h.listening()
}

// listening plugs the device in, and returns a viewer once the recorder has heard enough to judge a hit.
func (h *hangar) listening() *remote.Viewer {
	h.t.Helper()
	v := h.viewer()
	h.plugIn()
	h.until(v, "data", func(s *engine.Snapshot) bool { return s.TimeS > 0.25 })
	return v
}

func (h *hangar) viewer() (v *remote.Viewer) {
	h.t.Helper()
	expect.Eventually(h.t, "a recorder", func() bool {
		v, _ = remote.Attach(h.journal)
		return v != nil
	})
	h.t.Cleanup(v.Close)
	return v
}

func (h *hangar) until(v *remote.Viewer, what string, holds func(*engine.Snapshot) bool) {
	h.t.Helper()
	expect.Eventually(h.t, what, func() bool { return holds(v.Snapshot()) })
}

// hit strikes the panel and waits for the recorder to show it.
func (h *hangar) hit(v *remote.Viewer, class impact.Class) {
	h.t.Helper()
	before := v.Snapshot().ImpactCount
	h.strike(class)
	h.until(v, "the hit", func(s *engine.Snapshot) bool { return s.ImpactCount > before })
}

// exported is a line of export --json.
type exported struct {
	ID           int64
	Class, Model string
	Ack, Outcome *alarm.Signature
}

func (h *hangar) export() (all []exported) {
	h.t.Helper()
	for line := range strings.Lines(h.run("export", h.journal, "--json")) {
		var e exported
		expect.NoError(h.t, json.Unmarshal([]byte(line), &e))
		all = append(all, e)
	}
	return all
}
