package exchange

import (
	"slices"

	"shoal/operators/memory"
	"shoal/operators/vector"
)

// pageBytes is the size at which a page of long rows is full.
const pageBytes = 1 << 20

// copyPage makes a page of a batch that is large enough to be one.
func copyPage(b *vector.Batch) *vector.Batch {
	columns := make([]*vector.Vector, len(b.Columns))
	for i, column := range b.Columns {
		columns[i] = vector.Clone(column, b.Sel)
	}
	return &vector.Batch{Columns: columns, Len: b.Rows()}
}

// A draft gathers small batches into a page.
type draft struct {
	account *memory.Account
	columns []draftColumn
	rows    int
}

// A draftColumn keeps codes for as long as all its rows have one dictionary, and values otherwise.
type draftColumn struct {
	dict   *vector.Vector
	codes  []int32
	values *vector.Builder // nil until needed
}

func newDraft(account *memory.Account, columns int) draft {
	return draft{account: account, columns: make([]draftColumn, columns)}
}

func (d *draft) append(columns []*vector.Vector, rows []int32) error {
	for i, v := range columns {
		c := &d.columns[i]
		if v.Encoding == vector.Dictionary && (d.rows == 0 || v.Dict == c.dict) {
			c.dict, c.codes = v.Dict, slices.Grow(c.codes, len(rows))[:d.rows+len(rows)]
			vector.Gather(c.codes[d.rows:], v.Codes, rows)
			continue
		}
		if c.values == nil {
			c.values = vector.NewBuilder(d.account, v.Type)
		}
		if c.dict != nil {
			if err := c.values.Append(c.dict, c.codes); err != nil {
				return err
			}
			c.dict, c.codes = nil, c.codes[:0]
		}
		if err := c.values.Append(v, rows); err != nil {
			return err
		}
	}
	d.rows += len(rows)
	return nil
}

func (d *draft) isFull() bool {
	size := 0
	for _, c := range d.columns {
		if c.values != nil {
			size += len(c.values.Vector().Data)
		}
	}
	return d.rows == vector.BatchRows || size >= pageBytes
}

// cut returns the rows so far as a page, and leaves the draft empty.
func (d *draft) cut() *vector.Batch {
	columns := make([]*vector.Vector, len(d.columns))
	for i := range d.columns {
		c := &d.columns[i]
		if c.dict != nil {
			columns[i] = new(vector.Encoded(c.dict, slices.Clone(c.codes)))
			c.dict, c.codes = nil, c.codes[:0]
			continue
		}
		columns[i] = vector.Clone(c.values.Vector(), nil)
		c.values.Reset()
	}
	b := &vector.Batch{Columns: columns, Len: d.rows}
	d.rows = 0
	return b
}

func (d *draft) free() {
	for _, c := range d.columns {
		if c.values != nil {
			c.values.Free()
		}
	}
}
