// Package pipelinetest runs pipelines over batches in memory, for operators' tests.
package pipelinetest

import (
	"context"
	"slices"
	"testing"

	"shoal/catalog/types"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
	"shoal/operators/vector/vectortest"
)

const workers = 3

// Source returns a source with a morsel for each batch.
func Source(batches []*vector.Batch) pipeline.Source {
	source := new(pipeline.Morsels)
	for _, b := range batches {
		source.Add(func(_ int, out pipeline.Sink) error { return out.Push(b) })
	}
	return source
}

// Run pushes source through the operators into collector on several workers, and seals it.
func Run(t testing.TB, source pipeline.Source, collector pipeline.Collector, operators ...pipeline.Operator) error {
	cores := pipeline.NewScheduler(workers)
	if err := cores.Run(t.Context(), &pipeline.Pipeline{Source: source, Operators: operators, Collector: collector}); err != nil {
		return err
	}
	return collector.Seal(t.Context(), cores)
}

// Rows returns what comes of pushing source through the operators. Each morsel's rows keep their order.
func Rows(t testing.TB, source pipeline.Source, operators ...pipeline.Operator) [][]types.Value {
	t.Helper()
	var result Result
	if err := Run(t, source, &result, operators...); err != nil {
		t.Fatal(err)
	}
	return result.Rows
}

// A Result is a collector that keeps rows as values.
type Result struct {
	Rows   [][]types.Value
	locals pipeline.Locals[*[][]types.Value]
}

// Open implements [pipeline.Collector].
func (r *Result) Open() (pipeline.Sink, error) {
	rows := r.locals.Add(new([][]types.Value))
	return pipeline.SinkFunc(func(b *vector.Batch) error {
		*rows = append(*rows, vectortest.Rows(b)...)
		return nil
	}), nil
}

// Seal implements [pipeline.Collector].
func (r *Result) Seal(context.Context, *pipeline.Scheduler) error {
	for _, rows := range r.locals.All {
		r.Rows = slices.Concat(r.Rows, *rows)
	}
	return nil
}
