//go:build unix

package live

import (
	"errors"
	"net"
	"runtime"

	"golang.org/x/sys/unix"
)

const (
	errAddressInUse   = unix.EADDRINUSE
	errAddressNotHere = unix.EADDRNOTAVAIL
	errRefused        = unix.ECONNREFUSED
)

// readBufferBytes returns how much the socket can hold, or 0 if that is not known,
// and the command that raises the system's limit.
func readBufferBytes(socket *net.UDPConn) (size int, raise string) {
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { size, _ = unix.GetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_RCVBUF) })
	}
	if runtime.GOOS == "linux" {
		return size / 2, "sudo sysctl net.core.rmem_max" // the figure includes the kernel's own bookkeeping
	}
	return size, "sudo sysctl kern.ipc.maxsockbuf"
}

// lockPort takes the advisory lock that terminal programs honour. The serial
// library's own claim does not stop root, and two readers each get half the bytes.
func lockPort(path string) (unlock func(), busy bool) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return func() {}, false // opening the port will say why
	}
	err = unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB)
	return func() { _ = unix.Close(fd) }, errors.Is(err, unix.EWOULDBLOCK)
}
