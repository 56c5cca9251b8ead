// Package hashtable numbers distinct keys, for joins and aggregations.
//
// A [Table] is flat and open-addressed. It works a batch at a time, in passes:
// find a slot by hash for every row, then check the keys a column at a time.
// That keeps loops tight, and lets the CPU overlap the rows' cache misses.
// Keys are equal as GROUP BY sees them: NULL equals NULL, and NaN equals NaN.
package hashtable

import (
	"math/bits"

	"shoal/catalog/types"
	"shoal/operators/bloom"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// Absent is the id of a key that is not in the table.
const Absent = -1

// A slot holds the high half of a hash over its key's id plus one, and is 0 if empty.
const tagMask = 0xffffffff_00000000

// cachedSlots is the size up to which a table is expected to stay in the CPU's cache.
const cachedSlots = 1 << 15

// A Table gives its keys the ids 0, 1, 2 and so on. Any number of finders
// may read it at once, while nothing is inserted.
type Table struct {
	account *memory.Account
	keys    *vector.Rows // nil for a table from [Over]
	columns []*vector.Vector
	hashes  []uint64
	slots   []uint64
	screen  bloom.Filter // nil unless the table is large and from [Over]
	search  search
	added   []int32
}

// New returns an empty table for keys of the given types.
func New(account *memory.Account, keys []types.Type) *Table {
	rows := vector.NewRows(account, keys)
	return &Table{account: account, keys: rows, columns: rows.Columns()}
}

// Len returns the number of keys.
func (t *Table) Len() int { return len(t.hashes) }

// Keys returns the keys' columns, by id.
func (t *Table) Keys() []*vector.Vector { return t.columns }

// KeyBytes returns the size of the keys.
func (t *Table) KeyBytes() int { return t.keys.Size() }

// CodedBytes returns [vector.Rows.CodedBytes] of the keys.
func (t *Table) CodedBytes() int { return t.keys.CodedBytes() }

// Hashes returns the keys' hashes, by id.
func (t *Table) Hashes() []uint64 { return t.hashes }

// Reserve makes room for n keys in all.
func (t *Table) Reserve(n int) (err error) {
	known := t.Len()
	if t.hashes, err = memory.Grow(t.account, t.hashes, max(n-known, 0)); err != nil {
		return err
	}
	t.hashes = t.hashes[:known]
	t.keys.Expect(n)
	return t.reserveSlots(n)
}

func (t *Table) reserveSlots(n int) error {
	if 2*n <= len(t.slots) {
		return nil
	}
	memory.Free(t.account, t.slots)
	slots, err := memory.Make[uint64](t.account, 1<<bits.Len(uint(2*n-1)))
	if t.slots = slots; err != nil {
		return err
	}
	mask := uint64(len(slots) - 1)
	for id, hash := range t.hashes {
		at := hash & mask
		for slots[at] != 0 {
			at = (at + 1) & mask
		}
		slots[at] = hash&tagMask | uint64(id+1)
	}
	return nil
}

// Insert sets ids[i] to the id of the i-th selected row of keys, which it adds
// if it is new. The hashes come from a [vector.Hasher].
func (t *Table) Insert(ids []int32, keys *vector.Batch, hashes []uint64) error {
	if err := t.reserveSlots(t.Len() + len(hashes)); err != nil {
		return err
	}
	s, rows := &t.search, keys.Selection()
	for pending := s.begin(t, hashes, vector.All(len(hashes))); len(pending) > 0; pending = s.verify(t, ids, keys) {
		known := t.Len()
		grown, err := memory.Grow(t.account, t.hashes, len(pending))
		if err != nil {
			return err
		}
		t.added = vector.Resized(t.added, len(pending))
		added := t.claim(pending, ids, rows, hashes, grown[known:])
		t.hashes = grown[:known+added]
		if err := t.keys.Append(&vector.Batch{Columns: keys.Columns, Len: keys.Len, Sel: t.added[:added]}); err != nil {
			return err
		}
	}
	return nil
}

// claim finds each pending row a slot with its tag, or takes an empty one, and returns how many it took.
func (t *Table) claim(pending, ids, rows []int32, hashes, newHashes []uint64) int {
	slots, mask, cursors := t.slots, uint64(len(t.slots)-1), t.search.cursors
	candidates, added, next := t.search.candidates[:0], 0, uint64(t.Len())
	for _, i := range pending {
		hash := hashes[i]
		for at := cursors[i] & mask; ; at = (at + 1) & mask {
			slot := slots[at]
			if slot == 0 {
				slots[at], ids[i] = hash&tagMask|(next+1), int32(next)
				t.added[added], newHashes[added] = rows[i], hash
				added, next = added+1, next+1
				break
			}
			if (slot^hash)&tagMask == 0 {
				ids[i], cursors[i], candidates = int32(slot)-1, at+1, append(candidates, i)
				break
			}
		}
	}
	t.search.candidates = candidates
	return added
}

// Free gives the memory back and leaves the table empty.
func (t *Table) Free() {
	t.keys.Free()
	memory.Free(t.account, t.hashes)
	memory.Free(t.account, t.slots)
	t.hashes, t.slots = nil, nil
}
