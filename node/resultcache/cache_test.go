package resultcache

import (
	"slices"
	"testing"

	"shoal/catalog/types"
	"shoal/connectors/cache"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// A pool of poolBytes lets one result have 32 KiB, and so three batches, and all together 128 KiB.
const poolBytes = 1 << 20

func batch() *vector.Batch {
	return &vector.Batch{Len: 1000, Columns: []*vector.Vector{vector.Of(types.BigInt, make([]int64, 1000), nil)}}
}

func (c *Cache) put(key byte, batches int) {
	r := c.Record(Key{key})
	defer r.Close()
	for range batches {
		r.Add(batch())
	}
	r.Keep()
}

// kept returns those of the keys that are found, and counts as a use of each.
func (c *Cache) kept(keys ...byte) []byte {
	return slices.DeleteFunc(keys, func(key byte) bool {
		_, release, found := c.Find(Key{key})
		if found {
			release()
		}
		return !found
	})
}

func TestTheLeastRecentlyUsedResultsGo(t *testing.T) {
	pool := memory.NewPool(poolBytes)
	c := New(pool)
	for key := range byte(7) {
		c.put(key, 3)
		c.kept(0)
	}
	if got := c.kept(0, 1, 2, 3, 4, 5, 6); !slices.Equal(got, []byte{0, 3, 4, 5, 6}) {
		t.Errorf("kept %v", got)
	}
	if used := pool.Used(); used != c.Stats().Bytes || used < 5*3*8000 || used > poolBytes/poolShare {
		t.Errorf("the pool is charged %d bytes for %+v", used, c.Stats())
	}
}

func TestALargeResultIsNotKept(t *testing.T) {
	pool := memory.NewPool(poolBytes)
	c := New(pool)
	c.put(0, 4)

	long := vector.FromRows(types.Schema{{Type: types.Varchar}}, [][]types.Value{{types.StringValue(string(make([]byte, 1000)))}})[0]
	r := c.Record(Key{1})
	r.Add(&vector.Batch{Len: 100, Columns: []*vector.Vector{new(vector.Encoded(long, make([]int32, 100)))}})
	r.Keep()
	r.Close()
	if got := c.kept(0, 1); len(got) > 0 || pool.Used() != 0 {
		t.Errorf("kept %v in %d bytes", got, pool.Used())
	}
}

func TestResultsAndRecordingsGiveWayToAQuery(t *testing.T) {
	pool := memory.NewPool(poolBytes)
	c := New(pool)
	cache.New(pool) // which must not displace it
	c.put(0, 3)
	r := c.Record(Key{1})
	r.Add(batch())

	query := pool.Open(0)
	if err := query.Reserve(poolBytes); err != nil {
		t.Fatal(err)
	}
	c.put(2, 1)
	query.Close()
	r.Add(batch())
	r.Keep()
	r.Close()
	if got := c.kept(0, 1, 2); len(got) > 0 || pool.Used() != 0 {
		t.Errorf("kept %v in %d bytes", got, pool.Used())
	}
}

func TestAnEvictedResultIsChargedUntilItHasBeenRead(t *testing.T) {
	pool := memory.NewPool(poolBytes)
	c := New(pool)
	c.put(0, 3)
	batches, release, _ := c.Find(Key{0})
	c.reclaim(poolBytes)
	if len(batches) != 3 || pool.Used() == 0 {
		t.Errorf("%d batches are read in %d bytes", len(batches), pool.Used())
	}
	if release(); pool.Used() != 0 {
		t.Errorf("%d bytes are left", pool.Used())
	}
}

func TestOnlyTheFirstOfTwoRecordingsCounts(t *testing.T) {
	c := New(memory.NewPool(poolBytes))
	first := c.Record(Key{0})
	first.Add(batch())
	c.put(0, 2)
	c.Record(Key{0}).Close()
	if len(c.kept(0)) > 0 {
		t.Error("an unfinished result was found")
	}
	first.Keep()
	first.Close()
	if batches, _, _ := c.Find(Key{0}); len(batches) != 1 {
		t.Errorf("found %d batches", len(batches))
	}
}

func TestAResultOutlivesTheMemoryOfItsQuery(t *testing.T) {
	c, values := New(memory.NewPool(poolBytes)), []int64{7, 8}
	flat := vector.Of(types.BigInt, values, nil)
	r := c.Record(Key{0})
	r.Add(&vector.Batch{Len: 2, Columns: []*vector.Vector{flat, new(vector.Encoded(flat, []int32{0, 1}))}})
	r.Keep()
	r.Close()
	clear(values)
	batches, _, _ := c.Find(Key{0})
	for i, column := range batches[0].Columns {
		if got := column.Value(1); got != types.IntValue(8) {
			t.Errorf("column %d has %v", i, got)
		}
	}
}
