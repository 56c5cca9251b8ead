package kernels

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSelections(t *testing.T) {
	t.Run("int8", testSelections[int8])
	t.Run("int16", testSelections[int16])
	t.Run("int32", testSelections[int32])
	t.Run("int64", testSelections[int64])
}

func testSelections[T Integer](t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for range 2000 {
		n, want := 1+r.IntN(150), r.IntN(2) == 0
		a, b, mask := randomIntegers[T](r, n), randomIntegers[T](r, n), randomMask(r, n)
		var nulls []bool
		if r.IntN(2) == 0 {
			nulls = mask
		}
		var rows, listed []int32
		for row, selected := range randomMask(r, n) {
			if selected || want == (n%2 == 0) {
				listed = append(listed, int32(row))
			}
		}
		if listed == nil {
			continue
		} else if len(listed) < n {
			rows = listed
		}
		check := func(name string, got []int32, passes func(row int32) bool) {
			if want := slices.DeleteFunc(slices.Clone(listed), func(row int32) bool { return !passes(row) }); !slices.Equal(got, want) {
				t.Fatalf("%s of %v:\n got %v\nwant %v", name, a, got, want)
			}
		}
		out, bounds := make([]int32, len(listed)), []T{a[r.IntN(n)], b[r.IntN(n)]}
		least, most := slices.Min(bounds), slices.Max(bounds)
		check("SelectRange", SelectRange(out, a, nulls, rows, least, most, want), func(row int32) bool {
			return (least <= a[row] && a[row] <= most) == want && (nulls == nil || !nulls[row])
		})
		check("SelectMask", SelectMask(out, mask, rows, want), func(row int32) bool { return mask[row] == want })
		check("SelectLess", SelectLess(out, a, b, listed, want), func(row int32) bool { return a[row] < b[row] == want })
		check("SelectEqual", SelectEqual(out, a, b, listed, want), func(row int32) bool { return a[row] == b[row] == want })
		check("WithoutNulls", WithoutNulls(slices.Clone(listed), mask), func(row int32) bool { return !mask[row] })
	}
}

func TestIndex(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	letters := func(n int) []byte {
		text := make([]byte, n)
		for i := range text {
			text[i] = "aab\xff"[r.IntN(4)]
		}
		return text
	}
	for range 5000 {
		text, needle := letters(r.IntN(200)), letters(2+r.IntN(6))
		if got, want := Index(text, needle), bytes.Index(text, needle); got != want {
			t.Fatalf("Index(%q, %q) = %d, want %d", text, needle, got, want)
		}
	}
}
