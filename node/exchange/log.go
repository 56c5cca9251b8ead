package exchange

import (
	"context"
	"slices"

	"shoal/operators/vector"
)

// vectorOverhead is about what a vector takes apart from its values.
const vectorOverhead = 256

// A page is a dense batch that never changes. It lives on the Go heap, so a
// reader may go on using one that has been dropped.
type page struct {
	vector.Batch
	size int64
	end  int64 // the bytes in its log up to and including it
}

func newPage(columns []*vector.Vector, rows int) *page {
	p := &page{Batch: vector.Batch{Columns: columns, Len: rows}}
	p.size = int64(p.Size() + vectorOverhead*(len(columns)+1))
	return p
}

// A log is a sequence of pages and the places of its readers.
type log struct {
	first int // the sequence number of pages[0]
	pages []*page

	cursors []*cursor
	awaited int // readers that are known to be coming

	written, taken int64 // bytes added, and taken by the furthest reader
	starved        bool  // a reader has asked for a page that is not there yet
	stalled        bool  // no reader has taken a page for a while, though another log was starved
}

// A cursor is one reader's place in a log.
type cursor struct {
	flow *flow
	log  *log
	next int
}

func (l *log) end() int { return l.first + len(l.pages) }

func (l *log) hasReaders() bool { return l.awaited+len(l.cursors) > 0 }

func (l *log) add(p *page) {
	l.written += p.size
	p.end = l.written
	l.pages, l.starved = append(l.pages, p), false
}

// take returns the page at c, which must be there, and moves on.
func (c *cursor) take() *page {
	p := c.log.pages[c.next-c.log.first]
	c.next++
	if p.end > c.log.taken {
		c.log.taken, c.log.stalled = p.end, false
	}
	return p
}

func (l *log) dropPassed() (freed int64) {
	if l.awaited > 0 {
		return 0
	}
	passed := l.end()
	for _, c := range l.cursors {
		passed = min(passed, c.next)
	}
	for ; l.first < passed; l.first++ {
		freed += l.pages[0].size
		l.pages[0], l.pages = nil, l.pages[1:]
	}
	return freed
}

// A flow is logs that have the same writers, who wait and stop together.
type flow struct {
	logs     []*log
	writers  int // that have not finished
	window   int64
	retained bool

	ctx     context.Context // of the writers
	abandon context.CancelCauseFunc
}

func (f *flow) open(ctx context.Context, logs int, window int64) {
	f.window = window
	f.ctx, f.abandon = context.WithCancelCause(ctx)
	for range logs {
		f.logs = append(f.logs, new(log))
	}
}

func (f *flow) cursor(partition, sequence int) *cursor {
	l := f.logs[partition]
	c := &cursor{flow: f, log: l, next: sequence}
	l.cursors, l.awaited = append(l.cursors, c), max(0, l.awaited-1)
	return c
}

func (c *cursor) close() {
	c.log.cursors = slices.DeleteFunc(c.log.cursors, func(other *cursor) bool { return other == c })
	c.flow.abandonIfUnread()
}

func (f *flow) abandonIfUnread() {
	if f.writers > 0 && !slices.ContainsFunc(f.logs, (*log).hasReaders) {
		f.abandon(ErrUnwanted)
	}
}
