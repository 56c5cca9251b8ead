package vector

import (
	"unsafe"

	"shoal/catalog/types"
)

// Take returns the given rows of v, which may repeat and come in any order.
// It keeps the encoding, and returns v itself if rows is nil.
func (b *Buffer) Take(v *Vector, rows []int32) *Vector {
	switch {
	case rows == nil:
		return v
	case v.Encoding == Constant:
		b.vec = v.Slice(0, len(rows))
		return &b.vec
	case v.Encoding == Dictionary:
		out := b.AllocCodes(v.Dict, len(rows))
		Gather(out.Codes, v.Codes, rows)
		return out
	}
	return b.Widen(v, rows, v.Layout)
}

// Flat is like [Buffer.Take], but its result is always flat.
func (b *Buffer) Flat(v *Vector, rows []int32) *Vector { return b.Widen(v, rows, v.Layout) }

// Int64s is like [Buffer.Flat] for an integer vector of up to 64 bits, and returns its parts.
func (b *Buffer) Int64s(v *Vector, rows []int32) (values []int64, nulls []bool) {
	v = b.Widen(v, rows, Int64)
	return reinterpret[int64](v.Data), v.Nulls
}

// Widen is like [Buffer.Flat], and also converts integers to another layout.
// A narrower one truncates, so the caller must know that the values fit.
func (b *Buffer) Widen(v *Vector, rows []int32, layout Layout) *Vector {
	if rows == nil && v.Encoding == Flat && v.Layout == layout {
		return v
	}
	t, n := v.Type, Count(v.Len, rows)
	if v.Encoding == Constant && layout != Bytes && n > 1 {
		return b.repeat(v, layout, n)
	}
	v, rows = b.resolve(v, rows)
	var out *Vector
	if layout == Bytes {
		out = b.gatherBytes(t, v, rows)
	} else {
		out = b.Alloc(t, layout, n)
		convert(out.Data, layout, v, rows)
	}
	if v.Nulls != nil {
		Gather(b.AllocNulls(), v.Nulls, rows)
	}
	return out
}

// repeat returns n rows of a constant of fixed width.
func (b *Buffer) repeat(v *Vector, layout Layout, n int) *Vector {
	out := b.Alloc(v.Type, layout, n)
	convert(out.Data[:layout.Width()], layout, v, All(1))
	for done := layout.Width(); done < len(out.Data); done *= 2 {
		copy(out.Data[done:], out.Data[:done])
	}
	if v.Nulls != nil {
		Fill(b.AllocNulls(), v.Nulls[0])
	}
	return out
}

// resolve returns the vector that holds v's values and where the given rows are in it.
func (b *Buffer) resolve(v *Vector, rows []int32) (*Vector, []int32) {
	switch {
	case v.Encoding == Flat:
		return v, rows
	case v.Encoding == Dictionary && rows == nil && v.Len > 0:
		return v.Dict, v.Codes
	}
	b.codes = Resized(b.codes, Count(v.Len, rows))
	if v.Encoding == Constant {
		clear(b.codes)
		return v, b.codes
	}
	Gather(b.codes, v.Codes, rows)
	return v.Dict, b.codes
}

// Gather sets to[i] to from[rows[i]], or copies if rows is nil.
func Gather[T any](to, from []T, rows []int32) {
	if rows == nil {
		copy(to, from)
		return
	}
	to = to[:len(rows)]
	for i, row := range rows {
		to[i] = from[row]
	}
}

// Fill sets all of s to value.
func Fill[T any](s []T, value T) {
	if len(s) > 0 {
		s[0] = value
	}
	for done := 1; done < len(s); done *= 2 {
		copy(s[done:], s[:done])
	}
}

func (b *Buffer) gatherBytes(t types.Type, v *Vector, rows []int32) *Vector {
	size := 0
	for _, row := range rows {
		size += int(v.Offsets[row+1] - v.Offsets[row])
	}
	out := b.AllocBytes(t, len(rows), size)
	copyStrings(out.Data, out.Offsets, v, rows)
	return out
}

// copyStrings writes the given strings of v to data from offsets[0] on, and fills the other offsets.
func copyStrings(data []byte, offsets []uint32, v *Vector, rows []int32) {
	// Most strings are short: one move of a fixed size beats a call to memmove.
	const short = 32
	end, warm := offsets[0], 0
	for i, row := range rows {
		if i == warm {
			warm += v.Warm(rows[i:])
		}
		from, to := v.Offsets[row], v.Offsets[row+1]
		if to-from <= short && int(from)+short <= len(v.Data) && int(end)+short <= len(data) {
			chunk := *(*[short]byte)(unsafe.Pointer(&v.Data[from]))
			*(*[short]byte)(unsafe.Pointer(&data[end])) = chunk
		} else {
			copy(data[end:], v.Data[from:to])
		}
		end += to - from
		offsets[i+1] = end
	}
}

// convert writes the given values of v, or all if rows is nil, to data in another layout.
func convert(data []byte, layout Layout, v *Vector, rows []int32) {
	switch {
	case layout == v.Layout && rows == nil:
		copy(data, v.Data)
	case layout == v.Layout && layout == Int128:
		Gather(reinterpret[types.Int128](data), reinterpret[types.Int128](v.Data), rows)
	case layout == Float64:
		Gather(reinterpret[float64](data), Values[float64](v), rows)
	case v.Layout == Int8:
		convertFrom(data, layout, reinterpret[int8](v.Data), rows)
	case v.Layout == Int16:
		convertFrom(data, layout, reinterpret[int16](v.Data), rows)
	case v.Layout == Int32:
		convertFrom(data, layout, reinterpret[int32](v.Data), rows)
	case v.Layout == Int64:
		convertFrom(data, layout, reinterpret[int64](v.Data), rows)
	default:
		truncate(data, layout.Width(), Values[types.Int128](v), rows)
	}
}

func convertFrom[From Integer](data []byte, layout Layout, from []From, rows []int32) {
	switch layout {
	case Int8:
		convertIntegers(reinterpret[int8](data), from, rows)
	case Int16:
		convertIntegers(reinterpret[int16](data), from, rows)
	case Int32:
		convertIntegers(reinterpret[int32](data), from, rows)
	case Int64:
		convertIntegers(reinterpret[int64](data), from, rows)
	default:
		to := reinterpret[types.Int128](data)
		for i := range to {
			to[i] = types.Int128Of(int64(from[rowAt(rows, i)]))
		}
	}
}

func convertIntegers[To, From Integer](to []To, from []From, rows []int32) {
	if rows == nil {
		from = from[:len(to)]
		for i := range to {
			to[i] = To(from[i])
		}
		return
	}
	to = to[:len(rows)]
	for i, row := range rows {
		to[i] = To(from[row])
	}
}

// truncate keeps the low bytes of each value; every supported CPU is little-endian.
func truncate(data []byte, width int, from []types.Int128, rows []int32) {
	source := reinterpret[byte](from)
	for i := range len(data) / width {
		copy(data[i*width:(i+1)*width], source[16*rowAt(rows, i):])
	}
}

func rowAt(rows []int32, i int) int {
	if rows == nil {
		return i
	}
	return int(rows[i])
}

// NullsOf sets out[i] to whether the i-th of the given rows of v is NULL, without reading any value.
func (b *Buffer) NullsOf(out []bool, v *Vector, rows []int32) {
	if v, rows = b.resolve(v, rows); v.Nulls == nil {
		clear(out)
		return
	}
	Gather(out, v.Nulls, rows)
}
