// Package window computes functions over the rows around each row.
//
// A [Window] sorts its input by partition and order, notes where each partition
// and each group of peers begins, and cuts the rows into stretches of whole
// partitions that workers evaluate in parallel. No frame costs more merges of states
// than the logarithm of its size. The functions are declared in function.go.
//
// If the sort spills, stretches are cut from its rows as they are merged. A
// partition that is itself too long for memory is evaluated from disk.
package window

import (
	"context"
	"slices"

	"shoal/catalog/types"
	"shoal/operators/aggregate"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/sort"
	"shoal/operators/spill"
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
	// Top, unless 0, allows rows to be left out that so many of their partition come before. There is an order then.
	Top int
}

// A Call is one function over a frame.
type Call struct {
	Name   string
	Args   []int
	Result types.Type
	Options
	Frame Frame
	// Start and End matter where the frame's bound has an offset. For RANGE the
	// column is the ordering key already moved by it, and otherwise the offset itself.
	Start, End int
}

// Options are what a call says besides its arguments and its frame.
type Options struct {
	// IgnoreNulls has a function that picks a row pass over those in which its first argument is NULL.
	IgnoreNulls bool
	// Distinct has an aggregate count equal arguments once.
	Distinct bool
	// Order is that of [aggregate.Function.OrderedBy]. Its keys follow the arguments.
	Order []aggregate.Direction
	// Filtered is set if last of all comes a condition, which must be TRUE for a row to count.
	Filtered bool
}

// A Window is a [pipeline.Collector] and then the [pipeline.Source] of its rows.
type Window struct {
	pipeline.Morsels
	spec   Spec
	scope  spill.Scope
	keys   []sort.Key // of the partition, and then of the order
	sorted *sort.Sort
	// contending is the memory for [Spec.Top].
	contending *memory.Account
}

// New returns a window that has seen no rows.
func New(spec Spec, scope spill.Scope) *Window {
	w := &Window{spec: spec, scope: scope, contending: scope.Account.Spare()}
	for _, column := range spec.PartitionBy {
		w.keys = append(w.keys, sort.Key{Column: column})
	}
	w.keys = append(w.keys, spec.OrderBy...)
	w.sorted = sort.New(sort.Spec{Columns: spec.Columns, Keys: w.keys}, scope)
	return w
}

// Open implements [pipeline.Collector].
func (w *Window) Open() (pipeline.Sink, error) {
	sink, err := w.sorted.Open()
	if w.spec.Top > 0 {
		sink = w.openContenders(sink)
	}
	return sink, err
}

// What begins at a row. Where a partition does, a group of peers does too.
const (
	beginsNothing uint8 = iota
	beginsPeers
	beginsPartition
)

// Seal implements [pipeline.Collector].
func (w *Window) Seal(ctx context.Context, cores *pipeline.Scheduler) error {
	w.contending.Close()
	rows, order, err := w.sorted.Finish(ctx, cores)
	if rows == nil && err == nil {
		w.Add(func(_ int, out pipeline.Sink) error { return w.pushMerged(ctx, out) })
	}
	if err != nil || len(order) == 0 {
		return err
	}
	all := sortedRows{columns: rows.Columns(), order: order}
	if all.begins, err = memory.Make[uint8](w.scope.Account, len(order)); err != nil {
		return err
	}
	all.begins[0] = beginsPartition
	err = cores.Each(ctx, len(order)/pipeline.MorselRows+1, func(i int) error {
		from, to := i*pipeline.MorselRows, min(len(order), (i+1)*pipeline.MorselRows+1)
		if from < to {
			w.findBeginnings(all.slice(from, to))
		}
		return nil
	})
	share, rowBytes := w.scope.Account.Share(cores.Workers()), w.evaluationBytes(rows)
	for from := 0; from < len(order); {
		part := all.cut(from, int(min(share/rowBytes+1, pipeline.MorselRows)))
		from += len(part.order)
		if len(part.order) > pipeline.MorselRows && 4*int64(len(part.order)) < share && !slices.ContainsFunc(w.spec.Calls, needsWholePartition) {
			w.addPieces(part)
			continue
		}
		// As many stretches of this size as there can be may be evaluated at once.
		atOnce := int64(min(cores.Workers(), len(order)/len(part.order)))
		w.Add(func(_ int, out pipeline.Sink) error {
			need := int64(len(part.order)) * rowBytes
			// A call may keep two copies of a column, or three states for each row.
			overflows := vector.TooLong(rows, rows) || len(part.order) > mostRows
			if need > share && (overflows || need > w.scope.Account.Slack()/atOnce) && part.isOnePartition() {
				return w.pushViaDisk(part, out)
			}
			return w.push(part, out)
		})
	}
	return err
}

// evaluationBytes estimates the memory that evaluating takes for each of the rows.
func (w *Window) evaluationBytes(rows *vector.Rows) int64 {
	const peerBytes, stateBytes = 4, 32
	size := peerBytes
	for _, call := range w.spec.Calls {
		for _, arg := range call.Args {
			bytes := rows.Columns()[arg].Size()
			if rows.Columns()[arg].Dict != nil {
				bytes += rows.CodedBytes()
			}
			size += bytes/max(1, rows.Len()) + 1
		}
		if _, special := definitions[call.Name]; !special && call.Frame.Start == UnboundedPreceding {
			size += stateBytes
		} else if !special {
			size += 3 * stateBytes
		}
	}
	return int64(size)
}

// findBeginnings says, of every row but the first, how it differs from the one before.
func (w *Window) findBeginnings(s sortedRows) {
	var comparer sort.Comparer
	order := s.order
	for chunk := range slices.Chunk(s.begins[1:], vector.BatchRows) {
		for k, key := range w.keys {
			column, what := s.columns[key.Column], beginsPeers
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
