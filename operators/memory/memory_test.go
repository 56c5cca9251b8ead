package memory

import (
	"errors"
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

// hold returns a holder of some bytes, whose spill frees them all or else fails.
func hold(t *testing.T, query *Account, bytes int64, failure error) (h *Holder) {
	h = query.Hold(func() error {
		if used, _ := h.Usage(); failure == nil {
			h.Release(used)
		}
		return failure
	})
	if err := h.Do(func() error { return h.Reserve(bytes) }); err != nil {
		t.Fatal(err)
	}
	return h
}

func TestTheLargestHolderGivesWayUnlessItIsPinned(t *testing.T) {
	pool := NewPool(1000)
	pinned, large, small := hold(t, pool.Open(0), 250, nil), hold(t, pool.Open(0), 200, nil), hold(t, pool.Open(0), 100, nil)
	if err := errors.Join(pinned.Pin(), pool.Open(0).Reserve(500)); err != nil {
		t.Fatal(err)
	}
	for h, want := range map[*Holder]int64{pinned: 250, large: 0, small: 100} {
		if got, _ := h.Usage(); got != want {
			t.Errorf("a holder has %d bytes, want %d", got, want)
		}
	}
}

func TestAFailedSpillFailsOnlyItsHolder(t *testing.T) {
	pool, full := NewPool(1000), errors.New("the disk is full")
	failing, sound := hold(t, pool.Open(0), 300, full), hold(t, pool.Open(0), 200, nil)
	if err := errors.Join(pool.Open(0).Reserve(600), sound.Pin()); err != nil {
		t.Error(err)
	}
	if err := failing.Pin(); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}
