package join

import (
	"math/bits"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// How wide a range of keys each form may span: always, and for each right row.
const (
	slotsAlways, slotsPerRow = 1 << 17, 4
	ranksAlways, ranksPerRow = 1 << 22, 256
)

// denseKeys finds a single integer key by its distance from the least, in one of two forms.
// Each has one more position than the span needs, which stands for all keys out of range.
type denseKeys struct {
	least int64
	span  uint64
	// slots holds each key's number plus one.
	slots []int32
	// ranks is sixteen times smaller: for every 32 keys, a bit for each that is
	// there, and above those bits how many keys come before. A key's number is its rank.
	ranks []uint64
}

// measureDense returns the unbuilt map of t's key, or nil if it is not dense.
func measureDense(t *table) *denseKeys {
	key := t.key(0)
	if len(t.Keys) > 1 || key.Layout > vector.Int64 || t.Keys[0].NullsMatch && key.Nulls != nil {
		return nil
	}
	least, most := vector.Bounds(key)
	if span := uint64(most - least); least <= most && span < max(ranksAlways, ranksPerRow*uint64(key.Len)) {
		return &denseKeys{least: least, span: span}
	}
	return nil
}

func (m *denseKeys) build(account *memory.Account, ids []int32, key *vector.Vector) (_ keyMap, distinct int, err error) {
	var scratch vector.Buffer
	eachBatch := func(visit func(ids []int32, values []int64)) {
		rest := ids
		for b := range vector.Batches([]*vector.Vector{key}, 0, key.Len) {
			values, _ := scratch.Int64s(b.Columns[0], nil)
			visit(rest[:b.Len], values)
			rest = rest[b.Len:]
		}
	}
	if m.span < max(slotsAlways, slotsPerRow*uint64(key.Len)) {
		if m.slots, err = memory.Make[int32](account, int(m.span)+2); err != nil {
			return nil, 0, err
		}
		eachBatch(func(ids []int32, values []int64) { distinct = m.fillSlots(ids, values, distinct) })
		return m, distinct, nil
	}

	if m.ranks, err = memory.Make[uint64](account, int((m.span+1)/32)+1); err != nil {
		return nil, 0, err
	}
	eachBatch(m.setBits)
	for i, word := range m.ranks {
		m.ranks[i] |= uint64(distinct) << 32
		distinct += bits.OnesCount64(word)
	}
	find, rest := m.newFinder(), ids
	for b := range vector.Batches([]*vector.Vector{key}, 0, key.Len) {
		find(rest[:b.Len], b)
		rest = rest[b.Len:]
	}
	return m, distinct, nil
}

func (m *denseKeys) fillSlots(ids []int32, values []int64, distinct int) int {
	for i, x := range values {
		if ids[i] == absent {
			continue
		}
		slot := &m.slots[x-m.least]
		if *slot == 0 {
			distinct++
			*slot = int32(distinct)
		}
		ids[i] = *slot - 1
	}
	return distinct
}

func (m *denseKeys) setBits(ids []int32, values []int64) {
	for i, x := range values {
		if offset := uint64(x - m.least); ids[i] != absent {
			m.ranks[offset/32] |= 1 << (offset % 32)
		}
	}
}

func (m *denseKeys) newFinder() func([]int32, *vector.Batch) {
	var scratch, narrowed vector.Buffer
	return func(ids []int32, keys *vector.Batch) {
		v := scratch.Flat(keys.Columns[0], keys.Sel)
		switch v.Layout {
		case vector.Int8:
			findDense(m, ids, vector.Values[int8](v))
		case vector.Int16:
			findDense(m, ids, vector.Values[int16](v))
		case vector.Int32:
			findDense(m, ids, vector.Values[int32](v))
		case vector.Int64:
			findDense(m, ids, vector.Values[int64](v))
		default:
			low, _ := narrowed.Int64s(v, nil)
			findDense(m, ids, low)
			for i, x := range vector.Values[types.Int128](v) {
				if !x.IsInt64() {
					ids[i] = absent
				}
			}
		}
		for i, null := range vector.NullBytes(v.Nulls) {
			ids[i] |= -int32(null)
		}
	}
}

func findDense[T vector.Integer](m *denseKeys, ids []int32, values []T) {
	least, outside, slots, ranks := m.least, m.span+1, m.slots, m.ranks
	ids = ids[:len(values)]
	if slots != nil {
		for i, x := range values {
			ids[i] = slots[min(uint64(int64(x)-least), outside)] - 1
		}
		return
	}
	for i, x := range values {
		offset := min(uint64(int64(x)-least), outside)
		word := ranks[offset/32]
		upTo := uint32(word) << (31 - offset%32) // the key's bit is now the highest
		ids[i] = (int32(word>>32) + int32(bits.OnesCount32(upTo)) - 1) | ^(int32(upTo) >> 31)
	}
}
