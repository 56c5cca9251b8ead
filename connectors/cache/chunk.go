package cache

import (
	"time"

	"shoal/connectors/sieve"
	"shoal/operators/vector"
)

// blockOverhead is about what a block costs beyond its values, so that tiny chunks count too.
const blockOverhead = 512

// A chunk is a column in blocks of [sieve.WindowRows], each in its own narrowest layout.
type chunk struct {
	blocks []*vector.Vector
	size   int64
	used   time.Time
}

// decode returns nil if it fails. The scan then meets the failure only if it needs the rows at fault.
func decode(source Source) *chunk {
	var (
		c      chunk
		flat   sieve.Flattener
		dict   *vector.Vector
		column = source.Open()
	)
	for start := 0; start < source.Rows; start += sieve.WindowRows {
		end := min(start+sieve.WindowRows, source.Rows)
		v, err := column.Read(sieve.Rows{Start: start, End: end})
		if err != nil {
			column.Forget(source.Rows)
			return nil
		}
		block := vector.Clone(flat.Flatten(v), nil)
		column.Forget(end)
		c.blocks, c.size = append(c.blocks, block), c.size+int64(block.Size())+blockOverhead
		if block.Dict != nil && block.Dict != dict {
			dict = block.Dict
			c.size += int64(dict.Size())
		}
	}
	return &c
}

// A View is reusable memory for reading one chunk at a time. The zero View is ready for use.
type View struct {
	blocks []*vector.Vector
	slice  vector.Vector
	picked vector.Buffer
}

// Read implements [sieve.Column]. A whole range of rows is not copied.
func (v *View) Read(rows sieve.Rows) (*vector.Vector, error) {
	from := rows.Start % sieve.WindowRows
	v.slice = v.blocks[rows.Start/sieve.WindowRows].Slice(from, from+rows.End-rows.Start)
	return v.picked.Take(&v.slice, rows.Picks), nil
}

// Forget implements [sieve.Column].
func (v *View) Forget(int) {}

// Close lets go of the chunk, so that evicting it frees its memory.
func (v *View) Close() { v.blocks, v.slice = nil, vector.Vector{} }
