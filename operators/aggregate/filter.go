package aggregate

import (
	"shoal/operators/kernels"
	"shoal/operators/vector"
)

// A Filter is reusable memory for choosing the rows that a function sees. The zero Filter is ready for use.
type Filter struct {
	ranks, rows, groups []int32
	scratch             vector.Buffer
}

// Apply returns the rows of b in which a column is TRUE, and their groups, valid until the next call.
func (f *Filter) Apply(b *vector.Batch, column int, ids []int32) (rows, groups []int32) {
	v := f.scratch.Flat(b.Columns[column], b.Sel)
	f.ranks = vector.Resized(f.ranks, len(ids))
	ranks := kernels.SelectRange(f.ranks, vector.Values[int8](v), v.Nulls, nil, 1, 1, true)
	f.rows, f.groups = vector.Resized(f.rows, len(ranks)), vector.Resized(f.groups, len(ranks))
	if vector.Gather(f.groups, ids, ranks); b.Sel == nil {
		return ranks, f.groups
	}
	vector.Gather(f.rows, b.Sel, ranks)
	return f.rows, f.groups
}
