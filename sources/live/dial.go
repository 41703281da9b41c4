package live

import (
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"

	"panelwatch/sources/wire"
)

// Dial opens the address for sending. A pipe is written to stdout, which is left open.
func (a *Address) Dial(stdout io.Writer) (io.WriteCloser, error) {
	switch a.Link {
	case wire.Serial:
		port, err := openSerial(a, false)
		if err != nil {
			return nil, err
		}
		return fullWriter{port}, nil
	case wire.Datagrams:
		socket, err := net.Dial("udp", a.place)
		if err != nil {
			return nil, fmt.Errorf("cannot send to %s: %w; check the address", a.place, err)
		}
		return udpSender{socket}, nil
	}
	return leftOpen{stdout}, nil
}

type leftOpen struct{ io.Writer }

func (leftOpen) Close() error { return nil }

// fullWriter finishes the short writes that the serial library makes when a signal comes.
type fullWriter struct{ *serialPort }

func (w fullWriter) Write(data []byte) (int, error) {
	for sent := 0; sent < len(data); {
		n, err := w.Port.Write(data[sent:])
		if sent += n; err != nil && !errors.Is(err, syscall.EINTR) {
			return sent, fmt.Errorf("cannot write to %s: %w; check its cable", w.path, err)
		}
	}
	return len(data), nil
}
