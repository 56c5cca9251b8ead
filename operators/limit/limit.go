// Package limit implements OFFSET and LIMIT.
package limit

import (
	"math"
	"sync/atomic"

	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

type limit struct {
	first, end int64
	seen       atomic.Int64
}

// New returns an operator that, over all its workers, skips offset rows, passes
// count, and then stops its pipelines. A negative count passes all the rest.
func New(offset, count int64) pipeline.Operator {
	if count < 0 || count > math.MaxInt64-offset {
		count = math.MaxInt64 - offset
	}
	return &limit{first: offset, end: offset + count}
}

func (l *limit) Open(next pipeline.Sink) (pipeline.Sink, error) {
	return pipeline.SinkFunc(func(b *vector.Batch) error {
		rows := int64(b.Rows())
		start := l.seen.Add(rows) - rows
		if from, to := max(l.first-start, 0), min(l.end-start, rows); from < to {
			if err := next.Push(&vector.Batch{Columns: b.Columns, Len: b.Len, Sel: b.Selection()[from:to]}); err != nil {
				return err
			}
		}
		if start+rows >= l.end {
			return pipeline.ErrEnough
		}
		return nil
	}), nil
}
