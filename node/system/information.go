package system

import (
	"context"
	"slices"
	"strings"

	"shoal/catalog/types"
	"shoal/connectors/connector"
)

// InformationSchema is the schema in which every catalog describes itself.
const InformationSchema = "information_schema"

// A Relation is a table or a view.
type Relation struct {
	Catalog, Schema, Name string
	View                  string // a view's query; empty for a table
}

// An Inventory lists what catalogs hold.
type Inventory interface {
	Schemas(ctx context.Context, catalog string) ([]string, error)
	Relations(ctx context.Context, catalog, schema string) ([]Relation, error)
	Columns(ctx context.Context, r Relation) (types.Schema, error)
}

// InformationTables returns the names of the tables in [InformationSchema].
func InformationTables() ([]string, error) { return list(information{}.tables(), InformationSchema) }

// InformationTable returns a table of a catalog's [InformationSchema]. See [WithInformation].
func InformationTable(inventory Inventory, catalog, name string) (connector.Table, error) {
	return find(information{inventory, catalog}.tables(), connector.Name{Schema: InformationSchema, Table: name})
}

// WithInformation returns c with readers for the tables of [InformationTable].
// It hides c's capabilities, so it is only for running tasks.
func WithInformation(c connector.Connector) connector.Connector { return informed{c} }

type informed struct{ connector.Connector }

func (c informed) NewReader(scan *connector.Scan) (connector.Reader, error) {
	if strings.EqualFold(scan.Table.Schema, InformationSchema) {
		return reader{}, nil
	}
	return c.Connector.NewReader(scan)
}

type information struct {
	inventory Inventory
	catalog   string
}

func (in information) tables() []*table {
	const relation = "table_catalog, table_schema, table_name, "
	name := func(table string) connector.Name { return connector.Name{Schema: InformationSchema, Table: table} }
	return []*table{
		{name("schemata"), Columns("catalog_name, schema_name"), in.schemata},
		{name("tables"), Columns(relation + "table_type"), in.perRelation(tableRows)},
		{name("views"), Columns(relation + "view_definition"), in.perRelation(viewRows)},
		{name("columns"), Columns(relation + "column_name, ordinal_position bigint, column_default, is_nullable, data_type"), in.perRelation(in.columnRows)},
	}
}

func (in information) schemata(ctx context.Context) (rows []row, err error) {
	schemas, err := in.inventory.Schemas(ctx, in.catalog)
	for _, schema := range schemas {
		rows = append(rows, Texts(in.catalog, schema))
	}
	return rows, err
}

// perRelation returns a function that describes every relation, and puts its name before each row.
func (in information) perRelation(describe func(context.Context, Relation) []row) func(context.Context) ([]row, error) {
	return func(ctx context.Context) (rows []row, err error) {
		schemas, err := in.inventory.Schemas(ctx, in.catalog)
		if err != nil {
			return nil, err
		}
		for _, schema := range schemas {
			relations, err := in.inventory.Relations(ctx, in.catalog, schema)
			if err != nil {
				return nil, err
			}
			for _, r := range relations {
				for _, rest := range describe(ctx, r) {
					rows = append(rows, slices.Concat(Texts(r.Catalog, r.Schema, r.Name), rest))
				}
			}
		}
		return rows, ctx.Err()
	}
}

func tableRows(_ context.Context, r Relation) []row {
	if r.View != "" {
		return []row{Texts("VIEW")}
	}
	return []row{Texts("BASE TABLE")}
}

func viewRows(_ context.Context, r Relation) []row {
	if r.View == "" {
		return nil
	}
	return []row{Texts(r.View)}
}

// columnRows leaves out a damaged table or a broken view, which would otherwise hide all the rest.
func (in information) columnRows(ctx context.Context, r Relation) (rows []row) {
	columns, _ := in.inventory.Columns(ctx, r)
	for i, c := range columns {
		rows = append(rows, slices.Concat(Texts(c.Name), integers(int64(i+1)), Texts("", "YES", c.Type.String())))
	}
	return rows
}
