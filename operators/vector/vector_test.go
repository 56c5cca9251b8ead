package vector_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/vector"
	"shoal/operators/vector/vectortest"
)

var columnTypes = []types.Type{types.Boolean, types.BigInt, types.Decimal(30, 2), types.Double, types.Varchar}

func equalInOrder(a, b [][]types.Value) bool {
	return slices.CompareFunc(a, b, vectortest.CompareRows) == 0
}

func TestEveryCopyKeepsTheValues(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var buffer vector.Buffer
	copies := map[string]func(*vector.Vector, []int32) *vector.Vector{
		"Take": buffer.Take, "Flat": buffer.Flat, "Clone": vector.Clone,
		"Widen": func(v *vector.Vector, rows []int32) *vector.Vector {
			return buffer.Widen(v, rows, vector.Widest(v.Type))
		},
	}
	for _, b := range vectortest.Batches(r, columnTypes, vectortest.Table(r, columnTypes, 20000, 500)) {
		for name, copyOf := range copies {
			for _, column := range b.Columns {
				want := vectortest.Rows(&vector.Batch{Columns: []*vector.Vector{column}, Len: b.Len, Sel: b.Sel})
				got := copyOf(column, b.Sel)
				if !equalInOrder(vectortest.Rows(&vector.Batch{Columns: []*vector.Vector{got}, Len: got.Len}), want) {
					t.Fatalf("%s changed a %v column", name, column.Type)
				}
			}
		}
	}
}

func TestRowsKeepWhatWasAppended(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	pool := memory.NewPool(1 << 30)
	account := pool.Open(0)
	want := append(vectortest.Table(r, columnTypes, 3000, 2), vectortest.Table(r, columnTypes, 40000, 1<<20)...)
	all := vector.NewRows(account, columnTypes)
	for part := range slices.Chunk(want, 2500) {
		rows := vector.NewRows(account, columnTypes)
		for _, b := range vectortest.Batches(r, columnTypes, part) {
			if err := rows.Append(b); err != nil {
				t.Fatal(err)
			}
		}
		if err := all.Absorb(rows); err != nil {
			t.Fatal(err)
		}
	}
	var got [][]types.Value
	for b := range vector.Batches(all.Columns(), 0, all.Len()) {
		got = append(got, vectortest.Rows(b)...)
	}
	if !equalInOrder(got, want) {
		t.Error("the rows changed")
	}
	if all.Free(); pool.Used() != 0 {
		t.Errorf("%d bytes are still charged", pool.Used())
	}
}

func TestHashDependsOnValuesAlone(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	rows := vectortest.Table(r, columnTypes, 5000, 30)
	var hasher vector.Hasher
	hashAll := func() (hashes []uint64) {
		for _, b := range vectortest.Batches(r, columnTypes, rows) {
			hashes = append(hashes, hasher.Hash(b)...)
			hasher.Hash(b) // enough rows for the dictionaries to be hashed whole
			if again := hasher.Hash(b); !slices.Equal(again, hashes[len(hashes)-len(again):]) {
				t.Fatal("a batch hashed differently the third time")
			}
		}
		return hashes
	}
	if !slices.Equal(hashAll(), hashAll()) {
		t.Error("the same rows hashed differently")
	}
	zeros := vector.Of(types.Double, []float64{0, math.Copysign(0, -1)}, nil)
	if h := hasher.Hash(&vector.Batch{Columns: []*vector.Vector{zeros}, Len: 2}); h[0] != h[1] {
		t.Error("0 and -0 hashed differently")
	}
}
