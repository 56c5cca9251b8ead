package kernels

import (
	"math/rand/v2"
	"slices"
	"testing"

	"shoal/catalog/types"
	"shoal/operators/vector"
)

func TestExpandAndGreatestMatchTheirTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		n, density := r.IntN(200), r.Float64()
		valid, src := make([]byte, (n+7)/8), []int32(nil)
		for i := range n {
			if r.Float64() < density {
				valid[i/8] |= 1 << (i % 8)
				src = append(src, int32(r.Uint32()))
			}
		}
		got, want := make([]int32, n), make([]int32, n)
		Expand(got, src, valid, -7)
		if expandPortable(want, src, valid, -7); !slices.Equal(got, want) {
			t.Fatalf("Expand(%v, %08b) = %v, want %v", src, valid, got, want)
		}
		if got, want := Greatest(src), greatestPortable(src); got != want {
			t.Fatalf("Greatest(%v) = %d, want %d", src, got, want)
		}
	}
}

func TestNarrowFindsTheNarrowestLayout(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	var wide, narrow vector.Buffer
	for range 5000 {
		values, size := make([]int64, 1+r.IntN(150)), 1+r.IntN(64)
		for i := range values {
			values[i] = int64(r.Uint64()) >> (64 - min(size, 6))
		}
		values[r.IntN(len(values))] = int64(r.Uint64()) >> (64 - size)
		want := vector.Narrowest(slices.Min(values), slices.Max(values))
		v := wide.Widen(vector.Of(types.BigInt, values, nil), nil, max(want, vector.Layout(r.IntN(4))))
		got := Narrow(&narrow, v)
		if back, _ := new(vector.Buffer).Int64s(got, nil); got.Layout != want || !slices.Equal(back, values) {
			t.Fatalf("%v in layout %d became %v in layout %d, want %d", values, v.Layout, back, got.Layout, want)
		}
	}
}

func TestSelectMembers(t *testing.T) {
	t.Run("int8", testSelectMembers[int8])
	t.Run("int16", testSelectMembers[int16])
	t.Run("int32", testSelectMembers[int32])
}

func testSelectMembers[T int8 | int16 | int32](t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 2000 {
		set := Members{Least: r.Int32N(300) - 200, Span: r.Uint32N(300)}
		if r.IntN(3) > 0 {
			set.Words = make([]uint64, (set.Span+1)/64+1)
			for bit := range set.Span + 1 {
				set.Words[bit/64] |= r.Uint64N(2) << (bit % 64)
			}
		}
		values, want := make([]T, r.IntN(100)), []int32(nil)
		for i := range values {
			values[i] = T(int32(r.Uint32()) >> (r.IntN(2) * 23))
			offset := int64(values[i]) - int64(set.Least)
			if offset >= 0 && offset <= int64(set.Span) && (set.Words == nil || set.Words[offset/64]>>(offset%64)&1 != 0) {
				want = append(want, int32(100+i))
			}
		}
		got, twin := make([]int32, len(values)), make([]int32, len(values))
		got, twin = got[:SelectMembers(got, values, &set, 100)], twin[:membersPortable(twin, values, &set, 100)]
		if !slices.Equal(got, want) || !slices.Equal(twin, want) {
			t.Fatalf("%v of %v: got %v and %v, want %v", set, values, got, twin, want)
		}
	}
}
