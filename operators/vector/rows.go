package vector

import (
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

// Columns returns each column's [Builder.Vector].
func (r *Rows) Columns() []*Vector { return r.columns }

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

// Absorb moves all rows of the others to the end of r.
func (r *Rows) Absorb(others ...*Rows) error {
	for _, other := range others {
		if r.len == 0 {
			*r, *other = *other, *r
		}
		if err := r.Append(&Batch{Columns: other.columns, Len: other.len}); err != nil {
			return err
		}
		other.Free()
	}
	return nil
}

// Free gives the memory back and leaves the store empty.
func (r *Rows) Free() {
	for _, b := range r.builders {
		b.Free()
	}
	r.len = 0
}
