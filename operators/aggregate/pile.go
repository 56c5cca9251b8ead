package aggregate

import (
	"iter"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/spill"
	"shoal/operators/vector"
)

// A pile is a cache's worth of rows with the hashes of their keys, which wait to be merged a partition at a time.
type pile struct {
	account *memory.Account
	// reading says how the rows are taken into groups: they are states, or input that was not worth grouping.
	reading *Spec
	rows    *vector.Rows
	hashes  []uint64
	// Once the pile is in order, partition p is the rows from starts[p] up to starts[p+1].
	starts partitionStarts
}

type partitionStarts [spill.Fanout + 1]int

// byPartition sets order to the positions of hashes plus first, in the order of their [spill.PartitionOf].
func byPartition(order []int32, hashes []uint64, first int) (starts partitionStarts) {
	for _, hash := range hashes {
		starts[spill.PartitionOf(hash)+1]++
	}
	for p := range spill.Fanout {
		starts[p+1] += starts[p]
	}
	next := starts
	for i, hash := range hashes {
		at := &next[spill.PartitionOf(hash)]
		order[*at] = int32(first + i)
		*at++
	}
	return starts
}

func newPile(account *memory.Account, reading *Spec, columns []types.Type, expected int) (_ *pile, err error) {
	p := &pile{account: account, reading: reading, rows: vector.NewRows(account, columns)}
	p.rows.Expect(expected)
	p.hashes, err = memory.Grow[uint64](account, nil, expected)
	p.hashes = p.hashes[:0]
	return p, err
}

func (p *pile) add(b *vector.Batch, hashes []uint64) (err error) {
	known := len(p.hashes)
	if p.hashes, err = memory.Grow(p.account, p.hashes, len(hashes)); err != nil {
		return err
	}
	copy(p.hashes[known:], hashes)
	return p.rows.Append(b)
}

// sort puts the rows in order, and keeps that which they have within each partition.
func (p *pile) sort(order []int32) error {
	p.starts = byPartition(order, p.hashes, 0)
	hashes, err := memory.Grow[uint64](p.account, nil, len(order))
	if err != nil {
		return err
	}
	vector.Gather(hashes, p.hashes, order)
	memory.Free(p.account, p.hashes)
	p.hashes = hashes
	return p.rows.Retain(order)
}

// size returns the rows in a partition, and their bytes.
func (p *pile) size(partition int) (rows, bytes int) {
	from, to := p.starts[partition], p.starts[partition+1]
	for _, column := range p.rows.Columns() {
		if from < to {
			bytes += new(column.Slice(from, to)).Size()
		}
	}
	return to - from, bytes
}

// batches yields the rows of a partition, with their hashes.
func (p *pile) batches(partition int) iter.Seq2[*vector.Batch, []uint64] {
	return func(yield func(*vector.Batch, []uint64) bool) {
		from := p.starts[partition]
		for b := range vector.Batches(p.rows.Columns(), from, p.starts[partition+1]) {
			if !yield(b, p.hashes[from:from+b.Len]) {
				return
			}
			from += b.Len
		}
	}
}

// mergeInto takes the rows of a partition into g.
func (p *pile) mergeInto(g *groups, partition int) error {
	for b, hashes := range p.batches(partition) {
		if err := g.insert(p.reading, b, hashes); err != nil {
			return err
		}
	}
	return nil
}

func (p *pile) free() {
	p.rows.Free()
	memory.Free(p.account, p.hashes)
}
