package window

import (
	"context"

	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// A cutter takes rows in their order, and evaluates them as their partitions end.
type cutter struct {
	*Window
	out    pipeline.Sink
	budget int64
	rows   *vector.Rows
	// long, unless nil, has the partition under way. Its last row so far is the first of rows, to compare the next with.
	long *longPartition
}

func (w *Window) pushMerged(ctx context.Context, out pipeline.Sink) error {
	account := w.scope.Account
	c := &cutter{Window: w, out: out, budget: account.Share(2), rows: vector.NewRows(account, w.spec.Columns)}
	if err := w.sorted.Merge(ctx, c); err != nil || c.rows.Len() == 0 {
		return err
	}
	return c.drain(true)
}

func (c *cutter) Push(b *vector.Batch) error {
	if err := c.rows.Append(b); err != nil {
		return err
	}
	if int64(c.rows.Size())+int64(c.rows.Len())*c.evaluationBytes(c.rows) < c.budget {
		return nil
	}
	return c.drain(false)
}

// drain puts out the partitions that have ended. If the one under way fills memory alone, it goes to disk.
func (c *cutter) drain(ended bool) (err error) {
	n, account := c.rows.Len(), c.scope.Account.Part()
	defer account.Close()
	all := sortedRows{columns: c.rows.Columns()}
	if all.order, err = memory.Grow[int32](account, nil, n); err != nil {
		return err
	}
	if all.begins, err = memory.Make[uint8](account, n); err != nil {
		return err
	}
	for i := range all.order {
		all.order[i] = int32(i)
	}
	all.begins[0] = beginsPartition
	c.findBeginnings(all)

	from, to := 0, n
	if !ended {
		to = all.lastPartition()
	}
	switch {
	case c.long != nil:
		from = all.nextPartition(1)
		err = c.long.add(all.slice(1, from))
	case to == 0:
		c.long = c.newLongPartition()
		err = c.long.add(all)
	}
	if err != nil {
		return err
	}
	if to == 0 {
		return c.rows.Retain(all.order[n-1:])
	}
	if c.long != nil {
		if err := c.long.push(c.out); err != nil {
			return err
		}
		c.long = nil
	}
	if from < to {
		if err := c.push(all.slice(from, to), c.out); err != nil {
			return err
		}
	}
	return c.rows.Retain(all.order[to:])
}
