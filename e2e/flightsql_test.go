package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"shoal/e2e/compare"
	"shoal/e2e/servers"
)

const ordersFields = "id int64, customer utf8, total decimal(7, 2), placed date32"

// fetcher returns a function that reads the result of a Flight SQL call.
func fetcher(t *testing.T, client *servers.Client) func(*flight.FlightInfo, error) compare.Result {
	return func(info *flight.FlightInfo, err error) compare.Result {
		t.Helper()
		must(t, err)
		result, err := client.Fetch(bounded(t), info)
		must(t, err)
		return result
	}
}

func fields(schema *arrow.Schema) string {
	var described []string
	for _, f := range schema.Fields() {
		described = append(described, fmt.Sprint(f.Name, " ", f.Type))
	}
	return strings.Join(described, ", ")
}

func decodeSchema(t *testing.T, encoded []byte) *arrow.Schema {
	t.Helper()
	schema, err := flight.DeserializeSchema(encoded, memory.DefaultAllocator)
	must(t, err)
	return schema
}

func TestFlightSQLMetadata(t *testing.T) {
	client := connect(t, startLake(t, shop(t)).Peers[1], createSpending)
	ctx, fetch := bounded(t), fetcher(t, client)

	wantCells(t, fetch(client.GetCatalogs(ctx)), "lake", "system")
	wantEqual(t, fetch(client.GetDBSchemas(ctx, &flightsql.GetDBSchemasOpts{Catalog: new("lake"), DbSchemaFilterPattern: new("m%")})).Rows,
		`[["lake" "main"]]`)

	tables := func(options *flightsql.GetTablesOpts) compare.Result {
		options.Catalog, options.DbSchemaFilterPattern = new("lake"), new("main")
		return fetch(client.GetTables(ctx, options))
	}
	all := tables(&flightsql.GetTablesOpts{})
	wantEqual(t, all.Columns, "[catalog_name db_schema_name table_name table_type]")
	wantEqual(t, all.Column(2), "[numbers orders spending]")
	wantCells(t, fetch(client.GetTableTypes(ctx)), all.Column(3)...)
	wantEqual(t, tables(&flightsql.GetTablesOpts{TableTypes: []string{"VIEW"}}).Column(2), "[spending]")

	orders := tables(&flightsql.GetTablesOpts{TableNameFilterPattern: new("o_d%"), IncludeSchema: true})
	wantEqual(t, orders.Column(2), "[orders]")
	for _, text := range orders.Column(4) {
		wantEqual(t, fields(decodeSchema(t, []byte(text))), ordersFields)
	}

	name := fetch(client.GetSqlInfo(ctx, []flightsql.SqlInfo{flightsql.SqlInfoFlightSqlServerName}))
	wantText(t, fmt.Sprint(name.Rows), `^\[\[0 "shoal"\]\]$`)
}

func TestFlightSQLStatements(t *testing.T) {
	peer := startMesh(t, 1).Peers[0]
	client := connect(t, peer)
	ctx, fetch := bounded(t), fetcher(t, client)
	_, err := client.ExecuteUpdate(ctx, servers.CreateLake(shop(t)))
	must(t, err)
	answer(t, client, servers.UseLake)

	t.Run("empty result", func(t *testing.T) {
		info, err := client.Execute(ctx, "SELECT * FROM orders WHERE id < 0")
		wantEqual(t, fetch(info, err).Rows, "[]")
		wantEqual(t, fields(decodeSchema(t, info.Schema)), ordersFields)
	})
	t.Run("result larger than a message", func(t *testing.T) {
		rows := answer(t, client, "SELECT n, '"+strings.Repeat("x", 300)+"' FROM numbers ORDER BY n").Rows
		if len(rows) != 100_000 {
			t.Fatalf("got %d rows", len(rows))
		}
		for i, row := range rows {
			if row[0].Text != fmt.Sprint(i) || len(row[1].Text) != 300 {
				t.Fatalf("row %d is %v", i, row)
			}
		}
	})
	t.Run("prepared", func(t *testing.T) {
		prepared, err := client.Prepare(ctx, "SELECT * FROM orders WHERE id = 2")
		must(t, err)
		wantEqual(t, fields(prepared.DatasetSchema()), ordersFields)
		for range 2 {
			wantEqual(t, fetch(prepared.Execute(ctx)).Rows, `[[2 "bo" 4.25 2026-01-02]]`)
		}
		must(t, prepared.Close(ctx))
	})
	t.Run("each login has its own session", func(t *testing.T) {
		wantError(t, connect(t, peer), sumNumbers, "numbers|catalog|schema")
		wantRows(t, client, sumNumbers, numbersSum)
	})
}
