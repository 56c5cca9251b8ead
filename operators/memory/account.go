package memory

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"shoal/catalog/sqlerr"
)

// An Account is one query's memory on one peer, or a part of that. It is safe for concurrent use.
type Account struct {
	pool   *Pool
	query  *Account // the account that is no part of another
	parent *Account
	holder *Holder // that it belongs to, if any
	limit  int64

	mu      *sync.Mutex // shared by all parts of a query
	used    atomic.Int64
	peak    int64
	regions map[*byte][]byte
	parts   map[*Account]bool
}

// Open returns an account that may hold limit bytes, or the whole pool if limit is 0.
func (p *Pool) Open(limit int64) *Account {
	if limit <= 0 {
		limit = p.limit
	}
	a := &Account{pool: p, limit: min(limit, p.limit), mu: new(sync.Mutex), regions: map[*byte][]byte{}, parts: map[*Account]bool{}}
	a.query = a
	return a
}

// Part returns an account whose charges count in a too. It closes with a at the latest.
func (a *Account) Part() *Account {
	part := &Account{
		pool: a.pool, query: a.query, parent: a, holder: a.holder, limit: a.limit,
		mu: a.mu, regions: map[*byte][]byte{}, parts: map[*Account]bool{},
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.parts[part] = true
	return part
}

// Spare returns a part for what can be done without. It refuses at once to take
// more than half of the memory that is free now, and makes no holder give way.
func (a *Account) Spare() *Account {
	part := a.Part()
	free, _ := a.room()
	part.limit = min(part.limit-1, free/2)
	return part
}

func (a *Account) isSpare() bool { return a.limit < a.query.limit }

// Limit returns the most that the account may hold.
func (a *Account) Limit() int64 { return a.limit }

// room returns what is free, or merely cached, under the nearer of the query's limit and the peer's.
func (a *Account) room() (free, limit int64) {
	free, limit = a.query.limit-a.query.used.Load(), a.query.limit
	if inPool := a.pool.limit - a.pool.charged.Load(); inPool <= free {
		return inPool, a.pool.limit
	}
	return free, limit
}

// Crowded reports whether memory is so short that what can go to disk should. What
// is left then is for scans, exchanges and the reading back of spilled rows.
func (a *Account) Crowded() bool {
	free, limit := a.room()
	return free < limit/8*3
}

// Slack returns the most that should be taken now by work that could also be done on disk.
func (a *Account) Slack() int64 {
	free, _ := a.room()
	return min(free/2, a.pool.spillAbove)
}

// Share returns the memory that each of some workers may plan on while it spills or reads back.
func (a *Account) Share(workers int) int64 {
	free, limit := a.room()
	return min(max(min(limit/8, free/3), limit/64)/int64(workers), a.pool.mostShare)
}

// Reserve charges bytes that the caller is about to allocate on the Go heap.
// If they are not free, holders give way, and it waits a little for those that are busy.
func (a *Account) Reserve(bytes int64) error {
	if a.charge(bytes) || !a.isSpare() && bytes <= a.limit && a.insist(bytes) {
		return nil
	}
	return a.errExhausted()
}

func (a *Account) errExhausted() error {
	if _, limit := a.room(); limit < a.pool.limit {
		return errOutOfMemory("the query's limit", limit).WithHint("raise the setting query_max_memory")
	}
	return errOutOfMemory("the peer's limit", a.pool.limit).WithHint("raise --memory, or add peers")
}

func errOutOfMemory(whose string, limit int64) *sqlerr.Error {
	return sqlerr.New(sqlerr.OutOfMemory, "out of memory: %s of %s is used up", whose, humanize.IBytes(uint64(limit)))
}

func (a *Account) charge(bytes int64) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	for at := a; at != nil; at = at.parent {
		if at.used.Load()+bytes > at.limit {
			return false
		}
	}
	if !a.pool.reserve(bytes) {
		return false
	}
	a.add(bytes)
	return true
}

func (a *Account) add(bytes int64) {
	for at := a; at != nil; at = at.parent {
		at.peak = max(at.peak, at.used.Add(bytes))
	}
	a.pool.charged.Add(bytes)
}

// Release gives back reserved bytes before the account closes.
func (a *Account) Release(bytes int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.add(-bytes)
	a.pool.Release(bytes)
}

// Usage returns the bytes held now, and the most ever held.
func (a *Account) Usage() (used, peak int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.used.Load(), a.peak
}

// Close gives everything back, and may be called again. Slices from [Make], and vectors over
// them, must not be touched afterwards: close only once all goroutines that use them have returned.
func (a *Account) Close() {
	if a.holder != nil && a.holder.Account == a {
		_ = a.holder.Pin() // a failure no longer matters
	}
	a.mu.Lock()
	parts := slices.Collect(maps.Keys(a.parts))
	a.mu.Unlock()
	for _, part := range parts {
		part.Close()
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	used := a.used.Load()
	a.add(-used)
	a.pool.Release(used)
	for _, region := range a.regions {
		a.pool.recycle(region)
	}
	clear(a.regions)
	if a.parent != nil {
		delete(a.parent.parts, a)
	}
}
