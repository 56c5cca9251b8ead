package memory

import (
	"sync"
	"time"
)

// regionIdleTime is how long unused regions stay mapped.
const regionIdleTime = 5 * time.Second

// A regionCache keeps freed regions for a short while, because faulting in
// fresh pages costs several times more than filling them.
type regionCache struct {
	capacity int64

	mu     sync.Mutex
	bytes  int64
	bySize map[int][][]byte
	idle   *time.Timer
}

// get returns a region, and whether it has been used and so is not zeroed.
// Here and in put, room is what the pool has free, which the cache must not outgrow.
func (c *regionCache) get(size int, room int64) (region []byte, dirty bool, err error) {
	c.mu.Lock()
	if free := c.bySize[size]; len(free) > 0 {
		defer c.mu.Unlock()
		c.bySize[size] = free[:len(free)-1]
		c.bytes -= int64(size)
		return free[len(free)-1], true, nil
	}
	c.shrink(room)
	c.mu.Unlock()
	region, err = mapRegion(size)
	return region, false, err
}

func (c *regionCache) put(region []byte, room int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes+int64(len(region)) > min(c.capacity, room) {
		unmapRegion(region)
		return
	}
	if c.idle == nil {
		c.bySize, c.idle = map[int][][]byte{}, time.AfterFunc(regionIdleTime, c.drain)
	}
	c.idle.Reset(regionIdleTime)
	c.bySize[len(region)] = append(c.bySize[len(region)], region)
	c.bytes += int64(len(region))
}

func (c *regionCache) drain() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shrink(0)
}

func (c *regionCache) shrink(most int64) {
	for size, free := range c.bySize {
		for ; len(free) > 0 && c.bytes > most; free = free[:len(free)-1] {
			unmapRegion(free[len(free)-1])
			free[len(free)-1], c.bytes = nil, c.bytes-int64(size)
		}
		c.bySize[size] = free
	}
}
