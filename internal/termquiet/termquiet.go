// Package termquiet keeps Bubble Tea from asking the terminal for its
// background colour at start-up, which stalls every command for five seconds on
// a terminal that does not answer.
//
// The query is skipped for TERM=dumb, so this package sets that while the
// program initialises. It imports only os, which makes Go initialise it first.
package termquiet

import "os"

var term, wasSet = os.LookupEnv("TERM")

func init() { _ = os.Setenv("TERM", "dumb") }

// Restore puts TERM back. Call it first in main.
func Restore() {
	if wasSet {
		_ = os.Setenv("TERM", term)
	} else {
		_ = os.Unsetenv("TERM")
	}
}
