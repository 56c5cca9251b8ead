package memory

import (
	"math"
	"slices"

	"shoal/connectors/connector"
	"shoal/connectors/sieve"
	"shoal/operators/vector"
)

// sketchSize is how many distinct values are counted exactly. More are estimated to within about 3%.
const sketchSize = 1024

// A summary holds the statistics of one column.
type summary struct {
	rows, nulls, bytes int
	bounds             sieve.Zone
	// least holds the least hashes of the values, in order: a k-minimum-values sketch.
	least []uint64
}

// summarize returns the summary of a flat vector with the given zone.
func summarize(v *vector.Vector, zone sieve.Zone, hasher *vector.Hasher) summary {
	s := summary{rows: v.Len, nulls: countNulls(v), bytes: v.Size(), bounds: zone}
	limit := uint64(math.MaxUint64)
	for i, hash := range hasher.Hash(&vector.Batch{Columns: []*vector.Vector{v}, Len: v.Len}) {
		if hash > limit || v.Nulls != nil && v.Nulls[i] {
			continue
		}
		if at, known := slices.BinarySearch(s.least, hash); !known {
			s.least = slices.Insert(s.least, at, hash)
		}
		if len(s.least) > sketchSize {
			s.least, limit = s.least[:sketchSize], s.least[sketchSize-1]
		}
	}
	return s
}

// plus returns the summary of the rows of both, and changes neither.
func (s summary) plus(t summary) summary {
	s.rows, s.nulls, s.bytes = s.rows+t.rows, s.nulls+t.nulls, s.bytes+t.bytes
	if t.bounds.Bounded {
		include(&s.bounds, t.bounds.Min)
		include(&s.bounds, t.bounds.Max)
	}
	least := slices.Concat(s.least, t.least)
	slices.Sort(least)
	least = slices.Compact(least)
	s.least = least[:min(len(least), sketchSize)]
	return s
}

func (s summary) statistics() connector.ColumnStatistics {
	distinct, rows := float64(len(s.least)), float64(max(1, s.rows))
	if len(s.least) == sketchSize {
		distinct = (sketchSize - 1) * math.MaxUint64 / float64(s.least[sketchSize-1])
	}
	return connector.ColumnStatistics{
		Distinct:     min(distinct, float64(s.rows-s.nulls)),
		NullFraction: float64(s.nulls) / rows,
		Bytes:        float64(s.bytes) / rows,
		HasBounds:    s.bounds.Bounded, Min: s.bounds.Min, Max: s.bounds.Max,
	}
}
