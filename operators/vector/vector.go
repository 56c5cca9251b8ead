// Package vector holds columns of values in the form that operators compute on.
//
// A [Vector] is one column and a [Batch] is a few of them with a selection of
// rows. Both are read-only views, borrowed for one call. Memory belongs to a
// [Buffer], which is reused for every batch, or to a [Builder], which keeps rows.
//
// A vector's [Layout] follows its data and not its type, and may differ from
// one batch to the next, as may its [Encoding]. Code that is not worth
// specialising calls [Buffer.Widen] or [Buffer.Flat] and sees one form.
package vector

import (
	"unsafe"

	"shoal/catalog/types"
)

// BatchRows is the most rows in a batch: few enough that a pipeline's columns stay in cache.
const BatchRows = 2048

// An Encoding is how rows map to values.
type Encoding uint8

// The encodings.
const (
	Flat       Encoding = iota // row i is value i
	Constant                   // every row is value 0
	Dictionary                 // row i is row Codes[i] of Dict
)

// A Vector is a column of values of one type.
type Vector struct {
	Type     types.Type
	Layout   Layout // of Dict, in a dictionary vector
	Encoding Encoding
	// Lent marks a dictionary whose values, like a batch's, are borrowed for one call. None leaves its task.
	Lent bool
	Len  int

	// Data holds fixed-width values, read with [Values], or the bytes of strings.
	Data []byte
	// Offsets delimit strings: value i is Data[Offsets[i]:Offsets[i+1]].
	Offsets []uint32
	// Nulls marks the values that are NULL, and is nil if none is. Under a NULL
	// lies an arbitrary value, which may be read but must not cause an error.
	Nulls []bool

	// Dict is flat, and holds the NULLs too. It never changes, so results may be cached
	// by its address, and it may be kept unless it is Lent. Its values need not be
	// distinct, nor all be used.
	Dict *Vector
	// Codes index Dict, and are valid in unselected rows too.
	Codes []int32

	// Hashes marks a dictionary as a lexicon, and has the hash of each value. A lexicon's values are
	// distinct, so codes compare as they do. It may grow, and never leaves the operator that made it.
	Hashes []uint64
}

// Values returns the values of v, which is flat or constant and has T's layout.
func Values[T Fixed](v *Vector) []T {
	if v.Layout != LayoutOf[T]() || v.Encoding == Dictionary {
		panic("vector: values read in the wrong layout or encoding")
	}
	return reinterpret[T](v.Data)
}

// reinterpret views the memory of s as elements of another type.
func reinterpret[To, From any](s []From) []To {
	n := uintptr(len(s)) * unsafe.Sizeof(*new(From)) / unsafe.Sizeof(*new(To))
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), n)
}

// NullBytes views a NULL mask as zeros and ones, for branchless arithmetic.
func NullBytes(nulls []bool) []uint8 { return reinterpret[uint8](nulls) }

// Of returns a flat vector over values and nulls, which it does not copy.
func Of[T Fixed](t types.Type, values []T, nulls []bool) *Vector {
	return &Vector{Type: t, Layout: LayoutOf[T](), Len: len(values), Data: reinterpret[byte](values), Nulls: nulls}
}

// Encoded returns a dictionary vector over dict and codes, which it does not copy.
func Encoded(dict *Vector, codes []int32) Vector {
	return Vector{Type: dict.Type, Layout: dict.Layout, Encoding: Dictionary, Len: len(codes), Dict: dict, Codes: codes}
}

// SameCodes reports whether one code decides a row of both a and b, as it does for columns of one side of a join.
func SameCodes(a, b *Vector) bool {
	return len(a.Codes) > 0 && len(b.Codes) > 0 && &a.Codes[0] == &b.Codes[0]
}

// Lexicon returns v's dictionary if that is a lexicon, and otherwise nil.
func (v *Vector) Lexicon() *Vector {
	if v.Dict == nil || v.Dict.Hashes == nil {
		return nil
	}
	return v.Dict
}

// Bytes returns value i of a flat or constant string vector.
func (v *Vector) Bytes(i int) []byte { return v.Data[v.Offsets[i]:v.Offsets[i+1]] }

// Resolve returns the vector that holds the value of row i, and its index there.
func (v *Vector) Resolve(i int) (*Vector, int) {
	switch v.Encoding {
	case Constant:
		return v, 0
	case Dictionary:
		return v.Dict, int(v.Codes[i])
	}
	return v, i
}

// MayHaveNulls reports whether any row might be NULL.
func (v *Vector) MayHaveNulls() bool {
	return v.Nulls != nil || v.Encoding == Dictionary && v.Dict.Nulls != nil
}

// Slice returns a view of rows from up to but not including to.
func (v *Vector) Slice(from, to int) Vector {
	view := *v
	view.Len = to - from
	switch {
	case v.Encoding == Constant:
		return view
	case v.Encoding == Dictionary:
		view.Codes = v.Codes[from:to]
	case v.Layout == Bytes:
		view.Offsets = v.Offsets[from : to+1]
	default:
		view.Data = v.Data[from*v.Layout.Width() : to*v.Layout.Width()]
	}
	if v.Nulls != nil {
		view.Nulls = v.Nulls[from:to]
	}
	return view
}

// Size returns the bytes that v's rows take, not counting a dictionary.
func (v *Vector) Size() int {
	size := len(v.Data)
	if len(v.Offsets) > 0 {
		size = int(v.Offsets[len(v.Offsets)-1] - v.Offsets[0])
	}
	return size + 4*len(v.Offsets) + len(v.Nulls) + 4*len(v.Codes)
}
