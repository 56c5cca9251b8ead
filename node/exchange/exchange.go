// Package exchange carries the rows of a stage to the tasks that read them.
//
// A task's output is cut into partitions, and each into numbered pages that stay
// on the peer that made them. Any number of readers may read a partition from any
// page that is still held. Readers on that peer get the pages themselves; other
// peers pull them over a stream, once each, into an inbox.
//
// A producer waits while it is far ahead of its readers, but passes over one that
// has stopped if another is waiting for rows. So back-pressure cannot deadlock a
// query, whatever order its tasks read their inputs in. Start at [New].
package exchange

import (
	"context"
	"errors"
	"iter"
	"sync"
	"sync/atomic"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/planner/stages"
)

// ErrUnwanted is the cause with which work is canceled once all its readers have left.
var ErrUnwanted = errors.New("no reader wants more rows")

// A Store is what the exchanges of one query share on one peer.
type Store struct {
	Account *memory.Account
	Cores   *pipeline.Scheduler
	// Window is how many bytes the writers of an exchange may run ahead of its readers.
	Window int64
	// Retain is how many bytes of pages the query may hold before those that
	// all their readers have passed are dropped.
	Retain int64

	held atomic.Int64
}

// A Route says where a stage's rows come from and go to. Peers are numbered from 0, the coordinator.
type Route struct {
	stages.Output
	Columns []types.Type
	// Producers is how many peers, from the first, have a task of the stage.
	Producers int
	// Readers has, for each of the query's peers, how many times it calls [Exchange.Receive].
	Readers []int
	// Final marks a query's result, which is never kept once it has been read.
	Final bool
}

// partition returns the partition of producer's output that consumer reads, if there is one.
func (r *Route) partition(producer, consumer int) (partition int, ok bool) {
	ok = producer < r.Producers && r.Readers[consumer] > 0
	switch r.Routing {
	case stages.Gather:
		return 0, ok && consumer == 0
	case stages.Stay:
		return 0, ok && consumer == producer
	case stages.Shuffle:
		return consumer, ok
	}
	return 0, ok
}

func (r *Route) partitions() int {
	if r.Routing == stages.Shuffle {
		return len(r.Readers)
	}
	return 1
}

// An Exchange is one peer's end of one stage's exchange. It is safe for concurrent use.
type Exchange struct {
	ctx   context.Context
	store *Store
	route Route
	self  int

	mu      sync.Mutex
	changed chan struct{} // nil unless someone waits
	output  flow          // of this peer's task, a log for each partition
	inbox   flow          // from all other peers, in one log
}

// New returns the end of route on the peer numbered self. Once ctx has ended nothing
// waits for it any more, but the pages that are there can be read.
func New(ctx context.Context, store *Store, route Route, self int) *Exchange {
	e := &Exchange{ctx: ctx, store: store, route: route, self: self}
	e.output.open(ctx, route.partitions(), store.Window)
	e.inbox.open(ctx, 1, store.Window)
	e.output.retained = !route.Final
	e.inbox.logs[0].awaited = route.Readers[self]
	if self < route.Producers {
		e.output.writers = 1
	}
	for peer, readers := range route.Readers {
		if peer != self {
			readers = 1
		}
		if partition, ok := route.partition(self, peer); ok {
			e.output.logs[partition].awaited += readers
		}
	}
	for range e.Sources() {
		e.inbox.writers++
	}
	e.output.abandonIfUnread()
	return e
}

// Sources yields the other peers that route rows to this one, each with the partition to fetch from it.
func (e *Exchange) Sources() iter.Seq2[int, int] {
	return func(yield func(producer, partition int) bool) {
		for producer := range e.route.Producers {
			if partition, ok := e.route.partition(producer, e.self); ok && producer != e.self && !yield(producer, partition) {
				return
			}
		}
	}
}

// Producing returns the context for this peer's task. It ends with [ErrUnwanted]
// if every reader of the output leaves before the task has sealed it.
func (e *Exchange) Producing() context.Context { return e.output.ctx }

// Fetching is like [Exchange.Producing] for the transfers from other peers.
func (e *Exchange) Fetching() context.Context { return e.inbox.ctx }

// await blocks until ready, which it calls under the lock, returns true.
func (e *Exchange) await(ctx context.Context, ready func() bool) error {
	for {
		ended := context.Cause(e.ctx) // read first, so that pages made before the end are never missed
		changed := e.poll(ready)
		if changed == nil {
			return nil
		}
		if ended != nil {
			return ended
		}
		select {
		case <-changed:
		case <-e.ctx.Done():
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (e *Exchange) poll(ready func() bool) (changed <-chan struct{}) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if ready() {
		return nil
	}
	if e.changed == nil {
		e.changed = make(chan struct{})
	}
	return e.changed
}

// wake has all who wait look again. The caller holds the lock.
func (e *Exchange) wake() {
	if e.changed != nil {
		close(e.changed)
		e.changed = nil
	}
}

// add appends p to a log of f, and reports whether its writer should now wait for room.
func (e *Exchange) add(f *flow, partition int, p *page) (full bool, err error) {
	if err := e.store.Account.Reserve(p.size); err != nil {
		return false, err
	}
	e.store.held.Add(p.size)
	e.mu.Lock()
	defer e.mu.Unlock()
	f.logs[partition].add(p)
	e.trim(f, f.logs[partition])
	e.wake()
	return !f.hasRoom(), nil
}

// finish records that one of f's writers has added its last page.
func (e *Exchange) finish(f *flow) {
	e.mu.Lock()
	defer e.mu.Unlock()
	f.writers--
	e.wake()
}

// trim drops the pages that all readers have passed, unless they can be retained.
func (e *Exchange) trim(f *flow, l *log) {
	if f.retained && e.store.held.Load() <= e.store.Retain {
		return
	}
	if freed := l.dropPassed(); freed > 0 {
		e.store.held.Add(-freed)
		e.store.Account.Release(freed)
	}
}
