// Package memory charges what grows with the data to the query that holds it.
//
// A peer has one [Pool], and each query an [Account] in it. Large slices come
// from [Make], outside the Go heap, and all go when the account closes.
package memory

import (
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"shoal/catalog/sqlerr"
)

// A Pool is the memory that a peer's queries and caches share.
type Pool struct {
	limit   int64
	used    atomic.Int64
	reclaim atomic.Pointer[func(bytes int64)]
	regions regionCache
}

// NewPool returns a pool of limit bytes.
func NewPool(limit int64) *Pool {
	return &Pool{limit: limit, regions: regionCache{capacity: min(limit/8, 1<<30)}}
}

// Limit returns the size of the pool.
func (p *Pool) Limit() int64 { return p.limit }

// Used returns the bytes that queries and caches hold.
func (p *Pool) Used() int64 { return p.used.Load() }

// OnPressure names the cache's function that gives back at least bytes, if it
// can, with [Pool.Release]. It is called before a query is refused.
func (p *Pool) OnPressure(reclaim func(bytes int64)) { p.reclaim.Store(&reclaim) }

// TryReserve takes bytes for a cache, if they are free.
func (p *Pool) TryReserve(bytes int64) bool {
	if p.used.Add(bytes) > p.limit {
		p.used.Add(-bytes)
		return false
	}
	return true
}

// Release gives back what [Pool.TryReserve] took.
func (p *Pool) Release(bytes int64) { p.used.Add(-bytes) }

func (p *Pool) reserve(bytes int64) bool {
	for !p.TryReserve(bytes) {
		reclaim, before := p.reclaim.Load(), p.Used()
		if reclaim == nil || bytes > p.limit {
			return false
		}
		(*reclaim)(before + bytes - p.limit)
		if p.Used() >= before {
			return p.TryReserve(bytes)
		}
	}
	return true
}

// An Account is one query's memory on one peer. It is safe for concurrent use.
type Account struct {
	pool  *Pool
	limit int64

	mu         sync.Mutex
	used, peak int64
	regions    map[*byte][]byte
}

// Open returns an account that may hold limit bytes, or the whole pool if limit is 0.
func (p *Pool) Open(limit int64) *Account {
	if limit <= 0 {
		limit = p.limit
	}
	return &Account{pool: p, limit: limit, regions: map[*byte][]byte{}}
}

// Reserve charges bytes that the caller is about to allocate on the Go heap.
func (a *Account) Reserve(bytes int64) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.used+bytes > a.limit && a.limit < a.pool.limit {
		return errOutOfMemory("the query's limit", a.limit).WithHint("raise the setting query_max_memory")
	}
	if !a.pool.reserve(bytes) {
		return errOutOfMemory("the peer's limit", a.pool.limit).WithHint("raise --memory, or add peers")
	}
	a.used += bytes
	a.peak = max(a.peak, a.used)
	return nil
}

func errOutOfMemory(whose string, limit int64) *sqlerr.Error {
	return sqlerr.New(sqlerr.OutOfMemory, "out of memory: %s of %s is used up", whose, humanize.IBytes(uint64(limit)))
}

// Release gives back reserved bytes before the account closes.
func (a *Account) Release(bytes int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.used -= bytes
	a.pool.Release(bytes)
}

// Usage returns the bytes held now, and the most ever held.
func (a *Account) Usage() (used, peak int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.used, a.peak
}

// Close gives everything back. Slices from [Make], and vectors over them, must
// not be touched afterwards: close only once all of the query's goroutines have returned.
func (a *Account) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, region := range a.regions {
		a.pool.regions.put(region)
	}
	clear(a.regions)
	a.pool.Release(a.used)
	a.used = 0
}
