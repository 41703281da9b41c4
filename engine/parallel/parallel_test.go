package parallel

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
)

func TestMapKeepsTheOrder(t *testing.T) {
	if got := Map(t.Context(), Indices(5), func(i int) int { return i * i }); !slices.Equal(got, []int{0, 1, 4, 9, 16}) {
		t.Errorf("got %v", got)
	}
}

func TestNoMoreIsStartedOnceCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var started atomic.Int64
	Each(ctx, Indices(10_000), func(int) { started.Add(1); cancel() })
	if most := int64(runtime.GOMAXPROCS(0) + 1); started.Load() > most {
		t.Errorf("%d were started, want at most %d", started.Load(), most)
	}
}
