package memory

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// regionIdleTime is how long unused regions stay mapped.
const regionIdleTime = 5 * time.Second

// regionStep is a multiple of every page size, and every region's size is a multiple of it.
const regionStep = 64 << 10

// A regionCache keeps freed regions for a short while, because faulting in fresh pages costs many
// times more than filling them. It cuts and joins them, so that what one query freed fits the next.
type regionCache struct {
	bytes atomic.Int64

	mu   sync.Mutex
	free [][]byte // by address, and no two touch
	idle *time.Timer
}

// get returns a region, and whether it has been used and so is not zeroed.
// Here and in put, room is the most that the cache may hold afterwards.
func (c *regionCache) get(size int, room int64) (region []byte, dirty bool, err error) {
	if region = c.cut(size); region != nil {
		return region, true, nil
	}
	c.shrink(room)
	if region, err = mapRegion(size); err != nil {
		return nil, false, err
	}
	if len(region) > size {
		c.put(region[size:], room)
	}
	return region[:size], false, nil
}

// cut takes size bytes from the smallest free region that has them, or returns nil.
func (c *regionCache) cut(size int) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	best := -1
	for i, free := range c.free {
		if len(free) >= size && (best < 0 || len(free) < len(c.free[best])) {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	region := c.free[best][:size]
	if c.free[best] = c.free[best][size:]; len(c.free[best]) == 0 {
		c.free = slices.Delete(c.free, best, best+1)
	}
	c.bytes.Add(-int64(size))
	return region
}

func (c *regionCache) put(region []byte, room int64) {
	if !regionsAreMapped {
		return
	}
	defer c.shrink(room)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.idle == nil {
		c.idle = time.AfterFunc(regionIdleTime, func() { c.shrink(0) })
	}
	c.idle.Reset(regionIdleTime)
	c.bytes.Add(int64(len(region)))
	at, _ := slices.BinarySearchFunc(c.free, region, func(a, b []byte) int { return cmp.Compare(address(a), address(b)) })
	c.free = slices.Insert(c.free, at, region)
	c.joinToNext(at)
	c.joinToNext(at - 1)
}

func address(region []byte) uintptr { return uintptr(unsafe.Pointer(&region[0])) }

func (c *regionCache) joinToNext(i int) {
	if i >= 0 && i+1 < len(c.free) && address(c.free[i])+uintptr(len(c.free[i])) == address(c.free[i+1]) {
		c.free[i] = unsafe.Slice(&c.free[i][0], len(c.free[i])+len(c.free[i+1]))
		c.free = slices.Delete(c.free, i+1, i+2)
	}
}

// shrink unmaps until no more than most bytes are left, the smallest regions first.
func (c *regionCache) shrink(most int64) {
	if most = max(most, 0); c.bytes.Load() <= most {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.bytes.Load() > most {
		smallest := 0
		for i, free := range c.free {
			if len(free) < len(c.free[smallest]) {
				smallest = i
			}
		}
		region := c.free[smallest]
		kept := max(int64(len(region))-(c.bytes.Load()-most), 0) &^ (regionStep - 1)
		if c.free[smallest] = region[:kept]; kept == 0 {
			c.free = slices.Delete(c.free, smallest, smallest+1)
		}
		unmapRegion(region[kept:])
		c.bytes.Add(kept - int64(len(region)))
	}
}
