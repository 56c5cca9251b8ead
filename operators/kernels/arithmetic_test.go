package kernels

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

// randomIntegers returns n values of up to a random number of bits.
func randomIntegers[T Integer](r *rand.Rand, n int) []T {
	values, shift := make([]T, n), r.IntN(64)
	for i := range values {
		values[i] = T(int64(r.Uint64()) >> shift)
	}
	return values
}

func randomMask(r *rand.Rand, n int) []bool {
	mask, density := make([]bool, n), r.Float64()
	for i := range mask {
		mask[i] = r.Float64() < density
	}
	return mask
}

// wantRowByRow checks what a kernel puts into n rows, and that it leaves the next one alone.
func wantRowByRow[T comparable](t *testing.T, name string, n int, kernel func(out []T), row func(i int) T) {
	t.Helper()
	got, want := make([]T, n+1), make([]T, n+1)
	for i := range n {
		want[i] = row(i)
	}
	if kernel(got[:n]); !slices.Equal(got, want) {
		t.Fatalf("%s:\n got %v\nwant %v", name, got, want)
	}
}

// Lengths vary so that values fall to the assembly and to its twin.
func TestArithmetic(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 1000 {
		n := r.IntN(150)
		a, b, scalars := randomIntegers[int64](r, n), randomIntegers[int64](r, n), randomIntegers[int64](r, 2)
		wantRowByRow(t, "Add", n, func(out []int64) { Add(out, a, b) }, func(i int) int64 { return a[i] + b[i] })
		wantRowByRow(t, "Subtract", n, func(out []int64) { Subtract(out, a, b) }, func(i int) int64 { return a[i] - b[i] })
		wantRowByRow(t, "Multiply", n, func(out []int64) { Multiply(out, a, b) }, func(i int) int64 { return a[i] * b[i] })
		wantRowByRow(t, "Affine", n, func(out []int64) { Affine(out, a, scalars[0], scalars[1]) }, func(i int) int64 { return a[i]*scalars[0] + scalars[1] })
		p, q := randomMask(r, n), randomMask(r, n)
		wantRowByRow(t, "Or", n, func(out []bool) { Or(out, p, q) }, func(i int) bool { return p[i] || q[i] })
		checkWiden(t, randomIntegers[int8](r, n))
		checkWiden(t, randomIntegers[int16](r, n))
		checkWiden(t, randomIntegers[int32](r, n))

		a = append(a, 0)
		a[r.IntN(len(a))] = scalars[0]
		if got, want := Magnitude(a), bits.Len64(uint64(max(slices.Max(a), ^slices.Min(a)))); got != want {
			t.Fatalf("Magnitude(%v) = %d, want %d", a, got, want)
		}
	}
}

func checkWiden[T int8 | int16 | int32](t *testing.T, values []T) {
	wantRowByRow(t, "Widen", len(values), func(out []int64) { Widen(out, values) }, func(i int) int64 { return int64(values[i]) })
}
