package sieve

import (
	"bytes"

	"shoal/operators/vector"
)

// Flatten returns what a [Column] read in the form in which it leaves a scan:
// only strings keep their dictionary, and there is no NULL mask without a NULL.
func Flatten(b *vector.Buffer, v *vector.Vector) *vector.Vector {
	if v.Encoding == vector.Dictionary && v.Layout != vector.Bytes {
		v = b.Flat(v, nil)
	}
	if v.Nulls != nil && bytes.IndexByte(vector.NullBytes(v.Nulls), 1) < 0 {
		v.Nulls = nil
	}
	return v
}
