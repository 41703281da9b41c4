package sources

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"panelwatch/engine/panel"
	"panelwatch/sources/manifest"
)

// Options says how to read a source.
type Options struct {
	Panel *panel.Panel
	Warn  func(string) // told of what does not stop a replay, such as a file cut off; may be nil
}

// IsLive reports whether a SOURCE names a stream rather than something stored.
func IsLive(spec string) bool {
	return spec == "-" || strings.HasPrefix(spec, "-?") || strings.Contains(spec, "://")
}

// Open prepares a file, folder, manifest or stream. Its channels come out as
// the panel's sensors, in volts, with gain and polarity taken out. Stored
// samples come as fast as the sink takes them; package replay paces them.
func Open(spec string, options Options) (Source, error) {
	if IsLive(spec) {
		return openLive(spec, options)
	}
	paths, err := List(spec)
	if err != nil {
		return nil, err
	}
	return recordings{paths, options}, nil
}

// List returns the recordings that a file, folder or manifest stands for, in the order that they play.
func List(path string) ([]string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w; check the path", path, errors.Unwrap(err))
	case info.IsDir():
		return listFolder(path)
	case manifest.Is(path):
		return manifest.Files(path)
	}
	return []string{path}, nil
}
