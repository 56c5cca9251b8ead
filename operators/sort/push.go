package sort

import (
	"context"
	"slices"

	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// aheadBytes is about how much is gathered before any of it is pushed.
const aheadBytes = 4 << 20

func pushInOrder(rows *vector.Rows, order []int32, out pipeline.Sink) error {
	for b := range vector.Gathered(rows.Columns(), order) {
		if err := out.Push(b); err != nil {
			return err
		}
	}
	return nil
}

// gatherAhead is pushInOrder for a morsel, with all cores gathering. That is most of the work, as every value is a cache miss.
func gatherAhead(ctx context.Context, cores *pipeline.Scheduler, rows *vector.Rows, order []int32, out pipeline.Sink) error {
	batchBytes := (rows.Size()/max(rows.Len(), 1) + 1) * vector.BatchRows
	ahead := min(aheadBytes/batchBytes, 32)
	if len(order) <= pipeline.MorselRows || ahead < 2 || cores.Workers() == 1 {
		return pushInOrder(rows, order, out)
	}
	batches, gatherers := make([]vector.Batch, ahead), make([]vector.Gatherer, ahead)
	for some := range slices.Chunk(order, ahead*vector.BatchRows) {
		chunks := slices.Collect(slices.Chunk(some, vector.BatchRows))
		gather := func(i int) error {
			batches[i] = vector.Batch{Columns: batches[i].Columns[:0], Len: len(chunks[i])}
			gatherers[i].Reset()
			for _, column := range rows.Columns() {
				batches[i].Columns = append(batches[i].Columns, gatherers[i].Take(column, chunks[i]))
			}
			return nil
		}
		err := cores.Wait(func() error { return cores.Each(ctx, len(chunks), gather) })
		for i := 0; i < len(chunks) && err == nil; i++ {
			err = out.Push(&batches[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}
