// Package sort orders rows.
//
// [Order] is a radix sort over keys that it turns into 64-bit words, as few as
// their ranges allow, looking at a later word only where the earlier ones tie.
// A [Sort] collects rows and puts them out in that order. With a limit, each worker
// keeps only its best rows, and drops on sight those that cannot beat them.
package sort

import (
	"context"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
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
	spec    Spec
	account *memory.Account
	locals  pipeline.Locals[*vector.Rows]
}

// New returns a sort that has seen no rows.
func New(spec Spec, account *memory.Account) *Sort { return &Sort{spec: spec, account: account} }

// Open implements [pipeline.Collector].
func (s *Sort) Open() (pipeline.Sink, error) {
	rows := s.locals.Add(vector.NewRows(s.account, s.spec.Columns))
	if s.spec.Limit == 0 {
		return pipeline.SinkFunc(rows.Append), nil
	}
	return &topRows{Sort: s, rows: rows}, nil
}

// Seal implements [pipeline.Collector].
func (s *Sort) Seal(ctx context.Context, cores *pipeline.Scheduler) error {
	rows := vector.NewRows(s.account, s.spec.Columns)
	if err := cores.Each(ctx, 1, func(int) error { return rows.Absorb(s.locals.All...) }); err != nil {
		return err
	}
	order, err := Order(ctx, cores, s.account, rows, s.spec.Keys)
	if s.spec.Limit > 0 {
		order = order[:min(int64(len(order)), s.spec.Limit)]
	}
	s.Add(func(_ int, out pipeline.Sink) error {
		for b := range vector.Gathered(rows.Columns(), order) {
			if err := out.Push(b); err != nil {
				return err
			}
		}
		return nil
	})
	return err
}
