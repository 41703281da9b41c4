package termquiet

import (
	"os"
	"testing"
)

func TestTERMIsHiddenUntilRestored(t *testing.T) {
	if got := os.Getenv("TERM"); got != "dumb" {
		t.Errorf("TERM is %q at start-up", got)
	}
	t.Setenv("TERM", "dumb") // put back for the next run
	Restore()
	if got, set := os.LookupEnv("TERM"); got != term || set != wasSet {
		t.Errorf("TERM is %q (set: %v), want %q (%v)", got, set, term, wasSet)
	}
}
