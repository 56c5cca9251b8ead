package memory

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"shoal/catalog/sqlerr"
)

// A reservation looks at every glance for memory that is in use. It gives up when no
// other holder has been spilling for as long as its patience, and after longestWait in any case.
const glance, patience, longestWait = 2 * time.Millisecond, 2 * time.Second, time.Minute

// ErrNoDisk is the error of a spill that has nowhere to go. A holder reports it as the lack of memory that it is.
var ErrNoDisk = errors.New("out of memory, with no folder to spill to")

// A Holder is a part of a query's memory whose contents can go to disk at any
// moment between two uses, even while its own query is waiting for something.
type Holder struct {
	*Account
	spill func() error

	busy     sync.RWMutex // shared by the users, and held alone to spill
	pinned   bool
	spilling atomic.Int32          // 1 while it gives way
	failure  atomic.Pointer[error] // after which the contents may be in any state
}

// Hold returns a new holder. Until it is pinned or closed, any goroutine may call spill, though
// never during [Holder.Do]. Spill frees what it can, and waits for no core. Its error fails the holder.
func (a *Account) Hold(spill func() error) *Holder {
	h := &Holder{Account: a.Part(), spill: spill}
	h.holder = h
	a.pool.mu.Lock()
	defer a.pool.mu.Unlock()
	a.pool.holders[h] = true
	return h
}

// Do calls work, which uses the contents, and then makes room if the holder has grown too large.
// Calls may overlap but not nest, and work waits for no core and no other operator.
func (h *Holder) Do(work func() error) error {
	h.busy.RLock()
	h.attempt(work)
	h.busy.RUnlock()
	if h.isTooLarge() {
		h.makeRoom()
	}
	return h.err()
}

// Pin keeps the contents as they are from now on, so that they can be used without Do.
func (h *Holder) Pin() error {
	h.pool.mu.Lock()
	delete(h.pool.holders, h)
	h.pool.mu.Unlock()
	h.busy.Lock()
	defer h.busy.Unlock()
	h.pinned = true
	return h.err()
}

func (h *Holder) attempt(work func() error) {
	if h.err() != nil {
		return
	}
	err := func() (err error) {
		defer sqlerr.Recover(&err)
		return work()
	}()
	if errors.Is(err, ErrNoDisk) {
		err = h.errExhausted()
	}
	if err != nil {
		h.failure.CompareAndSwap(nil, new(err))
	}
}

func (h *Holder) giveWay() {
	h.spilling.Add(1)
	h.pool.spilling.Add(1)
	h.attempt(h.spill)
	h.pool.spilling.Add(-1)
	h.spilling.Add(-1)
}

func (h *Holder) err() error {
	if err := h.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// isTooLarge reports whether the holder lacks the room to copy itself, or takes a fair part of what little is left.
func (h *Holder) isTooLarge() bool {
	free, _ := h.room()
	size := h.used.Load()
	return size > min(free, h.pool.spillAbove) || size > free/8 && h.Crowded()
}

// makeRoom has holders spill, the largest first, until h is no longer too large or has had its turn.
func (h *Holder) makeRoom() {
	for _, rival := range h.rivals() {
		rival.busy.Lock()
		if !rival.pinned && h.isTooLarge() && rival.used.Load() >= h.used.Load() {
			rival.giveWay()
		}
		rival.busy.Unlock()
		if rival == h || !h.isTooLarge() {
			return
		}
	}
}

// insist charges bytes that were not free. The caller may be within a Do or a spill,
// so it waits for no holder's lock: one that is busy makes room when its work is done.
func (a *Account) insist(bytes int64) bool {
	start := time.Now()
	for hope := start; time.Since(hope) < patience && time.Since(start) < longestWait; time.Sleep(glance) {
		if a.othersSpill() {
			hope = time.Now()
		}
		for _, rival := range a.rivals() {
			if !rival.busy.TryLock() {
				continue
			}
			if !rival.pinned {
				rival.giveWay()
			}
			rival.busy.Unlock()
			if a.charge(bytes) {
				return true
			}
		}
		if a.charge(bytes) {
			return true
		}
	}
	return false
}

func (a *Account) othersSpill() bool {
	spilling := a.pool.spilling.Load()
	if a.holder != nil {
		spilling -= a.holder.spilling.Load()
	}
	return spilling > 0
}

// rivals returns the holders whose memory a could use, the largest first.
// It leaves out those so small that spilling them would gain nothing.
func (a *Account) rivals() (rivals []*Holder) {
	_, limit := a.room()
	sizes := map[*Holder]int64{}
	a.pool.mu.Lock()
	defer a.pool.mu.Unlock()
	for h := range a.pool.holders {
		if size := h.used.Load(); size > min(limit/1024, a.pool.spillAbove) && (limit == a.pool.limit || h.query == a.query) {
			sizes[h], rivals = size, append(rivals, h)
		}
	}
	slices.SortFunc(rivals, func(a, b *Holder) int { return cmp.Compare(sizes[b], sizes[a]) })
	return rivals
}
