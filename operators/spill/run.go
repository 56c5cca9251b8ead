package spill

import (
	"context"

	"shoal/operators/vector"
)

// BlockBytes is about the most that one block of a run takes in memory, unless it is a single row.
const BlockBytes = 64 << 10

// A Run is a sequence of rows in a file. It is not safe for concurrent appends.
type Run struct {
	File   *File
	Blocks []Block
	// Rows counts the rows, and Bytes estimates their size in memory.
	Rows, Bytes int64
}

// Append writes the given rows of columns, which are flat or coded and of any length.
func (r *Run) Append(columns []*vector.Vector, rows []int32) error {
	for len(rows) > 0 {
		n, size := fitBlock(columns, rows)
		block, err := r.File.Write(&vector.Batch{Columns: columns, Sel: rows[:n]})
		if err != nil {
			return err
		}
		r.Blocks, r.Rows, r.Bytes, rows = append(r.Blocks, block), r.Rows+int64(n), r.Bytes+int64(size), rows[n:]
	}
	return nil
}

// fitBlock returns how many of the rows make a block, and their size.
func fitBlock(columns []*vector.Vector, rows []int32) (n, size int) {
	for n = min(len(rows), vector.BatchRows); ; n = max(1, n*BlockBytes/size*7/8) {
		size = 0
		for _, v := range columns {
			size += n * v.Layout.Width()
			if v.Nulls != nil {
				size += n
			}
			if v.Layout == vector.Bytes {
				for _, row := range rows[:n] {
					values, at := v.Resolve(int(row))
					size += 4 + len(values.Bytes(at))
				}
			}
		}
		if size <= BlockBytes || n == 1 {
			return n, size
		}
	}
}

func (r *Run) extend(more *Run) {
	r.Blocks, r.Rows, r.Bytes = append(r.Blocks, more.Blocks...), r.Rows+more.Rows, r.Bytes+more.Bytes
}

// Each calls visit with every batch in order, and stops at the first error or when ctx ends.
// A batch is flat, has no selection, and is valid until visit returns.
func (r *Run) Each(ctx context.Context, visit func(*vector.Batch) error) error {
	buffers := make([]vector.Buffer, len(r.File.columns))
	for i := 0; i < len(r.Blocks) && ctx.Err() == nil; i++ {
		b, err := r.File.ReadInto(r.Blocks[i], buffers)
		if err != nil {
			return err
		}
		if err := visit(b); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}
