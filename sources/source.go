// Package sources turns files, folders, manifests, serial ports, UDP and
// standard input into blocks of samples.
package sources

import (
	"context"

	"panelwatch/engine/wave"
)

// Source is anything that yields samples.
type Source interface {
	// Run feeds the sink until the source ends (nil) or ctx does (ctx.Err()).
	// A live source reconnects by itself. The last call on the sink is Break.
	Run(ctx context.Context, sink wave.Sink) error
}
