package tui

import (
	"cmp"
	"os"
	"os/user"
	"runtime"
	"slices"
	"strings"

	"github.com/charmbracelet/colorprofile"
)

// Options are a viewer's own choices. The zero value suits most terminals.
type Options struct {
	ASCII    bool   // draw with 7-bit characters even in a UTF-8 locale
	SlowLink bool   // send the terminal under 2 kB/s
	NoBell   bool   // start with the bell off
	Who      string // signs acknowledgements; empty for the login name
}

func (o Options) sevenBit() bool {
	// The Linux console's fonts have no Braille, and a VT has no Unicode at all.
	if o.ASCII || slices.Contains([]string{"linux", "vt100", "vt102", "vt220"}, os.Getenv("TERM")) {
		return true
	}
	locale := strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG")))
	if locale == "" && runtime.GOOS == "windows" {
		return false
	}
	return !strings.Contains(locale, "utf-8") && !strings.Contains(locale, "utf8")
}

// Signer returns the name that a viewer's commands go on record under.
func (o Options) Signer() string {
	if o.Who != "" {
		return o.Who
	}
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return "unnamed"
}

func colourProfile() colorprofile.Profile {
	// colorprofile heeds only NO_COLOR=1 and the like, but any value counts.
	if os.Getenv("NO_COLOR") != "" {
		return colorprofile.ASCII
	}
	return colorprofile.Env(os.Environ())
}
