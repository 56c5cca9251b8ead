package kernels

import "unsafe"

// A selection kernel tests the given rows, or all if rows is nil, and returns
// those that pass, in order, in the memory of out. That needs room for every
// row tested, and may be rows itself. A row that nulls marks never passes.

// SelectRange picks the rows whose value is inside [least, most], or those
// outside. The range is not empty.
func SelectRange[T Integer](out []int32, values []T, nulls []bool, rows []int32, least, most T, inside bool) []int32 {
	if rows != nil {
		return out[:selectRangeOf(out, values, nulls, rows, least, most, inside)]
	}
	n, done := selectRangeBlocks(out[:len(values)], values, nulls, least, most, inside)
	return out[:n+selectRangeFrom(out[n:], values, nulls, done, least, most, inside)]
}

func selectRangeFrom[T Integer](out []int32, values []T, nulls []bool, from int, least, most T, inside bool) (n int) {
	base, span, flip := int64(least), uint64(int64(most)-int64(least)), Bit(!inside)
	for row := from; row < len(values); row++ {
		out[n] = int32(row)
		n += (Bit(uint64(int64(values[row])-base) <= span) ^ flip) &^ Bit(nulls != nil && nulls[row])
	}
	return n
}

func selectRangeOf[T Integer](out []int32, values []T, nulls []bool, rows []int32, least, most T, inside bool) (n int) {
	base, span, flip := int64(least), uint64(int64(most)-int64(least)), Bit(!inside)
	if nulls == nil {
		for _, row := range rows {
			out[n] = row
			n += Bit(uint64(int64(values[row])-base) <= span) ^ flip
		}
		return n
	}
	nulls = nulls[:len(values)]
	for _, row := range rows {
		out[n] = row
		n += (Bit(uint64(int64(values[row])-base) <= span) ^ flip) &^ Bit(nulls[row])
	}
	return n
}

// SelectMask picks the rows whose mask is as wanted.
func SelectMask(out []int32, mask []bool, rows []int32, want bool) []int32 {
	bytes := unsafe.Slice((*int8)(unsafe.Pointer(unsafe.SliceData(mask))), len(mask))
	return SelectRange(out, bytes, nil, rows, 0, 0, !want)
}

// WithoutNulls removes from rows, in place, those that nulls marks. A nil mask marks none.
func WithoutNulls(rows []int32, nulls []bool) []int32 {
	if nulls == nil || len(rows) == 0 {
		return rows
	}
	return SelectMask(rows, nulls, rows, false)
}

// SelectLess picks, of rows that must be listed, those for which a < b is as wanted.
func SelectLess[T Integer](out []int32, a, b []T, rows []int32, want bool) []int32 {
	n, flip, b := 0, Bit(!want), b[:len(a)]
	for _, row := range rows {
		out[n] = row
		n += Bit(a[row] < b[row]) ^ flip
	}
	return out[:n]
}

// SelectEqual is like [SelectLess], for a == b.
func SelectEqual[T Integer](out []int32, a, b []T, rows []int32, want bool) []int32 {
	n, flip, b := 0, Bit(!want), b[:len(a)]
	for _, row := range rows {
		out[n] = row
		n += Bit(a[row] == b[row]) ^ flip
	}
	return out[:n]
}

// SelectLookup picks the rows whose code's entry in passes is set.
func SelectLookup(out, codes []int32, passes []bool, rows []int32) []int32 {
	n := 0
	if rows == nil {
		for row, code := range codes {
			out[n] = int32(row)
			n += Bit(passes[code])
		}
	}
	for _, row := range rows {
		out[n] = row
		n += Bit(passes[codes[row]])
	}
	return out[:n]
}
