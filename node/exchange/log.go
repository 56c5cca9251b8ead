package exchange

import (
	"slices"

	"shoal/catalog/types"
	"shoal/node/await"
	"shoal/operators/spill"
	"shoal/operators/vector"
)

// vectorOverhead is about what a vector takes apart from its values.
const vectorOverhead = 256

// A page is a dense batch that never changes, in memory or on disk. It lives on
// the Go heap, so a reader may go on using one that has been dropped.
type page struct {
	batch *vector.Batch
	file  *spill.File
	block spill.Block
	size  int64
	end   int64 // the bytes in its log up to and including it
}

// load is called on a copy of the page that was made under the store's lock.
func (p page) load() (*vector.Batch, error) {
	if p.batch != nil {
		return p.batch, nil
	}
	return p.file.Read(p.block)
}

// A Log is the pages of one partition, and the places of its readers.
type Log struct {
	flow  *flow
	first int // the sequence number of pages[0]
	pages []*page

	cursors []*cursor
	awaited int // readers that are known to be coming

	written, taken int64 // bytes added, and taken by the furthest reader
	starved        bool  // a reader has asked for a page that is not there yet
	stalled        bool  // no reader has taken a page for a while, though another log was starved
}

func (l *Log) end() int { return l.first + len(l.pages) }

func (l *Log) hasReaders() bool { return l.awaited+len(l.cursors) > 0 }

func (l *Log) wakeReaders() {
	for _, c := range l.cursors {
		c.reader.changed.Wake()
	}
}

// trim drops the pages that all readers have passed, unless they can be retained.
func (l *Log) trim() {
	if s := l.flow.store; l.flow.keeping == Passing || s.held > s.config.Retain {
		l.dropPassed()
	}
}

func (l *Log) dropPassed() {
	if l.awaited > 0 || l.flow.keeping == Kept {
		return
	}
	passed := l.end()
	for _, c := range l.cursors {
		passed = min(passed, c.next)
	}
	l.dropBefore(passed)
}

func (l *Log) dropBefore(sequence int) {
	for ; l.first < sequence; l.first++ {
		l.flow.store.release(l.pages[0])
		l.pages[0], l.pages = nil, l.pages[1:]
	}
}

// A cursor is one reader's place in a log.
type cursor struct {
	reader *Reader
	log    *Log
	next   int
}

func (c *cursor) hasPage() bool { return !c.log.flow.discarded && c.next < c.log.end() }

func (c *cursor) atEnd() bool {
	return !c.log.flow.discarded && c.log.flow.sealed && c.next == c.log.end()
}

// take returns the page at c, which must be there, and moves on.
func (c *cursor) take() page {
	p := c.log.pages[c.next-c.log.first]
	c.next++
	if p.end > c.log.taken {
		c.log.taken, c.log.stalled = p.end, false
	}
	return *p
}

func (c *cursor) close() {
	c.log.cursors = slices.DeleteFunc(c.log.cursors, func(other *cursor) bool { return other == c })
	c.log.trim()
	c.log.flow.changed.Wake()
}

// Keeping says what becomes of pages that all known readers have passed.
type Keeping uint8

// The ways of keeping.
const (
	Retained Keeping = iota // they stay while there is room
	Passing                 // they are dropped
	Kept                    // they stay, on disk if need be, and the writers wait for no reader
)

// A flow is logs that have the same writers, who wait and stop together.
type flow struct {
	store   *Store
	columns []types.Type
	logs    []*Log
	window  int64
	keeping Keeping
	file    *spill.File

	sealed, discarded bool
	changed           await.Signal
}

func (s *Store) newFlow(columns []types.Type, readers []int, keeping Keeping, window int64) *flow {
	f := &flow{store: s, columns: columns, window: max(window, 1), keeping: keeping, file: s.config.Spill.NewFile(columns)}
	for _, awaited := range readers {
		f.logs = append(f.logs, &Log{flow: f, awaited: awaited})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flows[f] = true
	return f
}

// add appends a page to a log, and reports whether its writer should now wait for room.
func (f *flow) add(partition int, b *vector.Batch) (full bool, err error) {
	s, l := f.store, f.logs[partition]
	p := &page{batch: b, file: f.file, size: int64(b.Size() + vectorOverhead*(len(b.Columns)+1))}
	s.mu.Lock()
	size := p.size + s.borrow(b, 1)
	s.mu.Unlock()
	// The memory is reserved outside Do, so that the store itself can give way for it.
	if err := s.holder.Reserve(size); err != nil {
		return false, err
	}
	err = s.holder.Do(func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.held += size; f.discarded {
			s.release(p)
			return nil
		}
		l.written += p.size
		p.end, l.pages, l.starved = l.written, append(l.pages, p), false
		l.trim()
		l.wakeReaders()
		if l.taken == 0 {
			f.changed.Wake() // for [Output.Await]
		}
		full = !f.hasRoom()
		return nil
	})
	return full, err
}

// spill moves a page to disk, unless it has left memory already.
func (f *flow) spill(p *page) error {
	s := f.store
	s.mu.Lock()
	b := p.batch
	s.mu.Unlock()
	if b == nil {
		return nil
	}
	block, err := f.file.Write(b)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	p.block = block
	s.release(p)
	return nil
}

func (f *flow) seal() {
	f.store.mu.Lock()
	defer f.store.mu.Unlock()
	f.sealed = true
	for _, l := range f.logs {
		l.wakeReaders()
	}
}

func (f *flow) discard() {
	f.store.mu.Lock()
	defer f.store.mu.Unlock()
	f.discarded = true
	for _, l := range f.logs {
		l.dropBefore(l.end())
	}
	delete(f.store.flows, f)
	f.changed.Wake()
}
