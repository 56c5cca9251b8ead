package kernels

import (
	"math"
	"unsafe"

	"shoal/operators/vector"
)

// SelectRange returns, in out, the positions of the values from least to most in v, a flat
// integer vector of up to 64 bits. It pays no heed to NULLs. out is as long as v.
func SelectRange(out []int32, v *vector.Vector, least, most int64) []int32 {
	if v.Layout < vector.Int64 {
		least, most = max(least, math.MinInt32), min(most, math.MaxInt32)
	}
	if least > most {
		return out[:0]
	}
	set, n := Members{Least: int32(least), Span: uint32(most - least)}, 0
	switch v.Layout {
	case vector.Int8:
		n = SelectMembers(out, vector.Values[int8](v), &set, 0)
	case vector.Int16:
		n = SelectMembers(out, vector.Values[int16](v), &set, 0)
	case vector.Int32:
		n = SelectMembers(out, vector.Values[int32](v), &set, 0)
	default:
		for i, x := range vector.Values[int64](v) {
			out[n] = int32(i)
			n += Bit(uint64(x-least) <= uint64(most-least))
		}
	}
	return out[:n]
}

// SelectMask returns, in out, the positions of the ones in a mask of zeros and ones. out is as long as mask.
func SelectMask(out []int32, mask []uint8) []int32 {
	values := unsafe.Slice((*int8)(unsafe.Pointer(unsafe.SliceData(mask))), len(mask))
	return out[:SelectMembers(out, values, &Members{Least: 1}, 0)]
}

// WithoutNulls removes from rows, in place, those that nulls marks. A nil mask marks none.
func WithoutNulls(rows []int32, nulls []bool) []int32 {
	if nulls == nil {
		return rows
	}
	n, isNull := 0, vector.NullBytes(nulls)
	for _, row := range rows {
		rows[n] = row
		n += 1 - int(isNull[row])
	}
	return rows[:n]
}
