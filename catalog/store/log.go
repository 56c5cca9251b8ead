package store

import "shoal/catalog/merge"

// A logEntry keeps a change as its author encoded it, so that it is stored and
// passed on with any fields that this release does not know.
type logEntry struct {
	stamp   merge.Stamp
	encoded []byte
}

// A changeLog holds every change in the order applied, which respects causality.
type changeLog struct {
	entries   []logEntry
	positions map[merge.Origin][]int // in entries, by sequence number less one
}

func (l *changeLog) append(entries []logEntry) {
	if l.positions == nil {
		l.positions = map[merge.Origin][]int{}
	}
	for _, e := range entries {
		l.positions[e.stamp.Origin] = append(l.positions[e.stamp.Origin], len(l.entries))
		l.entries = append(l.entries, e)
	}
}

func (l *changeLog) missing(have merge.Vector, budget int) [][]byte {
	start := len(l.entries)
	for origin, positions := range l.positions {
		if seen := have[origin]; seen < uint64(len(positions)) {
			start = min(start, positions[seen])
		}
	}
	var changes [][]byte
	for _, e := range l.entries[start:] {
		if have.Has(e.stamp) {
			continue
		}
		changes = append(changes, e.encoded)
		if budget -= len(e.encoded); budget <= 0 {
			break
		}
	}
	return changes
}
