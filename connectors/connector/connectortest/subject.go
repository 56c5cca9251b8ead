package connectortest

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"maps"
	"math"
	"slices"
	"testing"

	"shoal/catalog/types"
	"shoal/connectors/connector"
	"shoal/operators/expr"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
	"shoal/operators/vector/vectortest"
)

// A subject is a table under test, as one query sees it.
type subject struct {
	name    connector.Name
	table   connector.Table
	peer    connector.Connector // reads the splits
	columns []expr.Column       // column i has the id i+1
	rows    [][]types.Value     // what it should hold
}

func look(t testing.TB, c connector.Connector, name connector.Name) *subject {
	t.Helper()
	s := &subject{name: name, table: must(c.Table(t.Context(), name))(t), peer: c}
	for i, field := range s.table.Schema() {
		s.columns = append(s.columns, expr.Column{ID: expr.ColumnID(i + 1), Name: field.Name, Type: field.Type})
	}
	return s
}

// ReadAll returns the rows of a table, split by split.
func ReadAll(t testing.TB, c connector.Connector, name connector.Name) [][]types.Value {
	t.Helper()
	s := look(t, c, name)
	return s.read(t, connector.Scan{Request: s.request(s.columns)})
}

func (s *subject) request(columns []expr.Column) connector.Request {
	return connector.Request{Table: s.name, Columns: columns}
}

func newAccount(t testing.TB) *memory.Account {
	account := memory.NewPool(1 << 30).Open(0)
	t.Cleanup(account.Close)
	return account
}

func (s *subject) begin(t testing.TB, scan connector.Scan) (connector.Reader, []connector.Split) {
	t.Helper()
	scan.Account = newAccount(t)
	return must(s.peer.NewReader(&scan))(t), must(s.table.Splits(t.Context(), &scan.Request))(t)
}

func (s *subject) read(t testing.TB, scan connector.Scan) (rows [][]types.Value) {
	t.Helper()
	reader, splits := s.begin(t, scan)
	for _, split := range splits {
		split.Data = bytes.Clone(split.Data) // as if it had crossed the network
		check(t, reader.Read(t.Context(), split, collect(scan.Columns, &rows)))
	}
	return rows
}

// collect returns a sink that refuses malformed batches, and appends the rows of the others.
func collect(columns []expr.Column, rows *[][]types.Value) pipeline.Sink {
	return pipeline.SinkFunc(func(b *vector.Batch) error {
		if b.Rows() == 0 || b.Len > vector.BatchRows || !slices.IsSorted(b.Sel) {
			return fmt.Errorf("a batch of %d rows has the selection %v", b.Len, b.Sel)
		}
		if !slices.EqualFunc(b.Columns, columns, func(v *vector.Vector, c expr.Column) bool {
			return v.Type == c.Type && v.Len == b.Len && v.Layout <= vector.Widest(c.Type)
		}) {
			return fmt.Errorf("a batch's vectors do not fit its length or the columns %v", columns)
		}
		*rows = append(*rows, vectortest.Rows(b)...)
		return nil
	})
}

// project returns the given columns of whole rows.
func project(rows [][]types.Value, columns []expr.Column) [][]types.Value {
	projected := make([][]types.Value, len(rows))
	for i, row := range rows {
		for _, column := range columns {
			projected[i] = append(projected[i], row[column.ID-1])
		}
	}
	return projected
}

var seed = maphash.MakeSeed()

// distinct counts the occurrences of each row, by its hash.
func distinct(rows [][]types.Value) map[uint64]int {
	counts := make(map[uint64]int, len(rows))
	var h maphash.Hash
	for _, row := range rows {
		h.SetSeed(seed)
		for _, value := range row {
			if math.IsNaN(value.Float) { // which equals nothing, so has no stable hash
				value = types.StringValue("NaN")
			}
			maphash.WriteComparable(&h, value)
		}
		counts[h.Sum64()]++
	}
	return counts
}

func wantRows(t *testing.T, what any, got, want [][]types.Value) {
	t.Helper()
	if !maps.Equal(distinct(got), distinct(want)) {
		t.Errorf("%v: got %d rows that differ from the %d wanted", what, len(got), len(want))
	}
}
