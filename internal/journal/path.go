package journal

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"panelwatch/engine/panel"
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

func named(name string) (string, error) {
	dir, err := folder()
	return filepath.Join(dir, Slug(name)+extension), err
}

// DefaultPath returns a panel's journal in the user's state folder. Where
// another panel has taken its name, as on a second aircraft, it gets a longer one.
func DefaultPath(name string, p *panel.Panel) (string, error) {
	short, err := named(name)
	long, _ := named(fmt.Sprintf("%.16s %.10s %.12s %.0fx%.0f", name, p.Aircraft, p.Part, p.WidthMM, p.HeightMM))
	if _, missing := os.Stat(long); missing == nil || isOfAnotherPanel(short, p) {
		return long, err
	}
	return short, err
}

func isOfAnotherPanel(path string, p *panel.Panel) bool {
	r, err := Open(path)
	if err != nil {
		return false
	}
	defer r.Close()
	runs, err := r.Runs()
	return err == nil && !samePanel(runs[len(runs)-1].Panel, p)
}

// Slug returns a form of a panel's name that suits a file or a topic.
func Slug(panelName string) string {
	words := strings.FieldsFunc(strings.ToLower(panelName), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		return "panel"
	}
	return fmt.Sprintf("%.50s", strings.Join(words, "-"))
}

// Find returns the journal that a user means: a file or, failing that, the
// default journal of the panel with that name.
func Find(name string) string {
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		return name
	}
	if path, err := named(name); err == nil {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return name
}

// Missing is the error for a journal that is not there. It lists those that are.
func Missing(name string) error {
	remedy := "give its path, or the name of its panel"
	dir, _ := folder()
	entries, _ := os.ReadDir(dir)
	var known []string
	for _, entry := range entries {
		if slug, is := strings.CutSuffix(entry.Name(), extension); is {
			known = append(known, slug)
		}
	}
	if len(known) > 0 {
		remedy = fmt.Sprintf("give its path, or one of: %.200s", strings.Join(known, ", "))
	}
	return fmt.Errorf("there is no journal %s; %s", name, remedy)
}

// Resolve returns a journal's one true name, beside which its lock and socket lie.
func Resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		path = filepath.Join(folder, filepath.Base(path))
	}
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	return path
}
