package session

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shoal/catalog/sqlerr"
	"shoal/catalog/store"
	"shoal/catalog/types"
	"shoal/node/system"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
	"shoal/planner/binder"
	"shoal/planner/syntax"
)

// analyze measures a table with one query, which is spread and protected as any other, and stores the result.
func (j *job) analyze(ctx context.Context, s *syntax.Analyze) (*Statement, error) {
	name, relation, err := j.lookup(ctx, s.Table)
	if err != nil {
		return nil, err
	}
	if relation.View != nil || system.IsTable(relation.Table) {
		return nil, sqlerr.At(s.Table.Span(), sqlerr.NotSupported, "%q is a view or a system table, and has no rows of its own to analyze", name)
	}
	columns, err := j.analyzedColumns(ctx, s.Properties, relation.Table.Schema())
	if err != nil {
		return nil, err
	}
	j.sql = measuringQuery(name, columns)
	query, _, err := parse(j.sql)
	if err != nil {
		return nil, err
	}
	f, err := j.newFlow(ctx, query)
	if err != nil {
		return nil, err
	}
	return &Statement{Writes: true, plan: f.plan, run: func(ctx context.Context, _ pipeline.Sink) error {
		found := store.Statistics{Schema: name.Schema, Table: name.Table}
		_, err := j.execute(ctx, f.plan, false, pipeline.SinkFunc(func(b *vector.Batch) error {
			for _, row := range b.Selection() {
				found.Rows = b.Columns[0].Value(int(row)).Int.Float64()
				for i, c := range columns {
					measures := f.plan.Schema[i+1].Type.Unpack(b.Columns[i+1].Value(int(row)))
					found.Columns = append(found.Columns, columnStatistics(c, found.Rows, measures))
				}
			}
			return nil
		}))
		if err != nil {
			return err
		}
		return j.stored(j.Store.SetStatistics(ctx, name.Catalog, found))
	}}, nil
}

// analyzedColumns returns those that the property "columns" lists, and without it all.
func (j *job) analyzedColumns(ctx context.Context, properties []syntax.Property, schema types.Schema) (types.Schema, error) {
	columns := schema
	for _, p := range properties {
		if p.Name.Key() != "columns" || p.Value == nil {
			return nil, sqlerr.At(p.Name.Span(), sqlerr.InvalidArgument, "ANALYZE takes only columns = ARRAY['name', …]")
		}
		list, err := j.env.Constant(ctx, p.Value)
		if err != nil {
			return nil, err
		}
		if list.Value.Null || list.Type.Kind != types.KindArray || !list.Type.Child(0).IsText() {
			return nil, sqlerr.At(p.Value.Span(), sqlerr.TypeMismatch, "columns must be an array of names")
		}
		wanted := map[string]bool{}
		for _, name := range list.Type.Unpack(list.Value) {
			wanted[strings.ToLower(name.Bytes)] = true
		}
		columns = slices.DeleteFunc(slices.Clone(schema), func(c types.Field) bool { return !wanted[strings.ToLower(c.Name)] })
		for _, c := range columns {
			delete(wanted, strings.ToLower(c.Name))
		}
		if len(wanted) > 0 {
			return nil, sqlerr.At(p.Value.Span(), sqlerr.UndefinedColumn, "column %q does not exist", slices.Min(slices.Collect(maps.Keys(wanted))))
		}
	}
	return columns, nil
}

// measuringQuery gives the number of rows, and for each column a row value that [columnStatistics] reads.
// Only numbers and times get bounds, since the optimizer has no use for those of text.
func measuringQuery(table binder.Name, columns types.Schema) string {
	items := []string{"count(*)"}
	for _, c := range columns {
		distinct, measures := "approx_distinct", "NULL, NULL, NULL"
		if !c.Type.Comparable() {
			distinct = "count"
		}
		switch t := c.Type; {
		case t.IsText() || t.IsBinary():
			measures = "avg(length(CAST(%[1]s AS varbinary))), NULL, NULL"
		case !t.IsBytes() && t != types.Unknown:
			measures = "NULL, min(%[1]s), max(%[1]s)"
		}
		items = append(items, fmt.Sprintf("ROW(count(%[1]s), "+distinct+"(%[1]s), "+measures+")", syntax.QuoteIdent(c.Name)))
	}
	return fmt.Sprintf("SELECT %s FROM %s", strings.Join(items, ",\n"), table)
}

func columnStatistics(c types.Field, rows float64, measures []types.Value) store.ColumnStatistics {
	values, distinct, bytes, least, greatest := measures[0].Int.Float64(), measures[1].Int.Float64(), measures[2].Float, measures[3], measures[4]
	s := store.ColumnStatistics{
		Name: c.Name, Type: c.Type.String(), Distinct: min(distinct, values), NullFraction: (rows - values) / max(1, rows), Bytes: bytes,
	}
	if !least.Null {
		s.Min, s.Max = c.Type.Format(least), c.Type.Format(greatest)
	}
	return s
}

// forgetStatistics drops those of a table that has been dropped or made anew.
func (j *job) forgetStatistics(ctx context.Context, table binder.Name) error {
	if _, ok := j.Store.Snapshot().Statistics(table.Catalog, table.Schema, table.Table); !ok {
		return nil
	}
	return j.stored(j.Store.DropStatistics(ctx, table.Catalog, table.Schema, table.Table))
}
