// Package pipeline pushes batches from a source, through operators, to a collector.
//
// A [Scheduler] runs a [Pipeline] on up to one worker for each core. Each worker
// opens its own sinks, so the hot path takes no lock, and gives its core back
// after each [Morsel], so that queries share the machine.
package pipeline

import (
	"context"
	"errors"

	"shoal/operators/vector"
)

// ErrEnough is what a sink returns to stop its pipeline early and successfully.
var ErrEnough = errors.New("no more rows are wanted")

// A Sink consumes one worker's batches, on that worker's goroutine.
type Sink interface {
	// Push borrows b until it returns, and does not change it. Within a
	// pipeline, b always has a selected row.
	Push(b *vector.Batch) error
}

// SinkFunc adapts a function to [Sink].
type SinkFunc func(b *vector.Batch) error

// Push calls f.
func (f SinkFunc) Push(b *vector.Batch) error { return f(b) }

// A Morsel is a few milliseconds of rows, which it pushes to out. Calls with
// the same worker number never overlap, so a source may keep state by it.
type Morsel func(worker int, out Sink) error

// A Source hands out morsels. It is safe for concurrent use.
type Source interface {
	// Next returns nil when no morsel is left. It holds no core, so it may wait.
	Next(ctx context.Context) (Morsel, error)
}

// An Operator turns each batch into any number of others, keeping no rows back.
type Operator interface {
	// Open returns a new worker's sink. It may be called concurrently.
	Open(next Sink) (Sink, error)
}

// A Collector ends pipelines. One that has output is also a [Source], to be
// read after Seal; if its rows are ordered, they are one morsel.
type Collector interface {
	// Open returns a new worker's sink. It may be called concurrently, any number of times.
	Open() (Sink, error)
	// Seal merges the workers' state. It is called once, after the last Push and
	// never after a failure. It holds no core: heavy work goes through [Scheduler.Each].
	Seal(ctx context.Context, cores *Scheduler) error
}

// A Pipeline is a source, the operators that its rows pass, and where they end.
type Pipeline struct {
	Source    Source
	Operators []Operator
	Collector Collector
	// Stats, unless nil, has an entry for the source, each operator and the collector.
	// The collector's gets only time, and so does any whose rows count elsewhere.
	Stats []Meter
}
