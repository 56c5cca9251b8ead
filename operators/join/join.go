// Package join pairs the rows of two inputs.
//
// A [Join] first collects its right input and indexes it by key: directly where
// the key is a dense integer, and by hash otherwise. Then it is an operator that
// the left input passes. Right columns come out as dictionaries over the
// collected rows, so they cost nothing until they are read; and where keys
// are unique, left columns are not copied either.
//
// Where many right rows share a key, or there is no key, they are also sorted by a value
// that the condition bounds, so that a left row finds its pairs by a search. See [Ranges].
//
// If the right rows do not fit in memory, both inputs go to disk in partitions,
// which are joined one at a time once the left input has ended.
package join

import (
	"context"
	"sync"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/pipeline"
	"shoal/operators/spill"
	"shoal/operators/vector"
)

// A Spec describes a join. Its fields mean what those of a plan's join do.
type Spec struct {
	Kind Kind
	// Left and Right are the columns of the inputs' batches.
	Left, Right []expr.Column
	Keys        []Key
	Condition   *expr.Expr
	Test        *expr.Expr
	NullAware   bool
	// Output is any of the columns that the kind puts out. One that is in neither input is the mark.
	Output []expr.Column
	// Lasting lets further left inputs be probed, each after the Rest of the one before. The kind must not track right rows.
	Lasting bool

	ranges Ranges // of Condition
}

// A Key equates a left and a right column, which are given by position.
type Key struct {
	Left, Right int
	NullsMatch  bool
}

// needsPairs reports whether it matters which right rows a left row finds, and not only whether it finds any.
func (s *Spec) needsPairs() bool {
	return s.Condition != nil || s.Test != nil || !s.Kind.pairsLeftOnce()
}

// overhead estimates the bytes that the index takes for each right row.
func (s *Spec) overhead() int64 {
	bytes := 20 + 16*int64(len(s.Keys))
	if len(s.ranges.Bounds) > 0 {
		bytes += orderOverhead
	}
	return bytes
}

func typesOf(columns []expr.Column) []types.Type {
	columnTypes := make([]types.Type, len(columns))
	for i, c := range columns {
		columnTypes[i] = c.Type
	}
	return columnTypes
}

// A Join is the [pipeline.Collector] of its right input. Once it is sealed,
// its rows come from [Join.Probe] and then from [Join.Rest].
type Join struct {
	spec  Spec
	scope spill.Scope
	right *spill.Rows

	// table is nil if the right rows have spilled. That may happen until settle is called.
	table   *table
	settle  func() error
	spilled *spilled
}

// New returns a join that has collected nothing.
func New(spec Spec, scope spill.Scope) *Join {
	spec.ranges = FindRanges(spec.Condition, expr.SetOf(spec.Left...), expr.SetOf(spec.Right...))
	j := &Join{spec: spec, scope: scope, spilled: newSpilled(spec, scope)}
	j.right = spill.NewRows(scope.Account, typesOf(spec.Right), spec.overhead(), j.spilled.writeRight)
	j.settle = sync.OnceValue(func() error {
		err := j.right.Pin()
		if j.right.Spilled() {
			j.table = nil
		}
		return err
	})
	return j
}

// Open implements [pipeline.Collector].
func (j *Join) Open() (pipeline.Sink, error) { return j.right.Open(), nil }

// Seal implements [pipeline.Collector].
func (j *Join) Seal(ctx context.Context, cores *pipeline.Scheduler) error {
	j.spilled.cores = cores.Workers()
	unnumbered := 0
	err := j.build(ctx, cores, func() error {
		rows, err := j.right.Gather()
		if rows == nil {
			return err
		}
		if j.table, err = beginTable(&j.spec, j.right.Derived, rows); err == nil {
			unnumbered = j.table.index.unnumbered
		}
		return err
	})
	if err != nil {
		return err
	}
	err = cores.Each(ctx, (unnumbered+pipeline.MorselRows-1)/pipeline.MorselRows, func(i int) error {
		return j.right.Do(func() error {
			if !j.right.Spilled() {
				j.table.index.number(i*pipeline.MorselRows, min(unnumbered, (i+1)*pipeline.MorselRows))
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	return j.build(ctx, cores, func() error {
		if j.right.Spilled() {
			return nil
		}
		j.table.keepSmallColumns()
		return j.table.finish()
	})
}

// build does a step of Seal on one core. If memory runs out, the rows go to disk instead.
func (j *Join) build(ctx context.Context, cores *pipeline.Scheduler, step func() error) error {
	return cores.Each(ctx, 1, func(int) error {
		return j.right.Do(func() error {
			if err := step(); j.table == nil || !sqlerr.Is(err, sqlerr.OutOfMemory) {
				return err
			}
			return j.right.Spill()
		})
	})
}

// EachKey calls visit with the right rows' values of key k, in one or more flat
// vectors. It is called after Seal, and not during Rest.
func (j *Join) EachKey(ctx context.Context, k int, visit func(*vector.Vector)) error {
	onDisk := false
	err := j.right.Do(func() error {
		if onDisk = j.right.Spilled(); !onDisk {
			visit(j.table.key(k))
		}
		return nil
	})
	for p := 0; onDisk && p < spill.Fanout && err == nil; p++ {
		err = j.spilled.right.At(p).Each(ctx, func(b *vector.Batch) error {
			visit(b.Columns[j.spec.Keys[k].Right])
			return nil
		})
	}
	return err
}

// InMemory reports, after Seal, whether the right rows are in memory. If so, they stay there.
func (j *Join) InMemory() bool { return j.settle() == nil && j.table != nil }

// Probe returns the operator that left rows pass, after Seal.
func (j *Join) Probe() pipeline.Operator { return probeOperator{j} }

type probeOperator struct{ *Join }

func (o probeOperator) Open(next pipeline.Sink) (pipeline.Sink, error) {
	if err := o.settle(); err != nil {
		return nil, err
	}
	if o.table == nil {
		return o.spilled.openLeft(), nil
	}
	return newProbe(o.table, next)
}

// Rest returns the source of the rows that Probe did not put out: right rows
// on their own, or all if the join has spilled. It is called once every left row has been probed.
func (j *Join) Rest(ctx context.Context) (pipeline.Source, error) {
	if err := j.settle(); err != nil {
		return nil, err
	}
	if j.table == nil {
		return j.spilled.source(ctx)
	}
	rest := new(pipeline.Morsels)
	if j.spec.Kind.TracksRight() {
		rest.AddRanges(j.table.right.Len(), j.table.pushRight)
	}
	return rest, nil
}
