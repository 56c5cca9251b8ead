package history

import (
	"cmp"
	"maps"
	"slices"

	"shoal/node/link"
)

// What a peer keeps of all logs together: its own, those of its earlier runs, and copies of other peers'.
const (
	maxLogs  = 64
	maxEnded = 6 * Capacity
)

// A log is what one run of a peer has coordinated, or the tail of that. Only that run changes it,
// so of two copies the one with the higher version is the better.
type log struct {
	Head head
	// Open are the statements under way, and Ended the last of those that the head counts.
	Open, Ended []Query
}

type head struct {
	Origin  link.Peer
	Version int64 // grows with each change
	Changed int64 // in Unix microseconds
	Count   int64 // of the statements that have ever ended
}

func newest(ended []Query) []Query { return ended[max(0, len(ended)-Capacity):] }

// first returns how many statements ended before those in Ended.
func (l *log) first() int64 { return l.Head.Count - int64(len(l.Ended)) }

// since returns what a copy that counts the given ended statements lacks. It shares memory that never changes.
func (l *log) since(count int64) log {
	known := min(max(0, count-l.first()), int64(len(l.Ended)))
	return log{Head: l.Head, Open: l.Open, Ended: slices.Clip(l.Ended[known:])}
}

// apply brings a copy up to a tail of its log. It ignores a tail that is stale, or that would leave a gap.
func (l *log) apply(tail log) {
	switch {
	case tail.Head.Version <= l.Head.Version:
	case tail.first() <= l.Head.Count:
		*l = log{tail.Head, tail.Open, newest(append(l.Ended, tail.since(l.Head.Count).Ended...))}
	case len(tail.Ended) >= Capacity:
		*l = tail
	}
}

// A shelf holds logs by their origin.
type shelf map[link.Peer]*log

// trim drops the logs that changed longest ago, but for the given ones, until the shelf is within its bounds.
func (s shelf) trim(spared ...link.Peer) {
	ended := 0
	for _, l := range s {
		ended += len(l.Ended)
	}
	for _, l := range slices.SortedFunc(maps.Values(s), func(a, b *log) int { return cmp.Compare(a.Head.Changed, b.Head.Changed) }) {
		if (len(s) > maxLogs || ended > maxEnded) && !slices.Contains(spared, l.Head.Origin) {
			ended -= len(l.Ended)
			delete(s, l.Head.Origin)
		}
	}
}

// tail returns what a copy of a log lacks, with no statement that is only planned: another peer may yet run that.
// The caller holds the lock.
func (h *History) tail(l *log, count int64) log {
	tail := l.since(count)
	if l == h.own {
		tail.Open = h.openQueries(func(s State) bool { return s != Planned })
	}
	return tail
}

func (h *History) openQueries(wanted func(State) bool) (queries []Query) {
	for _, e := range h.open {
		if wanted(e.query.State) {
			queries = append(queries, e.query)
		}
	}
	return queries
}
