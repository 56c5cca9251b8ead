package window

import (
	"bytes"

	"shoal/operators/vector"
)

// sortedRows are consecutive rows of a window, in memory.
type sortedRows struct {
	columns []*vector.Vector
	order   []int32 // where each row is in the columns
	begins  []uint8
}

func (s sortedRows) slice(from, to int) sortedRows {
	return sortedRows{s.columns, s.order[from:to], s.begins[from:to]}
}

// nextPartition returns the first row from the given one on that begins a partition, or else the number of rows.
func (s sortedRows) nextPartition(from int) int {
	if i := bytes.IndexByte(s.begins[from:], beginsPartition); i >= 0 {
		return from + i
	}
	return len(s.begins)
}

func (s sortedRows) lastPartition() int { return bytes.LastIndexByte(s.begins, beginsPartition) }

func (s sortedRows) isOnePartition() bool { return s.nextPartition(1) == len(s.order) }

// cut returns whole partitions that begin at from: up to n rows of them, or else one that is longer.
func (s sortedRows) cut(from, n int) sortedRows {
	rest := s.slice(from, len(s.order))
	if n >= len(rest.order) {
		return rest
	}
	if last := rest.slice(0, n+1).lastPartition(); last > 0 {
		return rest.slice(0, last)
	}
	return rest.slice(0, rest.nextPartition(n))
}
