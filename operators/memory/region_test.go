package memory

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRegionsNeverOverlapAndStayWithinThePool(t *testing.T) {
	const limit = 32 << 20
	r, pool := rand.New(rand.NewPCG(5, 5)), NewPool(limit)
	account := pool.Open(0)
	var held [][]byte
	for round := range 600 {
		if size := regionBytes + r.IntN(3<<20); r.IntN(2) == 0 && pool.Used()+int64(size)+regionStep <= limit {
			region, err := Make[byte](account, size)
			if err != nil || bytes.Count(region, []byte{0}) != size {
				t.Fatalf("round %d: got %v, or bytes that are not zero", round, err)
			}
			held = append(held, region)
			for i := 0; i < size; i += 4096 {
				region[i] = byte(1 + round%255)
			}
		} else if len(held) > 0 {
			at := r.IntN(len(held))
			if region := held[at]; bytes.Count(region, region[:1]) != (len(region)+4095)/4096 {
				t.Fatalf("round %d: a region was written by another's owner", round)
			}
			Free(account, held[at])
			held = slices.Delete(held, at, at+1)
		}
		if kept := pool.regions.bytes.Load(); kept+pool.Used() > limit {
			t.Fatalf("round %d: %d bytes are kept beside %d in use", round, kept, pool.Used())
		}
	}
	account.Close()
	if !pool.TryReserve(limit) || pool.regions.bytes.Load() > 0 {
		t.Errorf("%d bytes did not give way to a cache", pool.regions.bytes.Load())
	}
}

func TestFreedRegionsServeOtherSizes(t *testing.T) {
	if !regionsAreMapped {
		t.Skip("regions are the collector's here")
	}
	const mb, room = 1 << 20, 1 << 30
	var c regionCache
	defer c.shrink(0)
	whole, _, _ := c.get(4*mb, room)
	c.put(whole, room)
	first, _, _ := c.get(mb, room)
	second, _, _ := c.get(2*mb, room)
	c.put(first, room)
	c.put(second, room)
	again, dirty, err := c.get(4*mb, room)
	if err != nil || !dirty || &again[0] != &whole[0] {
		t.Errorf("got another region, and %v", err)
	}
	c.put(again, room)
}
