package hashtable

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/vector"
	"shoal/operators/vector/vectortest"
)

func TestEqualKeysGetOneIDHoweverHashesCollide(t *testing.T) {
	keyTypes := []types.Type{types.BigInt, types.Varchar, types.Double, types.Decimal(30, 0)}
	for _, hashMask := range []uint64{1<<64 - 1, 0x3f} {
		r := rand.New(rand.NewPCG(1, hashMask))
		table, idOf := New(memory.NewPool(1<<30).Open(0), keyTypes), map[string]int32{}
		var (
			hasher vector.Hasher
			finder Finder
		)
		for _, b := range vectortest.Batches(r, keyTypes, vectortest.Table(r, keyTypes, 4000, 6)) {
			hashes, found, ids := hasher.Hash(b), make([]int32, b.Rows()), make([]int32, b.Rows())
			for i := range hashes {
				hashes[i] &= hashMask
			}
			finder.Find(table, found, b, hashes)
			known := int32(table.Len())
			if err := table.Insert(ids, b, hashes); err != nil {
				t.Fatal(err)
			}
			for i, row := range vectortest.Rows(b) {
				key := fmt.Sprint(row)
				if _, ok := idOf[key]; !ok {
					idOf[key] = ids[i]
				}
				wantFound := ids[i]
				if wantFound >= known {
					wantFound = Absent
				}
				stored := vectortest.Rows(&vector.Batch{Columns: table.Keys(), Sel: ids[i : i+1]})[0]
				if ids[i] != idOf[key] || found[i] != wantFound || vectortest.CompareRows(stored, row) != 0 {
					t.Fatalf("%v: inserted as %d, found as %d, first was %d", row, ids[i], found[i], idOf[key])
				}
			}
		}
	}
}

func TestALargeTableOverColumnsFindsExactlyItsKeys(t *testing.T) {
	const n = 2 * cachedSlots
	ids := make([]int32, vector.BatchRows)
	var (
		hasher vector.Hasher
		finder Finder
	)
	multiples := func(of int64) []*vector.Vector {
		values := make([]int64, n)
		for i := range values {
			values[i] = int64(i) * of
		}
		return []*vector.Vector{vector.Of(types.BigInt, values, nil)}
	}
	table, err := Over(memory.NewPool(1<<30).Open(0), multiples(10))
	if err != nil || table.screen == nil {
		t.Fatalf("no screen: %v", err)
	}
	var (
		indexers sync.WaitGroup
		added    atomic.Int64
	)
	for range 3 { // each races the others for every key
		indexers.Go(func() {
			indexer, hasher, ids, first := new(Indexer), new(vector.Hasher), make([]int32, vector.BatchRows), 0
			for b := range vector.Batches(table.Keys(), 0, n) {
				added.Add(int64(indexer.Add(table, ids, b, first, hasher.Hash(b))))
				first += b.Len
			}
		})
	}
	if indexers.Wait(); added.Load() != n {
		t.Fatalf("%d keys were new", added.Load())
	}
	for _, step := range []int64{1, 10, 3} { // mostly absent, all there, and mostly absent again
		for b := range vector.Batches(multiples(step), 0, n) {
			finder.Find(table, ids, b, hasher.Hash(b))
			for i, key := range vector.Values[int64](b.Columns[0]) {
				if want := map[bool]int32{true: int32(key / 10), false: Absent}[key%10 == 0]; ids[i] != want {
					t.Fatalf("key %d has id %d, want %d", key, ids[i], want)
				}
			}
		}
	}
}
