// Package exchange carries the rows of a stage to the tasks that read them.
//
// An attempt's [Output] is cut into partitions, and each into numbered pages that stay on the
// peer that made them. Any number of readers may read a partition from any page that is still
// held. Readers on that peer get the pages themselves; others pull them into an [Inbox].
//
// A producer waits while it is far ahead of its readers, but passes over one that has stopped
// if another is waiting for rows. So back-pressure cannot deadlock a query, whatever order its
// tasks read their inputs in. Pages that pile up go to disk. Start at [NewStore].
package exchange

import (
	"sync"

	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/spill"
	"shoal/operators/vector"
)

// Config is what the exchanges of one query get on one peer.
type Config struct {
	Account *memory.Account
	Spill   *spill.Space
	Cores   *pipeline.Scheduler
	// Window is how many bytes a writer may run ahead of its readers.
	Window int64
	// Retain is how many bytes of pages the query may hold before those that
	// all their readers have passed are dropped.
	Retain int64
}

// A Store holds the pages of one query on one peer. It is safe for concurrent use, as is all that it returns.
type Store struct {
	config Config
	holder *memory.Holder

	mu    sync.Mutex // guards all flows, logs and readers too
	flows map[*flow]bool
	held  int64
	// borrowed counts the columns of pages in memory that keep each dictionary alive.
	borrowed map[*vector.Vector]int
}

// NewStore returns an empty store.
func NewStore(config Config) *Store {
	s := &Store{config: config, flows: map[*flow]bool{}, borrowed: map[*vector.Vector]int{}}
	s.holder = config.Account.Hold(s.giveWay)
	return s
}

// Close frees all pages, once nothing uses the store. It comes before the closing of any account that they borrow from.
func (s *Store) Close() { s.holder.Close() }

// borrow adds 1 or -1 to the counts of b's dictionaries, and returns the
// bytes of those that no other page has. The caller holds the lock.
func (s *Store) borrow(b *vector.Batch, by int) (bytes int64) {
	for _, v := range b.Columns {
		if v.Dict == nil {
			continue
		}
		before := s.borrowed[v.Dict]
		if s.borrowed[v.Dict] = before + by; before+by == 0 {
			delete(s.borrowed, v.Dict)
		}
		if before == 0 || before+by == 0 {
			bytes += int64(v.Dict.Size())
		}
	}
	return bytes
}

// release frees a page's memory. The caller holds the lock.
func (s *Store) release(p *page) {
	if p.batch != nil {
		size := p.size + s.borrow(p.batch, -1)
		p.batch, s.held = nil, s.held-size
		s.holder.Release(size)
	}
}

// giveWay frees memory: that of retained pages, which may never be wanted, and unless that was most of it, all.
func (s *Store) giveWay() error {
	for f, pages := range s.shed() {
		for _, p := range pages {
			if err := f.spill(p); err != nil {
				return err
			}
		}
	}
	return nil
}

// shed drops the retained pages, and returns those that should go to disk.
func (s *Store) shed() map[*flow][]*page {
	s.mu.Lock()
	defer s.mu.Unlock()
	before, rest := s.held, map[*flow][]*page{}
	for f := range s.flows {
		for _, l := range f.logs {
			l.dropPassed()
			rest[f] = append(rest[f], l.pages...)
		}
	}
	if s.held < before/2 {
		return nil
	}
	return rest
}
