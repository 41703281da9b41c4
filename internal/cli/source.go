package cli

import (
	"panelwatch/sources"
)

// openSource opens any SOURCE. Kinds that package sources cannot know of are told apart here.
func openSource(spec string, options sources.Options) (sources.Source, error) {
	return sources.Open(spec, options)
}
