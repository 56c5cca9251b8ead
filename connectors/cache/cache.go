// Package cache keeps decoded columns of files in memory, for all of a peer's queries.
//
// A chunk, one column of one group of rows, is kept whole and unfiltered under
// the identity of its file, so a file that changes is never answered from here.
// Chunks are charged to the peer's pool and give way to queries. They live on
// the Go heap, so one may be evicted while it is being read. Start at [New].
package cache

import (
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"shoal/connectors/sieve"
	"shoal/operators/memory"
)

// idleTime is how long a chunk must have gone unread to be evicted for another.
// Without it, a scan larger than the cache would evict each chunk before its next use.
const idleTime = 30 * time.Second

// A Key names a chunk.
type Key struct {
	// File differs for every version of every file.
	File  string
	Group int
	// Column differs for each way of reading each column of that file.
	Column string
}

// A Cache is the column cache of one peer. It is safe for concurrent use.
type Cache struct {
	pool     *memory.Pool
	capacity int64

	mu     sync.Mutex
	chunks *simplelru.LRU[Key, *chunk]
	stats  Stats
}

// Stats are a cache's contents now, and its look-ups so far.
type Stats struct {
	Chunks       int
	Bytes        int64
	Hits, Misses int64
}

// New returns a cache that takes up to half of pool.
func New(pool *memory.Pool) *Cache {
	c := &Cache{pool: pool, capacity: pool.Limit() / 2}
	c.chunks, _ = simplelru.NewLRU(math.MaxInt, func(_ Key, evicted *chunk) { c.release(evicted.size) })
	pool.OnPressure(c.reclaim)
	return c
}

// Stats returns the cache's counters.
func (c *Cache) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	stats := c.stats
	stats.Chunks = c.chunks.Len()
	return stats
}

// A Source is a chunk in its file.
type Source struct {
	Rows int
	// Bytes estimates its size once decoded.
	Bytes int64
	Open  func() sieve.Column
}

// Column returns a reader of a chunk. A chunk that is not in the cache is
// decoded into it if there is room, and otherwise read from its source.
func (c *Cache) Column(key Key, source Source, view *View) sieve.Column {
	found, room := c.lookUp(key, source.Bytes)
	if room {
		found = decode(source)
		c.admit(key, found, source.Bytes)
	}
	if found == nil {
		return source.Open()
	}
	view.blocks = found.blocks
	return view
}

// lookUp returns the chunk, or else tries to reserve size bytes for it.
func (c *Cache) lookUp(key Key, size int64) (found *chunk, reserved bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if found, ok := c.chunks.Get(key); ok {
		c.stats.Hits++
		found.used = time.Now()
		return found, false
	}
	c.stats.Misses++
	return nil, c.reserve(size)
}

// admit trades a reservation for the chunk, if there is one and it fits.
func (c *Cache) admit(key Key, decoded *chunk, reserved int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.release(reserved)
	if decoded != nil && !c.chunks.Contains(key) && c.reserve(decoded.size) {
		decoded.used = time.Now()
		c.chunks.Add(key, decoded)
	}
}

func (c *Cache) reserve(size int64) bool {
	if size > c.capacity {
		return false
	}
	for c.stats.Bytes+size > c.capacity || !c.pool.TryReserve(size) {
		if _, oldest, ok := c.chunks.GetOldest(); !ok || time.Since(oldest.used) < idleTime {
			return false
		}
		c.chunks.RemoveOldest()
	}
	c.stats.Bytes += size
	return true
}

func (c *Cache) release(size int64) {
	c.stats.Bytes -= size
	c.pool.Release(size)
}

func (c *Cache) reclaim(bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for target := c.stats.Bytes - bytes; c.stats.Bytes > target && c.chunks.Len() > 0; {
		c.chunks.RemoveOldest()
	}
}
