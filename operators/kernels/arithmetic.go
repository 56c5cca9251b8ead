package kernels

import "math/bits"

// Arithmetic wraps around, and fills all of out from inputs at least as long.

// Widen sign-extends values.
func Widen[T int8 | int16 | int32](out []int64, values []T) {
	done := widenBlocks(out, values[:len(out)])
	widen(out[done:], values[done:])
}

func widen[T Integer](out []int64, values []T) {
	for i, x := range values[:len(out)] {
		out[i] = int64(x)
	}
}

// Magnitude returns the least n for which all values lie in [-2^n, 2^n).
func Magnitude(values []int64) int {
	seen, done := magnitudeBlocks(values)
	return bits.Len64(seen | magnitude(values[done:]))
}

func magnitude(values []int64) (seen uint64) {
	for _, x := range values {
		seen |= uint64(x ^ x>>63)
	}
	return seen
}

// Affine sets out to a * factor + offset.
func Affine(out, a []int64, factor, offset int64) {
	done := affineBlocks(out, a[:len(out)], factor, offset)
	affine(out[done:], a[done:], factor, offset)
}

func affine(out, a []int64, factor, offset int64) {
	for i, x := range a[:len(out)] {
		out[i] = x*factor + offset
	}
}

// Add sets out to a + b.
func Add(out, a, b []int64) {
	done := addBlocks(out, a[:len(out)], b[:len(out)])
	add(out[done:], a[done:], b[done:])
}

func add(out, a, b []int64) {
	for i := range out {
		out[i] = a[i] + b[i]
	}
}

// Subtract sets out to a - b.
func Subtract(out, a, b []int64) {
	done := subtractBlocks(out, a[:len(out)], b[:len(out)])
	subtract(out[done:], a[done:], b[done:])
}

func subtract(out, a, b []int64) {
	for i := range out {
		out[i] = a[i] - b[i]
	}
}

// Multiply sets out to a * b.
func Multiply(out, a, b []int64) {
	done := multiplyBlocks(out, a[:len(out)], b[:len(out)])
	multiply(out[done:], a[done:], b[done:])
}

func multiply(out, a, b []int64) {
	for i := range out {
		out[i] = a[i] * b[i]
	}
}

// Or sets out, which may be a or b, to their union.
func Or(out, a, b []bool) {
	done := orBlocks(out, a[:len(out)], b[:len(out)])
	or(out[done:], a[done:], b[done:])
}

func or(out, a, b []bool) {
	for i := range out {
		out[i] = Bit(a[i])|Bit(b[i]) != 0
	}
}
