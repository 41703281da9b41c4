//go:build unix

package tui

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"panelwatch/engine"
	"panelwatch/engine/impact"
	"panelwatch/internal/ptytest"
	"panelwatch/internal/termquiet"
)

// sceneVariable makes the test binary run a console instead of tests.
const sceneVariable = "PANELWATCH_TEST_SCENE"

func TestMain(m *testing.M) {
	termquiet.Restore()
	scene := os.Getenv(sceneVariable)
	if scene == "" {
		os.Exit(m.Run())
	}
	if err := Run(context.Background(), sceneFeed(scene), Options{Who: "inspector"}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// brokenFeed makes the console panic at the first key that needs it.
type brokenFeed struct{ *madeUpFeed }

func (brokenFeed) Do(engine.Command) (string, error) { panic("broken") }

func sceneFeed(scene string) Feed {
	f := busyFeed(6)
	switch scene {
	case "broken":
		return brokenFeed{f}
	case "busy":
	default: // a flood of hits, counted in the file of this name
		go func() {
			for i := 0; ; i++ {
				f.hit(impact.Danger, float64(i*37%290), float64(i*53%200))
				_ = os.WriteFile(scene, []byte(strconv.Itoa(i)), 0o600)
				time.Sleep(20 * time.Millisecond)
			}
		}()
	}
	return f
}

func sceneCommand(scene string, environment ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append([]string{sceneVariable + "=" + scene}, environment...)
	return cmd
}

func TestAShiftOnARealTerminal(t *testing.T) {
	t.Parallel()
	terminal := ptytest.Start(t, sceneCommand("busy"), 80, 24)
	terminal.WaitFor("DANGER", "Open alarms")
	terminal.Type("Aseen\r")
	terminal.WaitFor("2 TO INSPECT")
	terminal.Type("1")
	terminal.WaitFor("Waveforms 4", "Kernel weights")
	terminal.Resize(3, 2)
	terminal.Resize(200, 60)
	terminal.WaitFor("Close-up", "q quit")
	terminal.Type("q")
	terminal.WaitFor("GOES ON")
	terminal.Type("\r")
	if status := terminal.Wait(); status != 0 || !terminal.Restored() {
		t.Errorf("exit status %d, terminal restored: %v", status, terminal.Restored())
	}
	if query := regexp.MustCompile(`\x1b\]1[01];\?|\x1b\[6n`).Find(terminal.Received()); query != nil {
		t.Errorf("the terminal was asked %q, which stalls one that does not answer", query)
	}
}

func TestEveryExitRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		keys   string
		signal syscall.Signal
		status int
	}{
		"ctrl+c": {keys: "\x03"}, "ctrl+c in a dialog": {keys: "a\x03"}, "panic": {keys: "a\r", status: 1},
		"SIGINT": {signal: syscall.SIGINT}, "SIGTERM": {signal: syscall.SIGTERM}, "SIGHUP": {signal: syscall.SIGHUP}, "SIGQUIT": {signal: syscall.SIGQUIT},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := sceneCommand("broken")
			terminal := ptytest.Start(t, cmd, 80, 24)
			terminal.WaitFor("DANGER")
			if terminal.Restored() {
				t.Fatal("the console did not take the terminal")
			}
			terminal.Type(c.keys)
			_ = cmd.Process.Signal(c.signal)
			if status := terminal.Wait(); min(status, 1) != c.status || !terminal.Restored() {
				t.Errorf("exit status %d, terminal restored: %v\n%s", status, terminal.Restored(), terminal.Screen())
			}
		})
	}
}

func TestItEndsWhenTheTerminalIsGone(t *testing.T) {
	t.Parallel()
	for name, attributes := range map[string]*syscall.SysProcAttr{"with SIGHUP": nil, "with no signal": {Setsid: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := sceneCommand("busy")
			cmd.SysProcAttr = attributes
			terminal := ptytest.Start(t, cmd, 80, 24)
			terminal.WaitFor("DANGER")
			terminal.HangUp()
			if status := terminal.Wait(); status != 0 {
				t.Errorf("exit status %d", status)
			}
		})
	}
}

func TestAStalledTerminalBlocksNothing(t *testing.T) {
	t.Parallel()
	counter := filepath.Join(t.TempDir(), "hits")
	cmd := sceneCommand(counter)
	terminal := ptytest.Start(t, cmd, 200, 60)
	stall := func() (hits int) {
		terminal.Stall(true)
		for range 12 { // each is a whole frame, and together they overfill any terminal's buffer
			terminal.Type("g")
			before := hits
			terminal.Until("more hits", func() bool {
				text, _ := os.ReadFile(counter)
				count, _ := strconv.Atoi(string(text))
				hits = max(hits, count)
				return hits > before+1
			})
		}
		return hits
	}
	terminal.WaitFor("DANGER")
	terminal.Type("1")
	hits := stall()
	terminal.Stall(false)
	terminal.Until("the screen to catch up", func() bool {
		_, shown, _ := strings.Cut(terminal.Screen(), "Impact ")
		id := 0
		_, _ = fmt.Sscan(shown, &id)
		return id > hits
	})
	if !bytes.Contains(terminal.Received(), []byte{'\a'}) {
		t.Error("the bell never rang")
	}
	stall()
	_ = cmd.Process.Signal(syscall.SIGTERM)
	if status := terminal.Wait(); status != 0 || !terminal.Restored() {
		t.Errorf("exit status %d, terminal restored: %v", status, terminal.Restored())
	}
}

func TestThePlainestTerminal(t *testing.T) {
	t.Parallel()
	terminal := ptytest.Start(t, sceneCommand("busy", "LC_ALL=POSIX", "NO_COLOR=yes"), 120, 40)
	terminal.WaitFor("DANGER")
	terminal.Type("1")
	terminal.WaitFor("Waveforms 4", "TDOA us")
	if found := regexp.MustCompile(`[^\x00-\x7f]|\x1b\[[0-9;]*[349][0-9]m|[34]8;5`).Find(terminal.Received()); found != nil {
		t.Errorf("the terminal was sent %q", found)
	}
}

func TestWithNoTerminalItSaysWhatToUse(t *testing.T) {
	t.Parallel()
	output, err := sceneCommand("busy").CombinedOutput()
	if err == nil || !bytes.Contains(output, []byte("needs a terminal")) {
		t.Errorf("%v: %s", err, output)
	}
}
