package parquet

import (
	"github.com/parquet-go/bitpack/unsafecast"

	"shoal/catalog/types"
	"shoal/connectors/sieve"
	"shoal/operators/kernels"
	"shoal/operators/vector"
)

// sparseRows is the distance between wanted rows from which finding each costs less than decoding all.
const sparseRows = 8

// An output is the memory for the rows that one read takes from one page.
type output struct {
	view                 vector.Vector
	wide, narrow, picked vector.Buffer
	codes                []int32
	offsets              []uint32
	nulls                []bool
}

func (r *chunkReader) readPage(out *output, p *page, rows sieve.Rows) (v *vector.Vector, err error) {
	b, d, span := p.body, r.decoder, rows.Span()
	switch {
	case b.valid.values == 0:
		return out.allNull(r.column.Type, rows.Len()), nil
	case rows.Len() == span.Len():
		v, err = r.readRange(out, b, span.Start-p.start, span.Len())
	case rows.Len()*sparseRows < span.Len() || b.values != nil && b.valid.full():
		d.indexes = rows.Offsets(d.indexes, p.start)
		v, err = r.readPicks(out, b, d.indexes)
	default:
		if v, err = r.readRange(out, b, span.Start-p.start, span.Len()); err == nil {
			d.indexes = rows.Offsets(d.indexes, span.Start)
			v = out.picked.Take(v, d.indexes)
		}
	}
	if err != nil {
		return nil, err
	}
	return r.narrow(&out.narrow, v)
}

// narrow returns v in the narrowest layout that holds it, which must be one that the column's type can need.
func (r *chunkReader) narrow(b *vector.Buffer, v *vector.Vector) (*vector.Vector, error) {
	if v.Encoding != vector.Flat || v.Layout > vector.Int128 {
		return v, nil
	}
	if v.Layout < vector.Int128 {
		v = kernels.Narrow(b, v)
	}
	if v.Layout > vector.Widest(v.Type) || v.Type == types.SmallInt && v.Layout > vector.Int16 {
		return nil, errRange
	}
	return v, nil
}

func (out *output) allNull(t types.Type, n int) (v *vector.Vector) {
	switch layout := vector.Widest(t); layout {
	case vector.Bytes:
		v = out.wide.AllocBytes(t, 1, 0)
		v.Offsets[1] = 0
	case vector.Float64:
		v = out.wide.Alloc(t, layout, 1)
	default:
		v = out.wide.Alloc(t, vector.Int8, 1)
	}
	out.wide.AllocNulls()[0] = true
	v.Encoding, v.Len = vector.Constant, n
	return v
}

// readRange returns n consecutive rows of a page.
func (r *chunkReader) readRange(out *output, b *body, row, n int) (*vector.Vector, error) {
	d, first, count := r.decoder, row, n
	if !b.valid.full() {
		first = b.valid.rank(row)
		count, d.bitmap = b.valid.rank(row+n)-first, b.valid.bitmap(d.bitmap, row, n)
	}
	bitmap := unsafecast.Slice[byte](d.bitmap)
	switch {
	case b.values == nil && count == n:
		out.codes = b.codes.unpack(out.codes, first, n)
		out.view = vector.Encoded(r.dictionary.entries, out.codes)
		return &out.view, r.dictionary.check(out.codes)
	case b.values == nil:
		d.codes = b.codes.unpack(d.codes, first, count)
		v := out.wide.AllocCodes(r.dictionary.entries, n)
		kernels.Expand(v.Codes, d.codes, bitmap, r.dictionary.nullCode())
		return v, r.dictionary.check(d.codes)
	case count == 0:
		return out.allNull(r.column.Type, n), nil
	}
	if out.view = b.values.Slice(first, first+count); count == n {
		return &out.view, nil
	}
	return out.withNulls(bitmap, n), nil
}

// withNulls spreads the values of out.view over the n rows of bitmap.
func (out *output) withNulls(bitmap []byte, n int) *vector.Vector {
	out.nulls = nullMask(out.nulls, bitmap, n)
	values := &out.view
	if values.Layout == vector.Bytes {
		out.offsets = vector.Resized(out.offsets, n+1)
		spread(out.offsets, values.Offsets, out.nulls)
		out.offsets[n] = values.Offsets[values.Len]
		values.Len, values.Offsets, values.Nulls = n, out.offsets, out.nulls
		return values
	}
	if values.Layout == vector.Int64 {
		if narrow := kernels.Narrow(&out.narrow, values); narrow != values {
			values = out.picked.Widen(narrow, nil, vector.Int32)
		}
	}
	v := out.wide.Alloc(values.Type, values.Layout, n)
	switch v.Layout {
	case vector.Int8:
		spread(v.Data, values.Data, out.nulls)
	case vector.Int32:
		kernels.Expand(vector.Values[int32](v), vector.Values[int32](values), bitmap, 0)
	case vector.Int128:
		spread(vector.Values[types.Int128](v), vector.Values[types.Int128](values), out.nulls)
	default:
		spread(unsafecast.Slice[uint64](v.Data), unsafecast.Slice[uint64](values.Data), out.nulls)
	}
	v.Nulls = out.nulls
	return v
}

// readPicks returns the given rows of a page, and overwrites their list.
func (r *chunkReader) readPicks(out *output, b *body, rows []int32) (*vector.Vector, error) {
	var nulls []bool
	if !b.valid.full() {
		out.nulls = vector.Resized(out.nulls, len(rows))
		nulls = out.nulls
		b.valid.locate(rows, nulls)
	}
	if b.values != nil {
		v := out.picked.Take(b.values, rows)
		v.Nulls = nulls
		return v, nil
	}
	v := out.picked.AllocCodes(r.dictionary.entries, len(rows))
	b.codes.pick(v.Codes, rows)
	err := r.dictionary.check(v.Codes)
	for i, null := range nulls {
		if null {
			v.Codes[i] = r.dictionary.nullCode()
		}
	}
	return v, err
}
