package live

import (
	"net"

	"golang.org/x/sys/windows"
)

const (
	errAddressInUse   = windows.WSAEADDRINUSE
	errAddressNotHere = windows.WSAEADDRNOTAVAIL
	errRefused        = windows.WSAECONNRESET
)

// readBufferBytes returns 0, for not known: Windows grants what is asked for.
func readBufferBytes(*net.UDPConn) (size int, raise string) { return 0, "" }

// lockPort does nothing, as Windows lets only one program open a port.
func lockPort(string) (unlock func(), busy bool) { return func() {}, false }
