package vector

import "shoal/operators/memory"

// Reset leaves the builder empty, but keeps its layout and its memory for the next rows.
func (b *Builder) Reset() {
	memory.Free(b.account, b.vec.Nulls)
	b.words = b.words[:0]
	b.vec.Len, b.vec.Data, b.vec.Offsets, b.vec.Nulls = 0, nil, b.vec.Offsets[:0], nil
}
