package pipeline

import (
	"context"
	"sync"
	"sync/atomic"

	"shoal/operators/vector"
)

// MorselRows is how many rows already in memory make a morsel.
const MorselRows = 32 * vector.BatchRows

// Morsels is a source of morsels that are all known before the first is taken.
// A collector embeds it, and fills it in Seal.
type Morsels struct {
	list  []Morsel
	taken atomic.Int64
}

// Add appends a morsel.
func (m *Morsels) Add(morsel Morsel) { m.list = append(m.list, morsel) }

// AddRanges appends morsels that between them emit the rows below n.
func (m *Morsels) AddRanges(n int, emit func(from, to int, out Sink) error) {
	for from := 0; from < n; from += MorselRows {
		m.Add(func(_ int, out Sink) error { return emit(from, min(n, from+MorselRows), out) })
	}
}

// Next implements [Source].
func (m *Morsels) Next(context.Context) (Morsel, error) {
	if i := int(m.taken.Add(1)) - 1; i < len(m.list) {
		return m.list[i], nil
	}
	return nil, nil
}

// PushRows pushes rows from up to but not including to of long columns.
func PushRows(columns []*vector.Vector, from, to int, out Sink) error {
	for b := range vector.Batches(columns, from, to) {
		if err := out.Push(b); err != nil {
			return err
		}
	}
	return nil
}

// Locals holds the state of each worker that opened a collector.
type Locals[T any] struct {
	mu  sync.Mutex
	All []T // to be read in Seal
}

// Add records a worker's state, and returns it.
func (l *Locals[T]) Add(local T) T {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.All = append(l.All, local)
	return local
}
