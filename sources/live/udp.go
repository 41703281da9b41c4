package live

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"time"

	"panelwatch/sources/wire"
)

const (
	socketBytes = 16 << 20
	// socketHoldsS is how long the reader may go unscheduled on a busy machine.
	socketHoldsS = 0.02
)

type udpSocket struct {
	*net.UDPConn
	from netip.Addr
}

func listenUDP(a *Address, settings wire.Settings, warn func(string)) (connection, error) {
	local, err := net.ResolveUDPAddr("udp", a.place)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w; give an IP address of this machine", a.place, err)
	}
	var socket *net.UDPConn
	if local.IP.IsMulticast() {
		socket, err = net.ListenMulticastUDP("udp", nil, local)
	} else {
		socket, err = net.ListenUDP("udp", local)
	}
	switch {
	case errors.Is(err, errAddressInUse):
		return nil, fmt.Errorf("UDP port %d is busy; stop the program that listens on it, or use another port", local.Port)
	case errors.Is(err, errAddressNotHere):
		return nil, fmt.Errorf("%v is not an address of this machine; the URL names where to listen, not the device, so try udp://:%d", local.IP, local.Port)
	case errors.Is(err, os.ErrPermission):
		return nil, fmt.Errorf("listening on UDP port %d is not permitted; use a port above 1023", local.Port)
	case err != nil:
		return nil, err
	}
	// Linux caps the size silently, and macOS refuses one that is too large.
	for size := socketBytes; size > readBytes && socket.SetReadBuffer(size) != nil; {
		size /= 2
	}
	if size, raise := readBufferBytes(socket); warn != nil && size > 0 && float64(size) < socketHoldsS*settings.BytesPerSecond() {
		warn(fmt.Sprintf("the system allows a UDP buffer of only %d kB, so packets may be lost at this rate; raise it with '%s=%d'", size>>10, raise, socketBytes))
	}
	return udpSocket{socket, a.from.Unmap()}, nil
}

func (u udpSocket) pump(ctx context.Context, put func([]byte, netip.AddrPort)) error {
	defer u.Close()
	defer context.AfterFunc(ctx, func() { _ = u.SetReadDeadline(time.Now()) })()
	buffer := make([]byte, readBytes)
	for {
		n, from, err := u.ReadFromUDPAddrPort(buffer)
		if err != nil {
			return fmt.Errorf("%w; check the network", err)
		}
		if host := from.Addr().Unmap(); !u.from.IsValid() || host == u.from {
			put(buffer[:n], netip.AddrPortFrom(host, from.Port()))
		}
	}
}

// udpSender writes datagrams whether or not anyone is listening, as a device does.
type udpSender struct{ net.Conn }

func (u udpSender) Write(datagram []byte) (int, error) {
	n, err := u.Conn.Write(datagram)
	if errors.Is(err, errRefused) { // news of an earlier datagram, in place of sending this one
		if n, err = u.Conn.Write(datagram); errors.Is(err, errRefused) {
			return len(datagram), nil
		}
	}
	return n, err
}
