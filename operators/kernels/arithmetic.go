package kernels

import (
	"math/bits"
	"strings"
	"unsafe"

	"shoal/operators/vector"
)

// The arithmetic here wraps around: callers rule out overflow with [Magnitude].

// Widen converts values to 64 bits.
func Widen[T Integer](out []int64, values []T) {
	out = out[:len(values)]
	for i, x := range values {
		out[i] = int64(x)
	}
}

// Magnitude returns the least n for which all values lie from -2^n up to but not including 2^n.
func Magnitude(values []int64) int {
	var all int64
	for _, x := range values {
		all |= x ^ x>>63
	}
	return bits.Len64(uint64(all))
}

// Affine sets out to a*factor + offset.
func Affine(out, a []int64, factor, offset int64) {
	for i, x := range a[:len(out)] {
		out[i] = x*factor + offset
	}
}

// Add sets out to a + b.
func Add(out, a, b []int64) {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		out[i] = a[i] + b[i]
	}
}

// Subtract sets out to a - b.
func Subtract(out, a, b []int64) {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		out[i] = a[i] - b[i]
	}
}

// Multiply sets out to a * b.
func Multiply(out, a, b []int64) {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		out[i] = a[i] * b[i]
	}
}

// Or sets out to the union of two masks.
func Or(out, a, b []bool) {
	union := vector.NullBytes(out)
	x, y := vector.NullBytes(a)[:len(union)], vector.NullBytes(b)[:len(union)]
	for i := range union {
		union[i] = x[i] | y[i]
	}
}

// Index returns where needle first is in text, or -1.
func Index(text []byte, needle string) int {
	return strings.Index(unsafe.String(unsafe.SliceData(text), len(text)), needle)
}
