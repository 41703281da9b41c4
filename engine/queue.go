package engine

import (
	"context"
	"runtime"

	"golang.org/x/sync/semaphore"
)

// How far the analysis may fall behind before the source is held back.
const (
	maxQueuedBytes = 24 << 20
	maxQueuedSteps = 1024
)

// queue does work in parallel, and reports it in the order that it was added.
type queue struct {
	reports chan func()
	room    *semaphore.Weighted // bytes
	workers chan struct{}
	done    chan struct{}
}

func newQueue() *queue {
	q := &queue{
		reports: make(chan func(), maxQueuedSteps), room: semaphore.NewWeighted(maxQueuedBytes),
		workers: make(chan struct{}, runtime.GOMAXPROCS(0)), done: make(chan struct{}),
	}
	go func() {
		defer close(q.done)
		for report := range q.reports {
			report()
		}
	}()
	return q
}

// add starts work that holds so many bytes until it has been reported.
func (q *queue) add(bytes int64, work, report func()) {
	bytes = min(bytes, maxQueuedBytes)
	_ = q.room.Acquire(context.Background(), bytes) // fails only when its context ends
	worked := make(chan struct{})
	go func() {
		q.workers <- struct{}{}
		work()
		<-q.workers
		close(worked)
	}()
	q.then(func() {
		<-worked
		report()
		q.room.Release(bytes)
	})
}

// then adds a report that needs no work.
func (q *queue) then(report func()) { q.reports <- report }

// close waits for the last report.
func (q *queue) close() {
	close(q.reports)
	<-q.done
}
