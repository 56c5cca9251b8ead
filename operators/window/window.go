// Package window computes functions over the rows around each row.
//
// A [Window] sorts its input by partition and order, notes where each partition
// and each group of peers begins, and cuts the rows into stretches of whole
// partitions that workers evaluate in parallel. No frame costs more than the
// logarithm of its size. The functions are declared in function.go.
package window

import (
	"context"
	"slices"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/sort"
	"shoal/operators/vector"
)

// A Spec describes functions over one partitioning and order, with columns given by position.
// Its output is the first Carried columns, and then a column for each call.
type Spec struct {
	Columns     []types.Type
	Carried     int
	PartitionBy []int
	OrderBy     []sort.Key
	Calls       []Call
}

// A Call is one function over a frame.
type Call struct {
	Name   string
	Args   []int
	Result types.Type
	Frame  Frame
	// Start and End matter where the frame's bound has an offset. For RANGE the
	// column is the ordering key already moved by it, and otherwise the offset itself.
	Start, End int
}

// A Window is a [pipeline.Collector] and then the [pipeline.Source] of its rows.
type Window struct {
	pipeline.Morsels
	spec    Spec
	account *memory.Account
	locals  pipeline.Locals[*vector.Rows]
	rows    *vector.Rows
}

// New returns a window that has seen no rows.
func New(spec Spec, account *memory.Account) *Window {
	return &Window{spec: spec, account: account, rows: vector.NewRows(account, spec.Columns)}
}

// Open implements [pipeline.Collector].
func (w *Window) Open() (pipeline.Sink, error) {
	return pipeline.SinkFunc(w.locals.Add(vector.NewRows(w.account, w.spec.Columns)).Append), nil
}

// What begins at a row. Where a partition does, a group of peers does too.
const (
	beginsNothing uint8 = iota
	beginsPeers
	beginsPartition
)

// Seal implements [pipeline.Collector].
func (w *Window) Seal(ctx context.Context, cores *pipeline.Scheduler) error {
	if err := cores.Each(ctx, 1, func(int) error { return w.rows.Absorb(w.locals.All...) }); err != nil {
		return err
	}
	var keys []sort.Key
	for _, column := range w.spec.PartitionBy {
		keys = append(keys, sort.Key{Column: column})
	}
	keys = append(keys, w.spec.OrderBy...)
	order, err := sort.Order(ctx, cores, w.account, w.rows, keys)
	if err != nil || len(order) == 0 {
		return err
	}
	begins, err := memory.Make[uint8](w.account, len(order))
	if err != nil {
		return err
	}
	begins[0] = beginsPartition
	err = cores.Each(ctx, len(order)/pipeline.MorselRows+1, func(i int) error {
		from, to := i*pipeline.MorselRows, min(len(order), (i+1)*pipeline.MorselRows+1)
		if from < to {
			w.findBeginnings(begins[from+1:to], order[from:to], keys)
		}
		return nil
	})
	for len(order) > 0 {
		n := min(len(order), pipeline.MorselRows)
		for n < len(order) && begins[n] != beginsPartition {
			n++
		}
		s := &stretch{Window: w, order: order[:n], begins: begins[:n]}
		w.Add(func(_ int, out pipeline.Sink) error { return s.push(out) })
		order, begins = order[n:], begins[n:]
	}
	return err
}

// findBeginnings sets begins[i] by how row order[i+1] differs from row order[i].
func (w *Window) findBeginnings(begins []uint8, order []int32, keys []sort.Key) {
	var comparer sort.Comparer
	for chunk := range slices.Chunk(begins, vector.BatchRows) {
		for k, key := range keys {
			column, what := w.rows.Columns()[key.Column], beginsPeers
			if k < len(w.spec.PartitionBy) {
				what = beginsPartition
			}
			for i, result := range comparer.Compare(key, column, order[:len(chunk)], column, order[1:len(chunk)+1]) {
				chunk[i] = max(chunk[i], uint8(result&1)*what)
			}
		}
		order = order[len(chunk):]
	}
}
