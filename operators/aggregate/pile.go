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
	// Once the pile is in order, part p is the rows from starts[p] up to starts[p+1].
	starts partStarts
}

// A part is the keys whose hashes begin alike. Those of a partition are merged one by one, so that their groups fit the CPU's cache.
const (
	partBits          = 8
	allParts          = 1 << partBits
	partsPerPartition = allParts / spill.Fanout
)

// parts are those from one up to but not including another.
type parts struct{ from, to int }

func partsIn(partition int) parts {
	return parts{partition * partsPerPartition, (partition + 1) * partsPerPartition}
}

type partStarts [allParts + 1]int32

// byPart sets order to the positions of hashes plus first, in the order of their parts.
func byPart(order []int32, hashes []uint64, first int) (starts partStarts) {
	for _, hash := range hashes {
		starts[hash>>(64-partBits)+1]++
	}
	for p := range allParts {
		starts[p+1] += starts[p]
	}
	next := starts
	for i, hash := range hashes {
		at := &next[hash>>(64-partBits)]
		order[*at] = int32(first + i)
		*at++
	}
	return starts
}

func (s *partStarts) of(ps parts) (from, to int) { return int(s[ps.from]), int(s[ps.to]) }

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

// sort puts the rows in order, and keeps that which they have within each part.
func (p *pile) sort(order []int32) error {
	p.starts = byPart(order, p.hashes, 0)
	hashes, err := memory.Grow[uint64](p.account, nil, len(order))
	if err != nil {
		return err
	}
	vector.Gather(hashes, p.hashes, order)
	memory.Free(p.account, p.hashes)
	p.hashes = hashes
	return p.rows.Retain(order)
}

// size returns the rows in some parts, and their bytes.
func (p *pile) size(ps parts) (rows, bytes int) {
	from, to := p.starts.of(ps)
	for _, column := range p.rows.Columns() {
		if from < to {
			bytes += new(column.Slice(from, to)).Size()
		}
	}
	return to - from, bytes
}

// batches yields the rows of some parts, with their hashes.
func (p *pile) batches(ps parts) iter.Seq2[*vector.Batch, []uint64] {
	return func(yield func(*vector.Batch, []uint64) bool) {
		from, to := p.starts.of(ps)
		for b := range vector.Batches(p.rows.Columns(), from, to) {
			if !yield(b, p.hashes[from:from+b.Len]) {
				return
			}
			from += b.Len
		}
	}
}

func (p *pile) free() {
	p.rows.Free()
	memory.Free(p.account, p.hashes)
}

// A stack is piles that are in order, the oldest first.
type stack []*pile

func (s stack) size(ps parts) (rows, bytes int) {
	for _, p := range s {
		moreRows, moreBytes := p.size(ps)
		rows, bytes = rows+moreRows, bytes+moreBytes
	}
	return rows, bytes
}

// mergeInto takes the rows of some parts into g, which is empty and will have about so many groups.
func (s stack) mergeInto(g *groups, ps parts, expected int) error {
	if err := g.reserve(expected); err != nil {
		return err
	}
	for _, p := range s {
		for b, hashes := range p.batches(ps) {
			if err := g.insert(p.reading, b, hashes); err != nil {
				return err
			}
		}
	}
	return nil
}
