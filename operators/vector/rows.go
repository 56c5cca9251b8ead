package vector

import (
	"math"

	"shoal/catalog/types"
	"shoal/operators/memory"
)

// Rows keeps whole batches, in one [Builder] for each column.
type Rows struct {
	builders []*Builder
	columns  []*Vector
	len      int
}

// NewRows returns an empty store for columns of the given types.
func NewRows(account *memory.Account, columns []types.Type) *Rows {
	r := &Rows{}
	for _, t := range columns {
		b := NewBuilder(account, t)
		r.builders, r.columns = append(r.builders, b), append(r.columns, b.Vector())
	}
	return r
}

// Len returns the number of rows.
func (r *Rows) Len() int { return r.len }

// Size returns the bytes in the rows.
func (r *Rows) Size() (size int) {
	for _, column := range r.columns {
		size += column.Size()
	}
	return size
}

// CodedBytes returns the bytes in the strings that are kept as codes.
func (r *Rows) CodedBytes() (size int) {
	for _, b := range r.builders {
		size += b.coded
	}
	return size
}

// Columns returns each column's [Builder.Vector].
func (r *Rows) Columns() []*Vector { return r.columns }

// Expect says that there will be about n rows in all, which saves moving them as they come.
func (r *Rows) Expect(n int) {
	for _, b := range r.builders {
		b.expected = n
	}
}

// Append copies the selected rows of b. Here b may be of any length and its selection in any order.
func (r *Rows) Append(b *Batch) error {
	for i, builder := range r.builders {
		if err := builder.Append(b.Columns[i], b.Sel); err != nil {
			return err
		}
	}
	r.len += b.Rows()
	return nil
}

// Absorb moves all rows of other to the end of r. It frees each column as soon as it is copied.
func (r *Rows) Absorb(other *Rows) error {
	if r.len == 0 {
		*r, *other = *other, *r
	}
	for i, builder := range r.builders {
		if err := builder.Append(other.columns[i], nil); err != nil {
			return err
		}
		other.builders[i].Free()
	}
	r.len, other.len = r.len+other.len, 0
	return nil
}

// Retain drops all but the given rows, and puts those in the order given.
func (r *Rows) Retain(rows []int32) error {
	for i, all := range r.builders {
		kept := NewBuilder(all.account, all.vec.Type)
		if err := kept.Append(r.columns[i], Resized(rows, len(rows))); err != nil {
			return err
		}
		all.Free()
		*all = *kept
	}
	r.len = len(rows)
	return nil
}

// TooLong reports whether the stores, together, come near the most rows or text that a [Builder] can hold.
func TooLong(stores ...*Rows) bool {
	const mostRows, mostText = math.MaxInt32 / 4 * 3, math.MaxUint32 / 4 * 3
	rows := 0
	for _, r := range stores {
		rows += r.len
	}
	for c := 0; rows > 0 && c < len(stores[0].columns); c++ {
		text := 0
		for _, r := range stores {
			text += len(r.columns[c].Data) + r.builders[c].coded
		}
		if text > mostText && stores[0].columns[c].Layout == Bytes {
			return true
		}
	}
	return rows > mostRows
}

// Free gives the memory back and leaves the store empty.
func (r *Rows) Free() {
	for _, b := range r.builders {
		b.Free()
	}
	r.len = 0
}
