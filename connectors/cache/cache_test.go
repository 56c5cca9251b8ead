package cache

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"shoal/catalog/types"
	"shoal/connectors/sieve"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// A chunk of this many row numbers takes about 400 kB.
const rows = 100_000

// numbers is a column whose values are the numbers of its rows.
type numbers struct{ err error }

func (n numbers) Read(r sieve.Rows) (*vector.Vector, error) {
	values := make([]int32, r.Len())
	for i := range values {
		values[i] = int32(r.At(i))
	}
	return vector.Of(types.Integer, values, nil), n.err
}

func (numbers) Forget(int) {}

func column(c *Cache, group int, failure error) sieve.Column {
	source := Source{Rows: rows, Bytes: 4 * rows, Open: func() sieve.Column { return numbers{failure} }}
	return c.Column(Key{File: "f", Group: group}, source, new(View))
}

func scan(t *testing.T, c *Cache, from, to int) {
	for group := from; group < to; group++ {
		reader := column(c, group, nil)
		if v, _ := reader.Read(sieve.Rows{Start: 70000, End: 70010, Picks: []int32{3}}); v.Len != 1 || v.Value(0) != types.IntValue(70003) {
			t.Errorf("row 70003 is %+v", v)
		}
	}
}

func TestAScanLargerThanTheCacheKeepsItsBeginning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := memory.NewPool(4 << 20)
		c := New(pool)
		scan(t, c, 0, 20)
		scan(t, c, 0, 20)
		if s := c.Stats(); s.Chunks != 5 || s.Hits != 5 || s.Bytes != pool.Used() {
			t.Errorf("got %+v, and %d bytes are charged", s, pool.Used())
		}
		time.Sleep(idleTime)
		scan(t, c, 30, 33)
		scan(t, c, 30, 33)
		if s := c.Stats(); s.Chunks != 5 || s.Hits != 8 {
			t.Errorf("idle chunks did not make way: %+v", s)
		}
	})
}

func TestTheCacheGivesWayToQueries(t *testing.T) {
	pool := memory.NewPool(4 << 20)
	c := New(pool)
	scan(t, c, 0, 5)
	held := column(c, 0, nil)
	if err := pool.Open(0).Reserve(pool.Limit()); err != nil || c.Stats().Bytes != 0 {
		t.Fatalf("got %v and %+v", err, c.Stats())
	}
	if v, _ := held.Read(sieve.Rows{Start: 5, End: 6}); v.Value(0) != types.IntValue(5) {
		t.Errorf("an evicted chunk gave %v", v.Value(0))
	}
	if scan(t, c, 0, 5); pool.Used() != pool.Limit() {
		t.Errorf("%d bytes are charged to a full pool", pool.Used())
	}
}

func TestAFailedChunkLeavesNothing(t *testing.T) {
	pool, failure := memory.NewPool(4<<20), errors.New("damaged")
	if _, err := column(New(pool), 0, failure).Read(sieve.Rows{End: 1}); !errors.Is(err, failure) || pool.Used() != 0 {
		t.Errorf("got %v, and %d bytes are charged", err, pool.Used())
	}
}

func TestConcurrentScansAndPressure(t *testing.T) {
	pool := memory.NewPool(8 << 20)
	c := New(pool)
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			for range 5 {
				scan(t, c, 0, 8)
				account := pool.Open(0)
				_ = account.Reserve(6 << 20) // It fails while another worker holds as much.
				account.Close()
			}
		})
	}
	workers.Wait()
	if s := c.Stats(); s.Bytes != pool.Used() {
		t.Errorf("the cache has %+v, but %d bytes are charged", s, pool.Used())
	}
}
