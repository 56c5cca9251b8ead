package wire

import (
	"encoding/binary"
	"math"
	"slices"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// A Decoder reads the batches of one [Encoder]. After its first error it reads no more.
type Decoder struct {
	Columns []types.Type
	// Account is charged for the dictionaries, which are kept until it closes.
	Account *memory.Account

	dictionaries    []*vector.Vector
	in              []byte
	err             error
	narrow, widened vector.Buffer
}

func (d *Decoder) require(holds bool, why string) bool {
	if !holds && d.err == nil {
		d.err = sqlerr.New(sqlerr.CorruptData, "an encoded batch is damaged: %s", why)
	}
	return d.err == nil
}

func (d *Decoder) number(most int) int {
	n, size := binary.Uvarint(d.in)
	if !d.require(size > 0 && most >= 0 && n <= uint64(most), "a number is out of range") {
		return 0
	}
	d.in = d.in[size:]
	return int(n)
}

func (d *Decoder) bytes(n int) (taken []byte) {
	if d.require(n <= len(d.in), "it is cut short") {
		taken, d.in = d.in[:n], d.in[n:]
	}
	return taken
}

// Decode returns the batch in body, in new heap memory.
func (d *Decoder) Decode(body []byte) (*vector.Batch, error) {
	return d.DecodeInto(body, func(int) *vector.Buffer { return new(vector.Buffer) })
}

// DecodeInto is like Decode, but puts the values of each column in the buffer that it is given for it.
func (d *Decoder) DecodeInto(body []byte, buffer func(column int) *vector.Buffer) (*vector.Batch, error) {
	d.in = body
	rows := d.number(vector.BatchRows)
	columns := make([]*vector.Vector, len(d.Columns))
	for i := 0; d.require(rows > 0, "it has no rows") && i < len(columns); i++ {
		columns[i] = d.column(buffer(i), d.Columns[i], rows)
	}
	if !d.require(len(d.in) == 0, "it has bytes left over") {
		return nil, d.err
	}
	return &vector.Batch{Columns: columns, Len: rows}, nil
}

func (d *Decoder) column(into *vector.Buffer, t types.Type, rows int) *vector.Vector {
	switch d.number(formDefining) {
	case formConstant:
		v := d.values(into, t, 1)
		if v != nil {
			v.Encoding, v.Len = vector.Constant, rows
		}
		return v
	case formCoded:
		if n := d.number(len(d.dictionaries) - 1); d.err == nil && d.require(d.dictionaries[n].Type == t, "a dictionary is of another type") {
			return d.coded(d.dictionaries[n], rows)
		}
		return nil
	case formDefining:
		dict := d.values(new(vector.Buffer), t, d.number(len(d.in)))
		if dict == nil {
			return nil
		}
		d.dictionaries, d.err = append(d.dictionaries, dict), d.Account.Reserve(int64(dict.Size()))
		return d.coded(dict, rows)
	}
	return d.values(into, t, rows)
}

func (d *Decoder) coded(dict *vector.Vector, rows int) *vector.Vector {
	return new(vector.Encoded(dict, slices.Clone(d.counts(rows, dict.Len-1))))
}

// counts reads n integers from 0 to most, valid until the next call.
func (d *Decoder) counts(n, most int) []int32 {
	v := d.values(&d.narrow, types.Integer, n)
	if v == nil {
		return nil
	}
	least, greatest := vector.Bounds(v)
	if !d.require(v.Nulls == nil && least >= 0 && greatest <= int64(min(most, math.MaxInt32)), "a code or length is out of range") {
		return nil
	}
	return vector.Values[int32](d.widened.Widen(v, nil, vector.Int32))
}

// values reads a flat vector of n rows.
func (d *Decoder) values(into *vector.Buffer, t types.Type, n int) (v *vector.Vector) {
	tag := d.bytes(1)
	if tag == nil {
		return nil
	}
	layout, widest := vector.Layout(tag[0]&^hasNulls), vector.Widest(t)
	if !d.require(layout == widest || layout < widest && widest <= vector.Int128, "a layout does not suit its type") {
		return nil
	}
	var nulls []byte
	if tag[0]&hasNulls != 0 {
		nulls = d.bytes((n + 7) / 8)
	}
	if layout == vector.Bytes {
		v = d.strings(into, t, n)
	} else if data := d.bytes(n * layout.Width()); d.err == nil {
		v = into.Alloc(t, layout, n)
		copy(v.Data, data)
	}
	if v != nil && nulls != nil {
		flags := vector.NullBytes(into.AllocNulls())
		for i := range flags {
			flags[i] = nulls[i/8] >> (i % 8) & 1
		}
	}
	return v
}

func (d *Decoder) strings(into *vector.Buffer, t types.Type, n int) *vector.Vector {
	lengths, size := d.counts(n, len(d.in)), 0
	for _, length := range lengths {
		size += int(length)
	}
	data := d.bytes(size)
	if d.err != nil {
		return nil
	}
	v := into.AllocBytes(t, n, size)
	copy(v.Data, data)
	for i, length := range lengths {
		v.Offsets[i+1] = v.Offsets[i] + uint32(length)
	}
	return v
}
