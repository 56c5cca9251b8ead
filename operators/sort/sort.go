// Package sort orders rows.
//
// [Order] is a radix sort over keys that it turns into 64-bit words, as few as
// their ranges allow, looking at a later word only where the earlier ones tie.
// A [Sort] collects rows and puts them out in that order. With a limit, each worker
// keeps only its best rows, and drops on sight those that cannot beat them.
// Rows that do not fit in memory go to disk as sorted runs, which are then merged.
package sort

import (
	"context"
	"sync"

	"shoal/catalog/types"
	"shoal/operators/lexicon"
	"shoal/operators/pipeline"
	"shoal/operators/spill"
	"shoal/operators/vector"
)

// A Key is one term of an ordering. NaN is greater than every number.
type Key struct {
	Column     int
	Descending bool
	NullsFirst bool
}

// A Spec describes a sort.
type Spec struct {
	Columns []types.Type
	Keys    []Key
	// Limit, unless 0, is how many rows are wanted.
	Limit int64
}

// A Sort is a [pipeline.Collector] and then a [pipeline.Source] of one morsel.
type Sort struct {
	pipeline.Morsels
	spec  Spec
	scope spill.Scope
	rows  *spill.Rows

	file *spill.File
	mu   sync.Mutex
	runs []*spill.Run

	keepers pipeline.Locals[*keeper]
}

// New returns a sort that has seen no rows.
func New(spec Spec, scope spill.Scope) *Sort {
	s := &Sort{spec: spec, scope: scope, file: scope.Space.NewFile(spec.Columns)}
	s.rows = spill.NewRows(scope.Account, spec.Columns, Overhead, s.writeRun)
	return s
}

// Open implements [pipeline.Collector].
func (s *Sort) Open() (pipeline.Sink, error) {
	if s.spec.Limit == 0 {
		return s.openKeeper(), nil
	}
	return &topRows{Sort: s, local: s.rows.Open()}, nil
}

// Seal implements [pipeline.Collector].
func (s *Sort) Seal(ctx context.Context, cores *pipeline.Scheduler) error {
	rows, order, err := s.Finish(ctx, cores)
	s.Add(func(_ int, out pipeline.Sink) error {
		if rows == nil {
			return s.Merge(ctx, out)
		}
		return gatherAhead(ctx, cores, rows, order, out)
	})
	return err
}

// Finish is Seal for a caller that reads the rows itself. It returns them and their
// order if they are in memory. Otherwise it returns nil, and they come from [Sort.Merge].
func (s *Sort) Finish(ctx context.Context, cores *pipeline.Scheduler) (rows *vector.Rows, order []int32, err error) {
	if err := s.rows.Pin(); err != nil {
		return nil, nil, err
	}
	err = cores.Each(ctx, 1, func(int) (err error) {
		if err := lexicon.Share(s.coders(), s.held); err != nil {
			return err
		}
		rows, err = s.rows.Gather()
		return err
	})
	if rows == nil || err != nil {
		return nil, nil, err
	}
	order, err = Order(ctx, cores, s.scope.Account, rows, s.spec.Keys)
	loans := lexicon.Lend(s.coders())
	for _, column := range rows.Columns() {
		*column = *loans.View(column)
	}
	return rows, s.wanted(order, 0), err
}

// wanted returns as much of order as is within the limit, if so many rows come before it.
func (s *Sort) wanted(order []int32, before int64) []int32 {
	if s.spec.Limit == 0 {
		return order
	}
	return order[:min(int64(len(order)), s.spec.Limit-before)]
}
