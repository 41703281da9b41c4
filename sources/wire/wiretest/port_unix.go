//go:build unix

package wiretest

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/charmbracelet/x/term"
	"github.com/creack/pty"
)

// Port is a pseudo-terminal that stands for a serial port, behind a link as a USB device is.
type Port struct {
	*os.File // the device's end
	Path     string
	tty      *os.File
	t        testing.TB
}

// NewPort returns a port that is plugged in.
func NewPort(t testing.TB) *Port {
	p := &Port{Path: filepath.Join(t.TempDir(), "daq"), t: t}
	p.Plug()
	t.Cleanup(p.Unplug)
	return p
}

// Plug makes the port appear.
func (p *Port) Plug() {
	var err error
	if p.File, p.tty, err = pty.Open(); err != nil {
		p.t.Fatal(err)
	}
	_, err = term.MakeRaw(p.tty.Fd())
	if err = cmp.Or(err, os.Symlink(p.tty.Name(), p.Path)); err != nil {
		p.t.Fatal(err)
	}
}

// Unplug makes it go. The link goes first, as its target may be another's terminal next.
func (p *Port) Unplug() {
	_ = os.Remove(p.Path)
	p.tty.Close()
	p.Close()
}
