package aggregate

import (
	"golang.org/x/sync/errgroup"

	"shoal/catalog/sqlerr"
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
	if err := writers.Wait(); err != nil || a.loans != nil {
		return err
	}
	for _, w := range a.workers.All {
		w.coder.Free()
	}
	return nil
}

// writePile puts parts of one partition on disk, where there are only states.
func (a *Aggregation) writePile(p *pile, partition int, ps parts) error {
	g := newGroups(a.spec, a.holder.Account)
	defer g.free()
	for b, hashes := range p.batches(ps) {
		if p.reading == &a.merge {
			if err := a.disk.WriteHashed(partition, b.Columns, hashes); err != nil {
				return err
			}
			continue
		}
		if err := g.insert(p.reading, b, hashes); err != nil {
			return err
		}
		if err := a.writeStates(g, partition, vector.All(g.len())); err != nil {
			return err
		}
		g.free()
	}
	return nil
}

// writeGroups goes a cache's worth at a time, since every partition takes a pass over that.
func (a *Aggregation) writeGroups(g *groups) error {
	const stride = 16 * vector.BatchRows
	var order []int32
	for from, hashes := 0, g.table.Hashes(); from < len(hashes); from += stride {
		order = vector.Resized(order, min(stride, len(hashes)-from))
		starts := byPart(order, hashes[from:from+len(order)], from)
		for p := range spill.Fanout {
			first, end := starts.of(partsIn(p))
			if err := a.writeStates(g, p, order[first:end]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *Aggregation) writeStates(g *groups, partition int, ids []int32) error {
	return g.eachState(ids, func(b *vector.Batch, hashes []uint64) error {
		return a.disk.WriteHashed(partition, b.Columns, hashes)
	})
}
