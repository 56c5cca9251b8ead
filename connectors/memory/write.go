package memory

import (
	"context"
	"slices"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// A write gathers rows into segments, and commits them onto the end of a table.
type write struct {
	*definition
	// base returns the version to which the rows are added. It needs the catalog's lock.
	base func() (*table, error)

	scratch   *memory.Account // holds staged; nil once the write has ended
	staged    *vector.Rows    // the rows that are in no segment yet
	segments  []*segment
	summaries []summary
	hasher    vector.Hasher
}

func newWrite(t *table, base func() (*table, error)) *write {
	columns := make([]types.Type, len(t.schema))
	for i, field := range t.schema {
		columns[i] = field.Type
	}
	w := &write{definition: t.definition, base: base, scratch: t.catalog.pool.Open(0), summaries: make([]summary, len(columns))}
	w.staged = vector.NewRows(w.scratch, columns)
	return w
}

func (w *write) Push(b *vector.Batch) error {
	if w.staged.Len()+b.Rows() > segmentRows || size(w.staged) >= segmentBytes {
		if err := w.seal(); err != nil {
			return err
		}
	}
	return w.staged.Append(b)
}

// seal turns the staged rows into a segment.
func (w *write) seal() error {
	if w.staged.Len() == 0 {
		return nil
	}
	s, err := w.catalog.newSegment(w.schema, w.staged)
	if err != nil {
		return err
	}
	for i, v := range w.staged.Columns() {
		w.summaries[i] = w.summaries[i].plus(summarize(v, s.zones[i], &w.hasher))
	}
	w.segments = append(w.segments, s)
	w.staged.Free()
	return nil
}

func (w *write) Commit(ctx context.Context) error {
	defer w.Abort()
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := w.seal(); err != nil {
		return err
	}
	w.catalog.mu.Lock()
	defer w.catalog.mu.Unlock()
	base, err := w.base()
	if err != nil {
		return err
	}
	segments, err := w.compact(slices.Concat(base.segments, w.segments))
	if err != nil {
		return err
	}
	for i, s := range base.summaries {
		w.summaries[i] = s.plus(w.summaries[i])
	}
	w.catalog.publish(&table{w.definition, segments, w.summaries})
	w.segments = nil
	return nil
}

// compact merges the small segments at the end of a table. If it fails, nothing has changed.
func (w *write) compact(segments []*segment) ([]*segment, error) {
	from := smallTail(segments)
	tail := segments[from:]
	if len(tail) < 2 {
		return segments, nil
	}
	for _, s := range tail {
		if err := w.staged.Append(&vector.Batch{Columns: s.columns, Len: s.rows}); err != nil {
			return nil, err
		}
	}
	merged, err := w.catalog.newSegment(w.schema, w.staged)
	if err != nil {
		return nil, err
	}
	w.catalog.release(tail...)
	return slices.Concat(segments[:from], []*segment{merged}), nil
}

func (w *write) Abort() {
	if w.scratch != nil {
		w.scratch.Close()
		w.catalog.release(w.segments...)
		w.scratch, w.staged, w.segments = nil, nil, nil
	}
}
