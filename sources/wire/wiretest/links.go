package wiretest

import (
	"fmt"
	"math/rand/v2"
	"net"
	"testing"
)

// FreePort returns a loopback port that is this test's alone, for UDP or TCP.
// It lies below those that the system hands to senders, and the port before it
// is held as a claim, which the tests of other packages see too.
func FreePort(t testing.TB) int {
	t.Helper()
	var err error
	for range 100 {
		var claim net.Listener
		port := 20000 + 2*rand.IntN(6000)
		if claim, err = net.Listen("tcp", Loopback(port)); err == nil {
			t.Cleanup(func() { _ = claim.Close() })
			return port + 1
		}
	}
	t.Fatal(err)
	return 0
}

// Loopback returns a port's host:port on this machine.
func Loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

// FreeUDP returns a loopback host:port that nothing listens on.
func FreeUDP(t testing.TB) string {
	t.Helper()
	return Loopback(FreePort(t))
}
