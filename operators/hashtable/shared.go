package hashtable

import (
	"math/bits"
	"sync/atomic"

	"shoal/operators/bloom"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// Over returns an empty table for keys that are already in long, flat columns. It copies none of
// them: a key's id is one of its rows. Any number of indexers fill it at once, and finders read it afterwards.
func Over(account *memory.Account, columns []*vector.Vector) (_ *Table, err error) {
	n := columns[0].Len
	t := &Table{account: account, columns: columns}
	if t.slots, err = memory.Make[uint64](account, 1<<bits.Len(uint(max(2*n-1, 1)))); err != nil || len(t.slots) <= cachedSlots {
		return t, err
	}
	// A Bloom filter turns an absent key away for far less than a search. At half
	// the usual size it lets a few more through, and misses the cache far less.
	t.screen, err = memory.Make[uint64](account, bloom.Words(n/2))
	return t, err
}

// An Indexer adds rows to a table from [Over], for one worker. The zero Indexer is ready for use.
type Indexer struct{ search }

// Add sets ids[i] to the id of the i-th selected row of keys, a batch of t's columns
// that begins at their row first. It returns how many of the keys were new.
func (x *Indexer) Add(t *Table, ids []int32, keys *vector.Batch, first int, hashes []uint64) (added int) {
	if t.screen != nil {
		t.screen.AddShared(hashes)
	}
	slots, mask, rows := t.slots, uint64(len(t.slots)-1), keys.Selection()
	for pending := x.begin(t, hashes, vector.All(len(hashes))); len(pending) > 0; pending = x.verify(t, ids, keys) {
		candidates, cursors := x.candidates[:0], x.cursors
		for _, i := range pending {
			hash, row := hashes[i], int32(first)+rows[i]
			for at := cursors[i] & mask; ; at = (at + 1) & mask {
				if atomic.LoadUint64(&slots[at]) == 0 && atomic.CompareAndSwapUint64(&slots[at], 0, hash&tagMask|uint64(row+1)) {
					ids[i], added = row, added+1
					break
				}
				if slot := atomic.LoadUint64(&slots[at]); (slot^hash)&tagMask == 0 {
					ids[i], cursors[i], candidates = int32(slot)-1, at+1, append(candidates, i)
					break
				}
			}
		}
		x.candidates = candidates
	}
	return added
}
