package aggregate

import (
	"slices"

	"shoal/operators/memory"
	"shoal/operators/vector"
)

const (
	partitionBits  = 6
	partitionCount = 1 << partitionBits
)

// partitions hold one worker's keys, states and hashes, apart by the top bits of the hash.
type partitions struct {
	account *memory.Account
	rows    [partitionCount]*vector.Rows
	hashes  [partitionCount][]uint64
	members [partitionCount][]int32
}

func newPartitions(spec Spec, account *memory.Account) *partitions {
	ps := &partitions{account: account}
	_, columns := spec.merging()
	for p := range ps.rows {
		ps.rows[p] = vector.NewRows(account, columns)
	}
	return ps
}

// add copies all of g. It goes a cache's worth at a time, since every partition takes a pass over that.
func (ps *partitions) add(g *groups) error {
	const stride = 16 * vector.BatchRows
	hashes, states := g.table.Hashes(), g.newMeasureReader(false)
	keys := make([]vector.Buffer, len(g.spec.Keys))
	for from := 0; from < len(hashes); from += stride {
		for id := from; id < min(from+stride, len(hashes)); id++ {
			p := hashes[id] >> (64 - partitionBits)
			ps.members[p] = append(ps.members[p], int32(id))
		}
		for p, members := range ps.members {
			for ids := range slices.Chunk(members, vector.BatchRows) {
				if err := ps.append(p, g, ids, keys, states); err != nil {
					return err
				}
			}
			ps.members[p] = members[:0]
		}
	}
	return nil
}

func (ps *partitions) append(p int, g *groups, ids []int32, keys []vector.Buffer, states *measureReader) (err error) {
	columns := make([]*vector.Vector, len(keys), len(ps.rows[p].Columns()))
	for k, key := range g.table.Keys() {
		columns[k] = keys[k].Take(key, ids)
	}
	if columns, err = states.read(ids, columns); err != nil {
		return err
	}
	known := len(ps.hashes[p])
	if ps.hashes[p], err = memory.Grow(ps.account, ps.hashes[p], len(ids)); err != nil {
		return err
	}
	vector.Gather(ps.hashes[p][known:], g.table.Hashes(), ids)
	return ps.rows[p].Append(&vector.Batch{Columns: columns, Len: len(ids)})
}

// drain merges partition p into g, and frees it.
func (ps *partitions) drain(p int, merge Spec, g *groups) error {
	hashes := ps.hashes[p]
	for b := range vector.Batches(ps.rows[p].Columns(), 0, len(hashes)) {
		if err := g.insert(merge, b, hashes[:b.Len]); err != nil {
			return err
		}
		hashes = hashes[b.Len:]
	}
	ps.rows[p].Free()
	memory.Free(ps.account, ps.hashes[p])
	return nil
}
