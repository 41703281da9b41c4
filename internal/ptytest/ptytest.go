//go:build unix

package ptytest

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// patience is how long anything may take on a loaded machine.
const patience = 90 * time.Second

// Terminal is a running command and the screen that it draws on.
type Terminal struct {
	t        testing.TB
	cmd      *exec.Cmd
	near     *os.File // the test's end
	far      *os.File // the command's end
	settings *term.State
	exited   chan struct{}

	mu       sync.Mutex
	screen   *vt.Emulator
	received []byte
	stalled  bool
	hungUp   bool
	cursor   bool
}

// Start runs a command in a UTF-8 colour terminal, which is its controlling one unless
// SysProcAttr is set. Its Env holds only what to add or override. It is killed when the test ends.
func Start(t testing.TB, cmd *exec.Cmd, width, height int) *Terminal {
	t.Helper()
	near, far, err := pty.Open()
	if err != nil {
		t.Skip("no pseudo-terminals here:", err)
	}
	p := &Terminal{t: t, cmd: cmd, near: near, far: far, exited: make(chan struct{}), screen: vt.NewEmulator(width, height), cursor: true}
	p.screen.SetCallbacks(vt.Callbacks{CursorVisibility: func(visible bool) { p.cursor = visible }})
	p.Resize(width, height)
	p.settings, err = term.GetState(far.Fd())
	p.check(err)

	cmd.Env = slices.Concat(os.Environ(), []string{"TERM=xterm-256color", "LC_ALL=C.UTF-8", "NO_COLOR=", "CI="}, cmd.Env)
	cmd.Stdout, cmd.Stderr = far, far
	if cmd.Stdin == nil {
		cmd.Stdin = far
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 1}
	}
	p.check(cmd.Start())

	var workers sync.WaitGroup
	workers.Go(func() { _ = cmd.Wait(); close(p.exited) })
	workers.Go(func() { _, _ = io.Copy(io.Discard, p.screen) })
	workers.Go(func() {
		for open := true; open; _, open = p.read() {
			time.Sleep(time.Millisecond)
		}
	})
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		p.HangUp()
		_ = p.screen.InputPipe().(io.Closer).Close()
		workers.Wait()
	})
	return p
}

func (p *Terminal) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// read takes what has arrived without waiting, since a blocked read would put off a hang-up.
func (p *Terminal) read() (n int, open bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.hungUp || p.stalled {
		return 0, !p.hungUp
	}
	if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(p.near.Fd()), Events: unix.POLLIN}}, 0); ready > 0 {
		var buffer [1 << 15]byte
		n, _ = p.near.Read(buffer[:])
		p.received = append(p.received, buffer[:n]...)
		_, _ = p.screen.Write(buffer[:n])
	}
	return n, true
}

// Screen returns the text on the screen.
func (p *Terminal) Screen() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.screen.String()
}

// Received returns every byte that the command has sent.
func (p *Terminal) Received() []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	return bytes.Clone(p.received)
}

// Until waits for a condition, and fails the test if it never holds.
func (p *Terminal) Until(what string, holds func() bool) {
	p.t.Helper()
	for limit := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(limit) {
			p.t.Fatalf("waited in vain for %s:\n%s", what, p.Screen())
		}
	}
}

// WaitFor waits until the screen shows all the texts at once.
func (p *Terminal) WaitFor(texts ...string) {
	p.t.Helper()
	p.Until(strings.Join(texts, " and "), func() bool {
		screen := p.Screen()
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	})
}

// Type sends keys; "\r" is enter.
func (p *Terminal) Type(keys string) {
	p.t.Helper()
	_, err := p.near.WriteString(keys)
	p.check(err)
}

// Resize changes the size of the window.
func (p *Terminal) Resize(width, height int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.screen.Resize(width, height)
	p.check(pty.Setsize(p.near, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
}

// Stall stops or resumes reading what the command sends.
func (p *Terminal) Stall(stalled bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stalled = stalled
}

// HangUp takes the terminal away.
func (p *Terminal) HangUp() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hungUp = true
	_, _ = p.near.Close(), p.far.Close()
}

// Wait waits for the command to end and for its last output, and returns its exit status.
func (p *Terminal) Wait() int {
	p.t.Helper()
	p.Until("the command to end", func() bool {
		select {
		case <-p.exited:
			n, _ := p.read()
			return n == 0
		default:
			return false
		}
	})
	return p.cmd.ProcessState.ExitCode()
}

// Restored reports whether the terminal's settings, screen and cursor are as they began.
// A stalled terminal has not seen the last two change, so they are not judged.
func (p *Terminal) Restored() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	now, err := term.GetState(p.near.Fd())
	return err == nil && *now == *p.settings && (p.stalled || p.cursor && !p.screen.IsAltScreen())
}
