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

// listFolder returns the recordings in a folder, with hit2 before hit10. If it
// has none, those of its subfolders serve: some scopes make one for each capture.
func listFolder(folder string) ([]string, error) {
	paths, folders, err := readFolder(folder)
	if len(paths) == 0 {
		for _, inner := range folders {
			more, _, innerErr := readFolder(inner)
			paths, err = append(paths, more...), cmp.Or(err, innerErr)
		}
	}
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("%s holds no recordings; name the folder that they are in, or a manifest", folder)
	}
	return paths, err
}

func readFolder(folder string) (paths, folders []string, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read %s: %w; check the path", folder, errors.Unwrap(err))
	}
	keys := map[string]string{}
	for _, entry := range entries {
		keys[entry.Name()] = naturalKey(entry.Name())
	}
	slices.SortStableFunc(entries, func(a, b os.DirEntry) int { return cmp.Compare(keys[a.Name()], keys[b.Name()]) })
	for _, entry := range entries {
		switch path := filepath.Join(folder, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			folders = append(folders, path)
		case files.IsRecording(path) && !manifest.Is(path):
			paths = append(paths, path)
		}
	}
	return paths, folders, nil
}

var digitRuns = regexp.MustCompile(`\d+`)

func naturalKey(name string) string {
	return digitRuns.ReplaceAllStringFunc(strings.ToLower(name), func(digits string) string { return fmt.Sprintf("%024s", digits) })
}
