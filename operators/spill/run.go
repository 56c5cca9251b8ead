package spill

import (
	"context"

	"shoal/operators/vector"
)

// blockBytes is about the most that one block of a run takes in memory.
const blockBytes = 64 << 10

// A Run is a sequence of rows in a file. It is not safe for concurrent appends.
type Run struct {
	File   *File
	Blocks []Block
	// Rows counts the rows, and Bytes estimates their size in memory.
	Rows, Bytes int64
}

// Append writes the given rows of columns, which are flat and of any length.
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
	for n = min(len(rows), vector.BatchRows); ; n = max(1, n*blockBytes/size*7/8) {
		size = 0
		for _, v := range columns {
			size += n * v.Layout.Width()
			if v.Layout == vector.Bytes {
				for _, row := range rows[:n] {
					size += 4 + int(v.Offsets[row+1]-v.Offsets[row])
				}
			}
		}
		if size <= blockBytes || n == 1 {
			return n, size
		}
	}
}

func (r *Run) extend(more *Run) {
	r.Blocks, r.Rows, r.Bytes = append(r.Blocks, more.Blocks...), r.Rows+more.Rows, r.Bytes+more.Bytes
}

// Each calls visit with every batch in order, and stops at the first error or when ctx ends.
func (r *Run) Each(ctx context.Context, visit func(*vector.Batch) error) error {
	for reader := r.NewReader(); !reader.Done() && ctx.Err() == nil; {
		b, err := reader.Next()
		if err != nil {
			return err
		}
		if err := visit(b); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// A Reader reads a run once.
type Reader struct {
	file    *File
	blocks  []Block
	buffers []vector.Buffer
}

// NewReader returns a reader at the run's first row.
func (r *Run) NewReader() *Reader {
	return &Reader{r.File, r.Blocks, make([]vector.Buffer, len(r.File.columns))}
}

// Next returns a flat batch with no selection, valid until the next call. The reader must not be done.
func (r *Reader) Next() (*vector.Batch, error) {
	block := r.blocks[0]
	r.blocks = r.blocks[1:]
	return r.file.read(block, func(column int) *vector.Buffer { return &r.buffers[column] })
}

// Done reports whether all batches have been read.
func (r *Reader) Done() bool { return len(r.blocks) == 0 }
