package connectortest

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"shoal/catalog/types"
	"shoal/connectors/connector"
	"shoal/operators/expr"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// someColumns returns up to three of the columns, in any order.
func (s *subject) someColumns(r *rand.Rand) (columns []expr.Column) {
	for _, i := range r.Perm(len(s.columns))[:min(len(s.columns), r.IntN(4))] {
		columns = append(columns, s.columns[i])
	}
	return columns
}

func (s *subject) testColumns(t *testing.T) {
	r, backwards := newRand(), slices.Clone(s.columns)
	slices.Reverse(backwards)
	choices := [][]expr.Column{nil, backwards}
	for range 6 {
		choices = append(choices, s.someColumns(r))
	}
	for i, columns := range choices {
		got := s.read(t, connector.Scan{Request: s.request(columns), Cache: i%2 == 0})
		wantRows(t, columns, got, project(s.rows, columns))
	}
}

// testSplits reads each split with a reader of its own, all at once.
func (s *subject) testSplits(t *testing.T) {
	scan := connector.Scan{Request: s.request(s.columns), Cache: true}
	_, splits := s.begin(t, scan)
	_, again := look(t, s.peer, s.name).begin(t, scan)
	if !slices.EqualFunc(splits, again, func(a, b connector.Split) bool { return a.Key == b.Key }) {
		t.Error("the keys of splits differ from one query to the next")
	}
	parts, errs := make([][][]types.Value, len(splits)), make([]error, len(splits))
	var wg sync.WaitGroup
	for i, split := range splits {
		reader, _ := s.begin(t, scan)
		wg.Go(func() { errs[i] = reader.Read(t.Context(), split, collect(s.columns, &parts[i])) })
	}
	wg.Wait()
	check(t, errors.Join(errs...))
	wantRows(t, "all splits", slices.Concat(parts...), s.rows)
}

func (s *subject) testStatistics(t *testing.T) {
	var names []string
	for _, column := range s.columns {
		names = append(names, column.Name)
	}
	stats, rows := must(s.table.Statistics(t.Context(), names))(t), float64(len(s.rows))
	if stats.Rows >= 0 && (stats.Rows < rows/2 || stats.Rows > rows*2) {
		t.Errorf("%v rows are taken for %v", rows, stats.Rows)
	}
	for i, name := range names {
		c := stats.Columns[name]
		if !(c.Distinct >= 0 && c.Distinct <= 2*rows && c.NullFraction >= 0 && c.NullFraction <= 1 && c.Bytes >= 0) {
			t.Errorf("%s: %+v is impossible", name, c)
		}
		if c.HasBounds && slices.ContainsFunc(s.rows, func(row []types.Value) bool {
			v := row[i]
			return !v.Null && !math.IsNaN(v.Float) && (types.Compare(v, c.Min) < 0 || types.Compare(v, c.Max) > 0)
		}) {
			t.Errorf("%s has a value outside %+v", name, c)
		}
	}
}

func (s *subject) testStopping(t *testing.T) {
	reader, splits := s.begin(t, connector.Scan{Request: s.request(s.columns[:1])})
	var before, after [][]types.Value
	check(t, reader.Read(t.Context(), splits[0], collect(s.columns[:1], &before)))
	for _, want := range []error{pipeline.ErrEnough, errors.New("the sink broke")} {
		pushes := 0
		got := reader.Read(t.Context(), splits[0], pipeline.SinkFunc(func(*vector.Batch) error { pushes++; return want }))
		if got != want || pushes != 1 { //nolint:errorlint // It must not even be wrapped.
			t.Errorf("a sink that fails with %q got %d batches, and the read returned %v", want, pushes, got)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := reader.Read(ctx, splits[0], collect(s.columns[:1], &after)); !errors.Is(err, context.Canceled) {
		t.Errorf("a canceled read returned %v", err)
	}
	after = nil
	check(t, reader.Read(t.Context(), splits[0], collect(s.columns[:1], &after)))
	wantRows(t, "a split that is read again", after, before)
}
