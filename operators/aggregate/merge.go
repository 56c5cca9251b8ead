package aggregate

import (
	"context"

	"golang.org/x/sync/errgroup"

	"shoal/catalog/sqlerr"
	"shoal/operators/pipeline"
	"shoal/operators/spill"
	"shoal/operators/vector"
)

// spill moves all groups to disk. The one group of an aggregation with no keys stays.
func (a *Aggregation) spill() error {
	if len(a.spec.Keys) == 0 {
		return nil
	}
	a.merged = nil
	var writers errgroup.Group // they stand in for the workers, who wait
	for _, w := range a.workers.All {
		writers.Go(func() (err error) {
			defer sqlerr.Recover(&err)
			return w.spill()
		})
	}
	return writers.Wait()
}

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
		var pieces []*partitions
		rows, bytes := 0, 0
		for _, w := range a.workers.All {
			pieces = append(pieces, w.partitions)
			rows, bytes = rows+w.partitions.rows[p].Len(), bytes+w.partitions.rows[p].Size()
		}
		onDisk = a.disk.At(p).Rows > 0 || bytes > mostKeyBytes
		merge, _ := a.spec.merging()
		err := g.table.Reserve(min(rows, cachedGroups))
		for i := 0; i < len(pieces) && err == nil; i++ {
			if onDisk {
				err = pieces[i].spill(p, a.disk)
			} else {
				err = pieces[i].drain(p, merge, g)
			}
		}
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
	merge, _ := a.spec.merging()
	err := p.Each(ctx, func(b *vector.Batch) error { return g.insert(merge, b, hasher.Hash(new(g.keysOf(b)))) })
	if err != nil {
		return err
	}
	return g.emit(0, g.len(), a.spec.Step.Finishes(), out)
}
