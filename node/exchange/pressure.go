package exchange

import (
	"context"
	"slices"
	"time"
)

// stallPatience is how long a partition may go unread, and keep the readers of
// another waiting, before its reader is taken to be waiting for them.
const stallPatience = 250 * time.Millisecond

func (f *flow) isStarved() bool {
	return slices.ContainsFunc(f.logs, func(l *Log) bool { return l.starved && l.hasReaders() })
}

// hasRoom reports whether the writers may go on. Only the furthest reader of each
// log counts, since the others may be waiting for it to finish.
func (f *flow) hasRoom() bool {
	unread, starved := int64(0), f.isStarved()
	for _, l := range f.logs {
		if l.hasReaders() && (!l.stalled || !starved) {
			unread += l.written - l.taken
		}
	}
	return unread < f.window || f.keeping == Kept || f.discarded
}

// awaitRoom blocks a writer of f until it may go on.
func (f *flow) awaitRoom(ctx context.Context) error {
	for {
		room, taken := false, make([]int64, len(f.logs))
		err := f.changed.Until(ctx, &f.store.mu, func() bool {
			for i, l := range f.logs {
				taken[i] = l.taken
			}
			room = f.hasRoom()
			return room || f.isStarved()
		})
		if room || err != nil {
			return err
		}
		patience, cancel := context.WithTimeout(ctx, stallPatience)
		err = f.changed.Until(patience, &f.store.mu, f.hasRoom)
		expired := patience.Err() != nil
		cancel()
		if !expired || ctx.Err() != nil {
			return err
		}
		f.markStalled(taken)
	}
}

// markStalled marks the logs that have unread pages and have not been read past taken.
func (f *flow) markStalled(taken []int64) {
	f.store.mu.Lock()
	defer f.store.mu.Unlock()
	for i, l := range f.logs {
		l.stalled = l.taken == taken[i] && l.taken < l.written
	}
	f.changed.Wake()
}
