// Package memory charges what grows with the data to the query that holds it.
//
// A peer has one [Pool], and each query an [Account] in it. Large slices come
// from [Make], outside the Go heap, and all go when the account closes.
// What can spill is a [Holder]. When memory is short caches give way first, and
// then the largest holders, of whichever query.
package memory

import (
	"math"
	"sync"
	"sync/atomic"
)

// mostShare is small enough that no column which fits in a share can overflow its offsets.
const mostShare = 1 << 30

// A Pool is the memory that a peer's queries and caches share.
type Pool struct {
	limit   int64
	used    atomic.Int64
	charged atomic.Int64 // to accounts; the rest of used is cached
	caches  []func(bytes int64)
	regions regionCache

	spillAbove, mostShare int64
	spilling              atomic.Int32 // holders that are giving way

	mu      sync.Mutex
	holders map[*Holder]bool // that are not pinned
}

// NewPool returns a pool of limit bytes.
func NewPool(limit int64) *Pool {
	return &Pool{limit: limit, holders: map[*Holder]bool{}, spillAbove: math.MaxInt64, mostShare: mostShare}
}

// SpillAbove has all that can spill do so once it holds the given bytes, however much is free,
// and caps [Account.Share] at share. It is for tests, and is called while the pool is idle.
func (p *Pool) SpillAbove(bytes, share int64) {
	p.spillAbove, p.mostShare = bytes, min(share, mostShare)
}

func (p *Pool) unused() int64 { return p.limit - p.Used() }

// regionRoom is the most that freed regions may keep mapped. The other half is for the heap's garbage.
func (p *Pool) regionRoom() int64 { return p.unused() / 2 }

func (p *Pool) recycle(region []byte) { p.regions.put(region, p.regionRoom()) }

// Limit returns the size of the pool.
func (p *Pool) Limit() int64 { return p.limit }

// Used returns the bytes that queries and caches hold.
func (p *Pool) Used() int64 { return p.used.Load() }

// OnPressure adds a cache's function that gives back at least bytes, if it can, with [Pool.Release].
// Caches are added while the pool is idle, and are asked in that order before a query is refused.
func (p *Pool) OnPressure(reclaim func(bytes int64)) { p.caches = append(p.caches, reclaim) }

// TryReserve takes bytes for a cache, if they are free.
func (p *Pool) TryReserve(bytes int64) bool {
	if p.used.Add(bytes) > p.limit {
		p.used.Add(-bytes)
		return false
	}
	// Freed regions give way only as far as they must, since these bytes may be about to come from them.
	p.regions.shrink(p.unused())
	return true
}

// Release gives back what [Pool.TryReserve] took.
func (p *Pool) Release(bytes int64) { p.used.Add(-bytes) }

func (p *Pool) reserve(bytes int64) bool {
	for !p.TryReserve(bytes) {
		if bytes > p.limit {
			return false
		}
		before := p.Used()
		for _, reclaim := range p.caches {
			if short := bytes - p.unused(); short > 0 {
				reclaim(short)
			}
		}
		if p.Used() >= before {
			return p.TryReserve(bytes)
		}
	}
	return true
}
