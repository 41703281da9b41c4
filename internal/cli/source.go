package cli

import (
	"panelwatch/internal/journal"
	"panelwatch/sources"
)

// openSource prepares any SOURCE: a journal, or what package sources opens.
func openSource(spec string, options sources.Options) (sources.Source, error) {
	if journal.Is(spec) {
		return journal.Source{Path: spec, Panel: options.Panel, Warn: options.Warn}, nil
	}
	return sources.Open(spec, options)
}
