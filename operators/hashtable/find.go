package hashtable

import (
	"shoal/operators/kernels"
	"shoal/operators/vector"
)

// unscreenedBatches is how many batches go straight to the slots after the screen has let most of one through.
const unscreenedBatches = 32

// A Finder looks keys up for one worker. The zero Finder is ready for use.
type Finder struct {
	search
	hits       []bool
	passed     []int32
	unscreened int // batches to come
}

// Find sets ids[i] to the id in t of the i-th selected row of keys, or to [Absent].
func (f *Finder) Find(t *Table, ids []int32, keys *vector.Batch, hashes []uint64) {
	vector.Fill(ids[:len(hashes)], Absent)
	if len(t.slots) == 0 {
		return
	}
	slots, mask := t.slots, uint64(len(t.slots)-1)
	for pending := f.begin(t, hashes, f.screen(t, hashes)); len(pending) > 0; pending = f.verify(t, ids, keys) {
		candidates, cursors := f.candidates[:0], f.cursors
		for _, i := range pending {
			for at := cursors[i] & mask; slots[at] != 0; at = (at + 1) & mask {
				if (slots[at]^hashes[i])&tagMask == 0 {
					ids[i], cursors[i], candidates = int32(slots[at])-1, at+1, append(candidates, i)
					break
				}
			}
		}
		f.candidates = candidates
	}
}

// screen returns the rows whose keys may be in t.
func (f *Finder) screen(t *Table, hashes []uint64) []int32 {
	if f.unscreened--; t.screen == nil || f.unscreened >= 0 {
		return vector.All(len(hashes))
	}
	f.passed, f.hits = vector.Resized(f.passed, len(hashes)), vector.Resized(f.hits, len(hashes))
	// In a loop of their own the tests do not wait for each other's cache misses.
	hits, screen := vector.NullBytes(f.hits), t.screen
	for i, hash := range hashes {
		hits[i] = screen.Test(hash)
	}
	passed := kernels.SelectMask(f.passed, f.hits, nil, true)
	if 4*len(passed) > 3*len(hashes) {
		f.unscreened = unscreenedBatches
	}
	return passed
}
