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
func (c *regionCache) get(size int) (region []byte, dirty bool, err error) {
	c.mu.Lock()
	if free := c.bySize[size]; len(free) > 0 {
		defer c.mu.Unlock()
		c.bySize[size] = free[:len(free)-1]
		c.bytes -= int64(size)
		return free[len(free)-1], true, nil
	}
	c.mu.Unlock()
	region, err = mapRegion(size)
	return region, false, err
}

func (c *regionCache) put(region []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes+int64(len(region)) > c.capacity {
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
	for _, free := range c.bySize {
		for _, region := range free {
			unmapRegion(region)
		}
	}
	clear(c.bySize)
	c.bytes = 0
}
