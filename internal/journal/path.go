package journal

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"
)

const extension = ".journal"

// folder returns where journals are kept by default: the user's state folder.
func folder() (string, error) {
	base := os.Getenv("XDG_STATE_HOME")
	var err error
	switch {
	case filepath.IsAbs(base):
	case runtime.GOOS == "windows":
		base, err = os.UserCacheDir() // %LocalAppData%, which does not roam
	case runtime.GOOS == "darwin":
		base, err = os.UserConfigDir()
	default:
		base, err = os.UserHomeDir()
		base = filepath.Join(base, ".local", "state")
	}
	if err != nil {
		return "", fmt.Errorf("no state folder for the journal: %w; name a file with --journal", err)
	}
	return filepath.Join(base, "panelwatch"), nil
}

// DefaultPath returns a panel's journal in the user's state folder.
func DefaultPath(panelName string) (string, error) {
	dir, err := folder()
	words := strings.FieldsFunc(strings.ToLower(panelName), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		words = []string{"panel"}
	}
	return filepath.Join(dir, fmt.Sprintf("%.50s", strings.Join(words, "-"))+extension), err
}

// Find returns the journal that a user means: a file or, failing that, the
// default journal of the panel with that name.
func Find(name string) string {
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		return name
	}
	if path, err := DefaultPath(name); err == nil {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return name
}

// Resolve returns a journal's one true name, beside which its lock and socket lie.
func Resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	return path
}
