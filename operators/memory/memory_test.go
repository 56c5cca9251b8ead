package memory

import (
	"slices"
	"testing"

	"shoal/catalog/sqlerr"
)

func TestGrowKeepsValuesAndFreeReturnsEverything(t *testing.T) {
	pool := NewPool(64 << 20)
	a := pool.Open(0)
	var s []int64
	for i := range 300_000 {
		var err error
		if s, err = Grow(a, s, 1); err != nil {
			t.Fatal(err)
		}
		s[i] = int64(i)
	}
	if !slices.IsSorted(s) || s[len(s)-1] != 299_999 {
		t.Error("values were lost")
	}
	Free(a, s)
	if pool.Used() != 0 {
		t.Errorf("%d bytes are still charged", pool.Used())
	}
	reused, _ := Make[int64](a, cap(s))
	if slices.Max(reused) != 0 {
		t.Error("a reused region was not zeroed")
	}
	a.Close()
	if pool.Used() != 0 {
		t.Errorf("%d bytes are charged after Close", pool.Used())
	}
}

func TestCachesGiveWayBeforeAQueryIsRefused(t *testing.T) {
	pool := NewPool(100)
	cached := int64(90)
	pool.TryReserve(cached)
	pool.OnPressure(func(bytes int64) {
		bytes = min(bytes, cached)
		cached -= bytes
		pool.Release(bytes)
	})
	if err := pool.Open(0).Reserve(60); err != nil || cached != 40 {
		t.Errorf("got %v with %d bytes cached", err, cached)
	}
	for _, a := range []*Account{pool.Open(10), pool.Open(0)} {
		if err := a.Reserve(50); !sqlerr.Is(err, sqlerr.OutOfMemory) {
			t.Errorf("got %v", err)
		}
	}
}
