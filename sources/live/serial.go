package live

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"slices"
	"strings"
	"time"

	"go.bug.st/serial"
)

const (
	// pollEvery bounds a read, so that the goroutine that reads a port is the one that
	// closes it: the library frees the descriptor before it wakes a reader.
	pollEvery = 50 * time.Millisecond
	// reopenAfter is how long a port may be silent before it is opened afresh, which
	// wakes a USB device that has lost its host. It outlasts any boot loader.
	reopenAfter = 15 * time.Second
)

var errSilent = errors.New("the port is silent")

type serialPort struct {
	serial.Port
	path   string
	unlock func()
}

func openSerial(a *Address, again bool) (*serialPort, error) {
	if again && isPseudoTerminal(a.place) {
		// The number goes to the next terminal that anyone opens, whose keys would then be read.
		return nil, fmt.Errorf("the pseudo-terminal %s has closed for good; start again, and name a link to it so that it can come back", a.place)
	}
	unlock, busy := lockPort(a.place)
	var port serial.Port
	var err error = &serial.PortError{} // its code is PortBusy
	if !busy {
		// Modem lines are left alone, as a pty has none. USB ports ignore the baud
		// rate, and some drivers refuse an odd one, which is no reason to give up.
		if port, err = serial.Open(a.place, &serial.Mode{BaudRate: a.baud}); hasCode(err, serial.InvalidSerialPort, serial.InvalidSpeed) {
			port, err = serial.Open(a.place, &serial.Mode{BaudRate: defaultBaud})
		}
	}
	if err != nil {
		unlock()
		return nil, serialError(a.place, err, again)
	}
	return &serialPort{port, a.place, unlock}, nil
}

func hasCode(err error, codes ...serial.PortErrorCode) bool {
	portError, ok := errors.AsType[*serial.PortError](err)
	return ok && slices.Contains(codes, portError.Code())
}

func serialError(path string, err error, again bool) error {
	missing := errors.Is(err, fs.ErrNotExist) || hasCode(err, serial.PortNotFound)
	switch {
	case missing && again:
		return unplugged(path)
	case missing:
		return fmt.Errorf("there is no serial port %s; plug the device in, and list the ports with 'panelwatch inspect'", path)
	case hasCode(err, serial.PortBusy):
		return fmt.Errorf("serial port %s is busy; close the program that has it open, such as a serial monitor or another panelwatch", path)
	case hasCode(err, serial.PermissionDenied):
		return fmt.Errorf("no permission to open %s; join the group that owns it (usually dialout) and log in again", path)
	case hasCode(err, serial.InvalidSerialPort):
		return fmt.Errorf("%s is not a serial port; list the ports with 'panelwatch inspect'", path)
	}
	return fmt.Errorf("cannot open %s: %w; check the device and its cable", path, err)
}

func unplugged(path string) error { return fmt.Errorf("%s is unplugged; check its cable", path) }

func (p *serialPort) Close() error {
	defer p.unlock()
	return p.Port.Close()
}

func (p *serialPort) pump(ctx context.Context, put func([]byte, netip.AddrPort)) error {
	defer p.Close()
	if err := p.SetReadTimeout(pollEvery); err != nil {
		return err
	}
	buffer, heard := make([]byte, readBytes), time.Now()
	for ctx.Err() == nil {
		switch n, err := p.Read(buffer); {
		case n > 0:
			put(buffer[:n], netip.AddrPort{})
			heard = time.Now()
		case err != nil:
			return unplugged(p.path)
		case time.Since(heard) > reopenAfter && !isPseudoTerminal(p.path):
			return errSilent
		}
	}
	return ctx.Err()
}

func isPseudoTerminal(path string) bool { return strings.HasPrefix(path, "/dev/pts/") }
