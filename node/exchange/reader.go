package exchange

import (
	"context"

	"shoal/catalog/sqlerr"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// morselPages is the most pages in a morsel.
const morselPages = 8

// A Reader takes each of its pages once. It is safe for concurrent use, and must be closed.
type Reader struct {
	exchange *Exchange
	cursors  []*cursor
	turn     int // the cursor to try first, so that none is starved by another
	closed   bool
}

// Receive returns a reader of all rows that are routed to this peer.
func (e *Exchange) Receive() *Reader {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := &Reader{exchange: e, cursors: []*cursor{e.inbox.cursor(0, 0)}}
	if partition, ok := e.route.partition(e.self, e.self); ok {
		r.cursors = append(r.cursors, e.output.cursor(partition, 0))
	}
	return r
}

// Read returns a reader of one partition of this peer's output, from the page numbered sequence on.
func (e *Exchange) Read(partition, sequence int) (*Reader, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.self >= e.route.Producers || partition < 0 || partition >= len(e.output.logs):
		return nil, sqlerr.New(sqlerr.Internal, "this peer's output has no partition %d", partition)
	case e.output.ctx.Err() != nil:
		return nil, sqlerr.New(sqlerr.QueryCanceled, "the task that was to make these pages has been canceled")
	case sequence < e.output.logs[partition].first:
		return nil, sqlerr.New(sqlerr.LimitExceeded, "page %d of an exchange is no longer retained", sequence)
	}
	return &Reader{exchange: e, cursors: []*cursor{e.output.cursor(partition, sequence)}}, nil
}

// Next returns the next page, which must not be changed, or nil after the last.
// Pages that one sink made come in order.
func (r *Reader) Next(ctx context.Context) (*vector.Batch, error) {
	pages, err := r.take(ctx, 1)
	if len(pages) == 0 {
		return nil, err
	}
	return &pages[0].Batch, nil
}

// take waits for a page, and returns up to most of them, or none after the last.
func (r *Reader) take(ctx context.Context, most int) (pages []*page, err error) {
	closed := false
	err = r.exchange.await(ctx, func() bool {
		if closed = r.closed; closed {
			return true
		}
		pages = r.takeReady(most)
		return len(pages) > 0 || !r.starve()
	})
	if closed {
		return nil, ErrUnwanted
	}
	return pages, err
}

func (r *Reader) takeReady(most int) (pages []*page) {
	r.turn++
	for i := range r.cursors {
		c := r.cursors[(r.turn+i)%len(r.cursors)]
		hadRoom := c.flow.hasRoom()
		for len(pages) < most && c.next < c.log.end() {
			pages = append(pages, c.take())
		}
		r.exchange.trim(c.flow, c.log)
		if !hadRoom && c.flow.hasRoom() {
			r.exchange.wake()
		}
	}
	return pages
}

// starve tells the writers that r is waiting for them, and reports whether any is left.
func (r *Reader) starve() (more bool) {
	for _, c := range r.cursors {
		if c.flow.writers == 0 {
			continue
		}
		if !c.log.starved && !c.flow.hasRoom() {
			r.exchange.wake()
		}
		c.log.starved, more = true, true
	}
	return more
}

// Close gives up the pages that r has not taken. It may be called again.
func (r *Reader) Close() {
	e := r.exchange
	e.mu.Lock()
	defer e.mu.Unlock()
	r.closed = true
	for _, c := range r.cursors {
		c.close()
		e.trim(c.flow, c.log)
	}
	e.wake()
}

// Source returns r's pages as morsels, with the columns at the given positions.
func (r *Reader) Source(positions []int) pipeline.Source { return source{r, positions} }

type source struct {
	reader    *Reader
	positions []int
}

func (s source) Next(ctx context.Context) (pipeline.Morsel, error) {
	pages, err := s.reader.take(ctx, morselPages)
	if len(pages) == 0 {
		return nil, err
	}
	return func(_ int, out pipeline.Sink) error {
		b := vector.Batch{Columns: make([]*vector.Vector, len(s.positions))}
		for _, p := range pages {
			b.Len = p.Len
			for i, position := range s.positions {
				b.Columns[i] = p.Columns[position]
			}
			if err := out.Push(&b); err != nil {
				return err
			}
		}
		return nil
	}, nil
}
