package wiretest

import (
	"net"
	"testing"
)

// FreeUDP returns a loopback host:port that nothing listens on.
func FreeUDP(t testing.TB) string {
	t.Helper()
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	return socket.LocalAddr().String()
}
