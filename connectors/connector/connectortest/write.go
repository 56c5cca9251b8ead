package connectortest

import (
	"slices"
	"testing"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/connectors/connector"
	"shoal/operators/vector/vectortest"
)

var (
	scratch       = connector.Name{Schema: "Conformance", Table: "Scratch"}
	scratchSchema = types.Schema{
		{Name: "id", Type: types.BigInt}, {Name: "level", Type: types.Double}, {Name: "Flag", Type: types.Boolean}, {Name: "price", Type: types.Decimal(30, 2)},
		{Name: "ratio", Type: types.Double}, {Name: "day", Type: types.Date}, {Name: "note", Type: types.Varchar},
	}
)

func scratchTypes() (columns []types.Type) {
	for _, field := range scratchSchema {
		columns = append(columns, field.Type)
	}
	return columns
}

// newRows returns n rows whose ids count from first. The levels have NaN but no NULL, which would keep bounds from deciding a filter.
func newRows(first, n, distinct int) [][]types.Value {
	rows := vectortest.Table(newRand(), scratchTypes(), n, distinct)
	for i, row := range rows {
		row[0], row[1] = types.IntValue(int64(first+i)), types.FloatValue(row[1].Float)
	}
	return rows
}

// fill pushes rows in every form of batch, and wipes each one once its loan is over.
func fill(t *testing.T, w connector.Write, rows [][]types.Value) connector.Write {
	t.Helper()
	t.Cleanup(w.Abort)
	for _, b := range vectortest.Batches(newRand(), scratchTypes(), rows) {
		check(t, w.Push(b))
		for _, v := range b.Columns {
			clear(v.Codes)
			if v.Dict != nil {
				v = v.Dict
			}
			clear(v.Data)
			clear(v.Nulls)
		}
	}
	return w
}

func testWrites(t *testing.T, f Fixture, c connector.Connector, d connector.Definer) {
	ctx := t.Context()
	create := func(replace bool, rows [][]types.Value) connector.Write {
		t.Helper()
		return fill(t, must(d.CreateTable(ctx, scratch, scratchSchema, replace))(t), rows)
	}
	_, err := d.CreateTable(ctx, scratch, scratchSchema, false)
	wantCode(t, err, sqlerr.UndefinedSchema)
	wantCode(t, d.DropSchema(ctx, scratch.Schema), sqlerr.UndefinedSchema)
	check(t, d.CreateSchema(ctx, scratch.Schema))
	wantCode(t, d.CreateSchema(ctx, "CONFORMANCE"), sqlerr.DuplicateObject)

	rows := newRows(0, 70_000, 500)
	create(false, rows[:10]).Abort()
	winner, loser := create(false, rows), create(false, rows[:10])
	_, err = c.Table(ctx, scratch)
	wantCode(t, err, sqlerr.UndefinedTable)
	check(t, winner.Commit(ctx))
	winner.Abort()
	wantCode(t, loser.Commit(ctx), sqlerr.DuplicateObject)
	_, err = d.CreateTable(ctx, scratch, scratchSchema, false)
	wantCode(t, err, sqlerr.DuplicateObject)
	if d.DropSchema(ctx, scratch.Schema) == nil {
		t.Fatal("a schema was dropped with a table in it")
	}
	if got := look(t, c, scratch).table.Schema(); !slices.Equal(got, scratchSchema) {
		t.Errorf("got the columns %v", got)
	}
	f.Table, f.Rows = scratch, rows
	testTable(t, f, c)

	few := newRows(0, 100, 1000)
	replacement := create(true, few)
	wantRows(t, "before a replacement commits", ReadAll(t, c, scratch), rows)
	check(t, replacement.Commit(ctx))
	wantRows(t, "after a replacement", ReadAll(t, c, scratch), few)
	t.Run("insert", func(t *testing.T) { testInserts(t, c, few) })

	check(t, create(true, nil).Commit(ctx))
	wantRows(t, "an empty table", ReadAll(t, c, scratch), nil)
	check(t, d.DropTable(ctx, connector.Name{Schema: "conformance", Table: "SCRATCH"}))
	wantCode(t, d.DropTable(ctx, scratch), sqlerr.UndefinedTable)
	check(t, d.DropSchema(ctx, scratch.Schema))
	_, err = c.Tables(ctx, scratch.Schema)
	wantCode(t, err, sqlerr.UndefinedSchema)
}

// testInserts adds to the scratch table, which holds rows.
func testInserts(t *testing.T, c connector.Connector, rows [][]types.Value) {
	ctx, earlier := t.Context(), look(t, c, scratch)
	inserter, ok := earlier.table.(connector.Inserter)
	if !ok {
		t.Skip("the table is no Inserter")
	}
	insert := func(rows [][]types.Value) connector.Write { return fill(t, must(inserter.Insert(ctx))(t), rows) }
	some, more := newRows(1000, 90, 5), newRows(2000, 3000, 1e6)
	first, second, aborted := insert(some), insert(more), insert(some)
	wantRows(t, "before inserts commit", ReadAll(t, c, scratch), rows)
	check(t, first.Commit(ctx))
	aborted.Abort()
	check(t, second.Commit(ctx))
	check(t, insert(nil).Commit(ctx))
	wantRows(t, "after overlapping inserts", ReadAll(t, c, scratch), slices.Concat(rows, some, more))
	wantRows(t, "a table that was looked up before them", earlier.read(t, connector.Scan{Request: earlier.request(earlier.columns)}), rows)
}
