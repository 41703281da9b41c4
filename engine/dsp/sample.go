package dsp

import (
	"math/rand/v2"
	"slices"
)

// Sample returns at most limit of some items, in order. They are drawn with a
// fixed seed, since a stride could pick one column of a grid.
func Sample[T any](items []T, limit int) []T {
	if len(items) <= limit {
		return items
	}
	indices := rand.New(rand.NewPCG(1, 1)).Perm(len(items))[:limit]
	slices.Sort(indices)
	return Pick(items, indices)
}

// Pick returns the items at some indices.
func Pick[T any](items []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = items[index]
	}
	return picked
}
