package sieve

import (
	"bytes"

	"shoal/operators/kernels"
	"shoal/operators/vector"
)

// A Flattener gives what a [Column] read the form in which it leaves a scan.
// The zero Flattener is ready for use.
type Flattener struct {
	flat     vector.Buffer
	entries  vector.Vector
	nullRows []int32
}

// Flatten returns v with no dictionary unless it holds strings, and with no
// NULL mask unless it has a NULL. The result is valid until the next call.
func (f *Flattener) Flatten(v *vector.Vector) *vector.Vector {
	if v.Encoding == vector.Dictionary && v.Layout != vector.Bytes {
		return f.lookUp(v.Dict, v.Codes)
	}
	if v.Nulls != nil && bytes.IndexByte(vector.NullBytes(v.Nulls), 1) < 0 {
		v.Nulls = nil
	}
	return v
}

// lookUp searches the codes for the NULL entry, which is several times faster than gathering a mask.
func (f *Flattener) lookUp(dict *vector.Vector, codes []int32) *vector.Vector {
	f.entries = *dict
	f.entries.Nulls = nil
	flat := f.flat.Flat(&f.entries, codes)
	if dict.Nulls == nil {
		return flat
	}
	f.nullRows = vector.Resized(f.nullRows, len(codes))
	if n := kernels.SelectMembers(f.nullRows, codes, &kernels.Members{Least: int32(dict.Len - 1)}, 0); n > 0 {
		nulls := f.flat.AllocNulls()
		clear(nulls)
		for _, row := range f.nullRows[:n] {
			nulls[row] = true
		}
	}
	return flat
}
