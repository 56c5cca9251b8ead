package kernels

import (
	"math/bits"
	"strings"
	"unsafe"
)

func Widen[T Integer](out []int64, values []T) {
	for i, x := range values {
		out[i] = int64(x)
	}
}
func Magnitude(values []int64) int {
	var all int64
	for _, x := range values {
		all |= x ^ x>>63
	}
	return bits.Len64(uint64(all))
}
func Affine(out, a []int64, factor, offset int64) {
	for i := range out {
		out[i] = a[i]*factor + offset
	}
}
func Add(out, a, b []int64) {
	for i := range out {
		out[i] = a[i] + b[i]
	}
}
func Subtract(out, a, b []int64) {
	for i := range out {
		out[i] = a[i] - b[i]
	}
}
func Multiply(out, a, b []int64) {
	for i := range out {
		out[i] = a[i] * b[i]
	}
}
func Or(out, a, b []bool) {
	for i := range out {
		out[i] = a[i] || b[i]
	}
}
func Index(text []byte, needle string) int {
	return strings.Index(unsafe.String(unsafe.SliceData(text), len(text)), needle)
}
