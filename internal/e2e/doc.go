// Package e2e tests and times the built program as a crew uses it: on
// pseudo-terminals, with a simulated device on loopback. It holds only tests.
package e2e
