package sources

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"panelwatch/sources/files"
	"panelwatch/sources/manifest"
)

// listFolder returns the recordings in a folder, with hit2 before hit10.
func listFolder(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; check the path", folder, errors.Unwrap(err))
	}
	var paths []string
	keys := map[string]string{}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && files.IsRecording(path) && !manifest.Is(path) {
			paths, keys[path] = append(paths, path), naturalKey(entry.Name())
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s holds no recordings; name the folder that they are in, or a manifest", folder)
	}
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(keys[a], keys[b]) })
	return paths, nil
}

var digitRuns = regexp.MustCompile(`\d+`)

func naturalKey(name string) string {
	return digitRuns.ReplaceAllStringFunc(strings.ToLower(name), func(digits string) string { return fmt.Sprintf("%024s", digits) })
}
