package exchange

import (
	"context"
	"errors"
	"slices"

	"shoal/node/await"
	"shoal/operators/vector"
)

// morselPages is the most pages in a morsel.
const morselPages = 8

// Why a reader cannot go on.
var (
	ErrSpoiled = errors.New("rows have been read that no longer count")
	ErrDropped = errors.New("the pages of an exchange are no longer retained")
	errClosed  = errors.New("the reader of an exchange is closed")
)

// A Reader takes each page of the logs that it follows once. It must be closed.
type Reader struct {
	store     *Store
	cursors   []*cursor
	turn      int // the cursor to try first, so that none is starved by another
	following bool
	ended     bool
	err       error
	changed   await.Signal
}

// NewReader returns a reader that waits until it is told what to follow.
func (s *Store) NewReader() *Reader { return &Reader{store: s} }

// Read returns a reader of l alone, from the page numbered sequence on, or [ErrDropped].
func (l *Log) Read(sequence int) (*Reader, error) {
	r := &Reader{store: l.flow.store, following: true}
	r.store.mu.Lock()
	defer r.store.mu.Unlock()
	if err := r.attach(l, sequence); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Reader) attach(l *Log, sequence int) error {
	if sequence < l.first && !l.flow.discarded {
		return ErrDropped
	}
	c := &cursor{reader: r, log: l, next: sequence}
	r.cursors, l.cursors, l.awaited = append(r.cursors, c), append(l.cursors, c), max(0, l.awaited-1)
	return nil
}

// Follow says which logs are r's rows from now on, unless r has come to the end of those that were.
// It fails, and so does r for good, with [ErrSpoiled] if r has taken a page from any other.
func (r *Reader) Follow(logs ...*Log) error {
	r.store.mu.Lock()
	defer r.store.mu.Unlock()
	if r.ended || r.err != nil {
		return nil
	}
	defer r.changed.Wake()
	r.following = true
	wanted := make(map[*Log]bool, len(logs))
	for _, l := range logs {
		wanted[l] = true
	}
	r.cursors = slices.DeleteFunc(r.cursors, func(c *cursor) bool {
		if wanted[c.log] {
			delete(wanted, c.log)
			return false
		}
		if c.close(); c.next > 0 {
			r.err = ErrSpoiled
		}
		return true
	})
	for _, l := range logs {
		if r.err == nil && wanted[l] {
			r.err = r.attach(l, 0)
		}
	}
	return r.err
}

// Ended reports whether r has taken all pages of the logs that it followed.
func (r *Reader) Ended() bool {
	r.store.mu.Lock()
	defer r.store.mu.Unlock()
	return r.ended
}

// Next returns the next page, which must not be changed, or nil after the last.
// Pages that one sink made come in order.
func (r *Reader) Next(ctx context.Context) (*vector.Batch, error) {
	pages, err := r.take(ctx, 1)
	if len(pages) == 0 {
		return nil, err
	}
	return pages[0].load()
}

// take waits for a page, and returns up to most of them, or none after the last.
func (r *Reader) take(ctx context.Context, most int) (pages []page, err error) {
	var failure error
	err = r.changed.Until(ctx, &r.store.mu, func() bool {
		if failure = r.err; failure != nil || r.ended {
			return true
		}
		if pages = r.takeReady(most); len(pages) == 0 {
			r.ended = r.following && !r.starve()
		}
		return len(pages) > 0 || r.ended
	})
	if err != nil {
		return nil, err
	}
	return pages, failure
}

func (r *Reader) takeReady(most int) (pages []page) {
	r.turn++
	for i := 0; i < len(r.cursors) && len(pages) < most; i++ {
		c := r.cursors[(r.turn+i)%len(r.cursors)]
		if !c.hasPage() {
			continue
		}
		f := c.log.flow
		hadRoom := f.hasRoom()
		for len(pages) < most && c.hasPage() {
			pages = append(pages, c.take())
		}
		c.log.trim()
		if !hadRoom && f.hasRoom() {
			f.changed.Wake()
		}
	}
	return pages
}

// starve tells the writers that r is waiting for them, and reports whether any is left.
func (r *Reader) starve() (more bool) {
	for _, c := range r.cursors {
		if c.atEnd() {
			continue
		}
		if !c.log.starved && !c.log.flow.hasRoom() {
			c.log.flow.changed.Wake()
		}
		c.log.starved, more = true, true
	}
	return more
}

// Close gives up the pages that r has not taken. It may be called again.
func (r *Reader) Close() {
	r.store.mu.Lock()
	defer r.store.mu.Unlock()
	for _, c := range r.cursors {
		c.close()
	}
	if r.cursors = nil; !r.ended && r.err == nil {
		r.err = errClosed
	}
	r.changed.Wake()
}
