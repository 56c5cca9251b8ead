package vector

import (
	"iter"
	"slices"
)

// A Batch is up to [BatchRows] rows of some columns, of which there may be none.
type Batch struct {
	Columns []*Vector
	// Len is the length of every column.
	Len int
	// Sel lists, in ascending order, the rows that count. Nil selects all.
	Sel []int32
}

// Rows returns the number of selected rows.
func (b *Batch) Rows() int { return Count(b.Len, b.Sel) }

// Selection returns the selected rows, and is never nil.
func (b *Batch) Selection() []int32 {
	if b.Sel != nil {
		return b.Sel
	}
	return All(b.Len)
}

// Size estimates the bytes in the selected rows.
func (b *Batch) Size() int {
	size := 0
	for _, column := range b.Columns {
		size += column.Size()
	}
	return size * b.Rows() / max(1, b.Len)
}

// Count returns how many of n rows a selection picks.
func Count(n int, rows []int32) int {
	if rows == nil {
		return n
	}
	return len(rows)
}

var ascending = func() (rows [BatchRows]int32) {
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}()

// All returns the read-only selection of the first n rows of a batch.
func All(n int) []int32 { return ascending[:n:n] }

// Batches yields rows from up to but not including to of long columns, as views.
func Batches(columns []*Vector, from, to int) iter.Seq[*Batch] {
	return func(yield func(*Batch) bool) {
		views := make([]Vector, len(columns))
		batch := Batch{Columns: make([]*Vector, len(columns))}
		for start := from; start < to; start += BatchRows {
			batch.Len = min(BatchRows, to-start)
			for i, column := range columns {
				views[i] = column.Slice(start, start+batch.Len)
				batch.Columns[i] = &views[i]
			}
			if !yield(&batch) {
				return
			}
		}
	}
}

// Gathered yields copies of the given rows of long columns, in the order given.
func Gathered(columns []*Vector, rows []int32) iter.Seq[*Batch] {
	return func(yield func(*Batch) bool) {
		buffers := make([]Buffer, len(columns))
		batch := Batch{Columns: make([]*Vector, len(columns))}
		for chunk := range slices.Chunk(rows, BatchRows) {
			for i, column := range columns {
				batch.Columns[i] = buffers[i].Take(column, chunk)
			}
			if batch.Len = len(chunk); !yield(&batch) {
				return
			}
		}
	}
}
