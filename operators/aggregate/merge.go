package aggregate

import (
	"context"
	"slices"
	"sync/atomic"

	"shoal/catalog/types"
	"shoal/operators/lexicon"
	"shoal/operators/pipeline"
	"shoal/operators/spill"
	"shoal/operators/vector"
)

// need estimates the memory for merging states, were they all of different groups.
func (a *Aggregation) need(rows, bytes int64) int64 {
	const perGroup, perMeasure = 40, 24
	return 2*bytes + rows*int64(perGroup+perMeasure*len(a.spec.Measures))
}

// mergePartition puts out the groups of partition p, a part at a time unless they are few.
// Once any of them are on disk, the rest join them there.
func (a *Aggregation) mergePartition(ctx context.Context, p int, out pipeline.Sink) error {
	g, onDisk := newGroups(a.spec, a.scope.Account), false
	defer g.free()
	for all := partsIn(p); !onDisk && a.unmerged(p).from < all.to; g.free() {
		err := a.holder.Do(func() (err error) {
			onDisk, err = a.mergeNext(g, p)
			return err
		})
		if err == nil && !onDisk {
			err = g.emit(0, g.len(), a.spec.Step.Finishes(), out)
		}
		if err != nil {
			return err
		}
	}
	if onDisk {
		return a.mergeSpilled(ctx, a.disk.At(p), out)
	}
	return nil
}

// unmerged returns the parts of a partition for which the piles still stand.
func (a *Aggregation) unmerged(partition int) parts {
	ps := partsIn(partition)
	ps.from += a.partsMerged[partition]
	return ps
}

// mergeNext takes the next parts of a partition into g, or else puts all that are left on disk.
func (a *Aggregation) mergeNext(g *groups, partition int) (onDisk bool, err error) {
	var piles stack
	for _, w := range a.workers.All {
		piles = append(piles, w.piles...)
	}
	next := a.unmerged(partition)
	rows, bytes := piles.size(next)
	if onDisk = a.disk.At(partition).Rows > 0 || !a.fitsOneTable(rows, bytes); !onDisk && rows > cachedGroups/4 {
		next.to = next.from + 1
		rows, _ = piles.size(next)
	}
	a.partsMerged[partition] += next.to - next.from
	if !onDisk {
		err = piles.mergeInto(g, next, a.yield.expect(rows))
		a.yield.note(rows, g.len())
	}
	for i := 0; onDisk && err == nil && i < len(piles); i++ {
		err = a.writePile(piles[i], partition, next)
	}
	return onDisk, err
}

// fitsOneTable allows for codes, which may have to become strings.
func (a *Aggregation) fitsOneTable(rows, bytes int) bool {
	return bytes <= mostKeyBytes && (rows <= 3*mostKeyBytes/lexicon.LongestWord || !slices.ContainsFunc(a.spec.Keys, types.Type.IsBytes))
}

// A yield is how many groups the rows of a part have made. Since parts are alike, it tells what the next will need.
type yield struct{ rows, groups atomic.Int64 }

func (y *yield) note(rows, groups int) {
	y.rows.Add(int64(rows))
	y.groups.Add(int64(groups))
}

func (y *yield) expect(rows int) int {
	share := float64(y.groups.Load()) / float64(y.rows.Load()+1)
	return min(rows, int(float64(rows)*share*1.05), mostGroups)
}

// mergeSpilled splits a partition until its parts fit, or are a single group however many rows they have.
func (a *Aggregation) mergeSpilled(ctx context.Context, p *spill.Partition, out pipeline.Sink) error {
	if need, share := a.need(p.Rows, p.Bytes), a.scope.Account.Share(a.cores); need > share && !p.HasOneKey() {
		parts, err := p.Split(ctx, a.scope.Account, need, share)
		for i := 0; i < spill.Fanout && err == nil; i++ {
			err = a.mergeSpilled(ctx, parts.At(i), out)
		}
		return err
	}
	defer p.Discard()
	if p.Rows == 0 {
		return nil
	}
	g := newGroups(a.spec, a.scope.Account)
	defer g.free()
	if err := g.table.Reserve(int(min(p.Rows, cachedGroups))); err != nil {
		return err
	}
	var hasher vector.Hasher
	err := p.Each(ctx, func(b *vector.Batch) error { return g.insert(&a.merge, b, hasher.Hash(new(g.keysOf(b)))) })
	if err != nil {
		return err
	}
	return g.emit(0, g.len(), a.spec.Step.Finishes(), out)
}
