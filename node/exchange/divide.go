package exchange

import "shoal/operators/vector"

// Where the 32 bits of a hash begin that choose a row's partition, and its piece within that.
const partitionBits, pieceBits = 32, 0

// A divider parts rows by their keys. The zero divider is ready for use.
type divider struct {
	hasher vector.Hasher
	keys   vector.Batch
	rows   [][]int32
}

// divide returns a selection of b's rows for each part, valid until the next call. The hash is
// mixed again, since the tables that receive the rows index by it, and need all its bits to vary.
func (d *divider) divide(b *vector.Batch, keys []int, parts int, firstBit uint8) [][]int32 {
	d.keys = vector.Batch{Columns: d.keys.Columns[:0], Len: b.Len, Sel: b.Sel}
	for _, position := range keys {
		d.keys.Columns = append(d.keys.Columns, b.Columns[position])
	}
	if d.rows == nil {
		d.rows = make([][]int32, parts)
	}
	for part, rows := range d.rows {
		d.rows[part] = vector.Resized(rows, 0)
	}
	selection := b.Selection()
	for i, hash := range d.hasher.Hash(&d.keys) {
		part := uint64(uint32(vector.HashInt(int64(hash))>>(firstBit%64))) * uint64(parts) >> 32
		d.rows[part] = append(d.rows[part], selection[i])
	}
	return d.rows
}
