// Package parallel spreads independent work over the cores.
package parallel

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Map returns f of each item, in order. Once ctx ends it starts no more, and
// the caller must check ctx.Err() before using the results.
func Map[In, Out any](ctx context.Context, items []In, f func(In) Out) []Out {
	results := make([]Out, len(items))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error { results[i] = f(item); return nil })
	}
	_ = group.Wait() // nothing returns an error
	return results
}

// Each calls f on each item, as Map does.
func Each[In any](ctx context.Context, items []In, f func(In)) {
	Map(ctx, items, func(item In) struct{} { f(item); return struct{}{} })
}

// Indices returns the numbers below count.
func Indices(count int) []int {
	indices := make([]int, count)
	for i := range indices {
		indices[i] = i
	}
	return indices
}
