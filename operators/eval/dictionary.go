package eval

import (
	"shoal/operators/expr"
	"shoal/operators/vector"
)

// Mapped dictionaries are bounded, since they are not charged to the query.
const (
	mostEntries     = 1 << 18
	mostMappedBytes = 8 << 20
)

// byEntry computes an expression of one column. Where that is a dictionary, and once as many
// rows have come as it has entries, it maps the entries and keeps the codes.
type byEntry struct {
	column, inner node
	batch         vector.Batch // for inner, which reads only that column

	dict, mapped *vector.Vector
	rows         int
	failed       bool // on some entry, which no row may use
	result       vector.Vector
}

func (c compiler) byEntry(e, only *expr.Expr) node {
	d := &byEntry{column: c.node(only)}
	column, _ := only.AsColumn()
	c.input, c.perEntry = []expr.Column{column}, true
	d.inner = c.branch(e)
	return d
}

func (d *byEntry) eval(b *vector.Batch) (*vector.Vector, error) {
	v, err := d.column.eval(b)
	if err != nil {
		return nil, err
	}
	if v.Encoding == vector.Dictionary && d.mapEntries(v.Dict, v.Len) {
		d.result = vector.Encoded(d.mapped, v.Codes)
		return &d.result, nil
	}
	d.batch = vector.Batch{Columns: append(d.batch.Columns[:0], v), Len: v.Len}
	return d.inner.eval(&d.batch)
}

// mapEntries reports whether d.mapped is ready for dict, of which so many more rows have come.
func (d *byEntry) mapEntries(dict *vector.Vector, rows int) bool {
	if d.dict != dict {
		d.dict, d.mapped, d.rows, d.failed = dict, nil, 0, false
	}
	if d.rows += rows; d.mapped != nil || d.failed || d.rows < dict.Len || dict.Len > mostEntries {
		return d.mapped != nil
	}
	var parts []*vector.Vector
	size := 0
	for entries := range vector.Batches([]*vector.Vector{dict}, 0, dict.Len) {
		v, err := d.inner.eval(entries)
		if err == nil {
			v = new(vector.Buffer).Flat(v, nil)
			size += v.Size()
		}
		if d.failed = err != nil || size > mostMappedBytes; d.failed {
			return false
		}
		parts = append(parts, vector.Clone(v, nil))
	}
	d.mapped = concatenate(parts)
	return true
}

// concatenate returns flat vectors, which it may change, as one.
func concatenate(parts []*vector.Vector) *vector.Vector {
	all, nullable := &vector.Vector{Type: parts[0].Type}, false
	for _, part := range parts {
		all.Layout, nullable = max(all.Layout, part.Layout), nullable || part.Nulls != nil
	}
	if all.Layout == vector.Bytes {
		all.Offsets = []uint32{0}
	}
	for _, part := range parts {
		part = new(vector.Buffer).Widen(part, nil, all.Layout)
		for i := 1; i < len(part.Offsets); i++ {
			all.Offsets = append(all.Offsets, part.Offsets[i]+uint32(len(all.Data)))
		}
		if nullable && part.Nulls == nil {
			part.Nulls = make([]bool, part.Len)
		}
		all.Data, all.Nulls, all.Len = append(all.Data, part.Data...), append(all.Nulls, part.Nulls...), all.Len+part.Len
	}
	return all
}
