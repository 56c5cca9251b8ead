// Package resultcache keeps the results of queries in memory, for all of a peer's sessions.
//
// A result is kept under a key that stands for all that it depends on, so nothing is ever
// invalidated: a result that has gone stale is no longer asked for. Results are charged to
// the peer's pool and give way to queries, also while they are recorded. Start at [New].
package resultcache

import (
	"crypto/sha256"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"shoal/operators/memory"
	"shoal/operators/vector"
)

const (
	// poolShare is the part of a peer's memory that all results together may take.
	poolShare = 8
	// One result may take maxBytes, and no more than a resultShare of the cache.
	maxBytes    = 64 << 20
	resultShare = 4
	// overhead is about what a result or a vector costs beyond its values, so that tiny ones count too.
	overhead = 256
)

// A Key is a hash of all that a result depends on.
type Key [sha256.Size]byte

// A Cache is the result cache of one peer. It is safe for concurrent use.
type Cache struct {
	pool              *memory.Pool
	capacity, largest int64

	mu      sync.Mutex
	results *simplelru.LRU[Key, *result]
	stats   Stats
}

// Stats are what a cache holds now, and its look-ups so far.
type Stats struct{ Bytes, Hits, Misses int64 }

// A result is guarded by its cache. Once it is whole its batches do not change while it is held.
type result struct {
	batches []vector.Batch
	size    int64
	whole   bool
	// holders counts the cache and the readers. The last to let go frees it.
	holders int
}

// New returns a cache that takes up to an eighth of pool.
func New(pool *memory.Pool) *Cache {
	c := &Cache{pool: pool, capacity: pool.Limit() / poolShare}
	c.largest = min(maxBytes, c.capacity/resultShare)
	c.results, _ = simplelru.NewLRU(math.MaxInt, func(_ Key, evicted *result) { c.letGo(evicted) })
	pool.OnPressure(c.reclaim)
	return c
}

// Stats returns the cache's counters.
func (c *Cache) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stats
}

// Find returns the batches of a result, if it is there. They are read-only, and stay charged until release is called.
func (c *Cache) Find(key Key) (batches []vector.Batch, release func(), found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r, ok := c.results.Get(key)
	if !ok || !r.whole {
		c.stats.Misses++
		return nil, nil, false
	}
	c.stats.Hits++
	r.holders++
	return r.batches, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.letGo(r)
	}, true
}

// grow charges size more bytes to r, at the cost of the least recently used results. Failing that it evicts r.
func (c *Cache) grow(key Key, r *result, size int64) bool {
	if r.holders > 0 && r.size+size > c.largest {
		c.results.Remove(key)
	}
	for r.holders > 0 {
		if c.stats.Bytes+size <= c.capacity && c.pool.TryReserve(size) {
			r.size, c.stats.Bytes = r.size+size, c.stats.Bytes+size
			return true
		}
		c.results.RemoveOldest()
	}
	return false
}

func (c *Cache) letGo(r *result) {
	if r.holders--; r.holders == 0 {
		r.batches = nil
		c.stats.Bytes -= r.size
		c.pool.Release(r.size)
	}
}

func (c *Cache) reclaim(bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for target := c.stats.Bytes - bytes; c.stats.Bytes > target && c.results.Len() > 0; {
		c.results.RemoveOldest()
	}
}
