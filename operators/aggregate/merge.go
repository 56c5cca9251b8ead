package aggregate

import (
	"cmp"
	"context"

	"shoal/operators/pipeline"
	"shoal/operators/spill"
	"shoal/operators/vector"
)

// need estimates the memory for merging states, were they all of different groups.
func (a *Aggregation) need(rows, bytes int64) int64 {
	const perGroup, perMeasure = 40, 24
	return 2*bytes + rows*int64(perGroup+perMeasure*len(a.spec.Measures))
}

// mergePartition puts out the groups of partition p. If any of them are on disk, the rest join them there.
func (a *Aggregation) mergePartition(ctx context.Context, p int, out pipeline.Sink) error {
	g, onDisk := newGroups(a.spec, a.scope.Account), false
	defer g.free()
	err := a.holder.Do(func() error {
		a.begun[p] = true
		var piles []*pile
		rows, bytes := 0, 0
		for _, w := range a.workers.All {
			piles = append(piles, w.piles...)
		}
		for _, pile := range piles {
			moreRows, moreBytes := pile.size(p)
			rows, bytes = rows+moreRows, bytes+moreBytes
		}
		if len(a.loans) > 0 {
			bytes = max(bytes, rows*longestWord/3) // codes may have to become strings, which must fit a column
		}
		onDisk = a.disk.At(p).Rows > 0 || bytes > mostKeyBytes
		var err error
		if !onDisk {
			err = g.reserve(min(rows, cmp.Or(int(a.lastGroups.Load())*17/16, cachedGroups)))
		}
		for i := 0; i < len(piles) && err == nil; i++ {
			if onDisk {
				err = a.writePile(piles[i], p)
			} else {
				err = piles[i].mergeInto(g, p)
			}
		}
		a.lastGroups.Store(int64(g.len()))
		return err
	})
	switch {
	case err != nil:
		return err
	case onDisk:
		g.free()
		return a.mergeSpilled(ctx, a.disk.At(p), out)
	}
	return g.emit(0, g.len(), a.spec.Step.Finishes(), out)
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
