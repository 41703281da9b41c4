package cli

import (
	"panelwatch/engine/model"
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

// loadFor is load, but a journal needs no flag: it holds the model that it was last recorded with.
func (f *modelFlags) loadFor(spec string) (*model.Model, error) {
	if *f != (modelFlags{}) || !journal.Is(spec) {
		return f.load()
	}
	r, err := journal.Open(spec)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.Model()
}
