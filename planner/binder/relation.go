package binder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/planner/plan"
	"shoal/planner/syntax"
)

// A relation is a plan and the names of its columns. That of a query puts out
// exactly its fields, in order; that of a FROM item may put out more.
type relation struct {
	node   *plan.Node
	fields []field
}

// A field is a column as SQL names it.
type field struct {
	name   string   // as results show it
	key    string   // as it is looked up
	table  []string // any suffix of this qualifies it
	column expr.Column
	// merged is set where USING has replaced the field, so that it takes a qualifier to reach it.
	merged  bool
	aliased bool // by its select list
	// literal, if set, is the field's value in every row. It lets a string
	// in a select list take its type from a UNION or an INSERT.
	literal *expr.Expr
}

func newField(name string, column expr.Column) field {
	return field{name: name, key: strings.ToLower(name), column: column}
}

// unnamed returns the name of the i-th column of a result that gives it none.
func unnamed(i int) string { return fmt.Sprint("_col", i) }

// under reports whether the qualifier, which may be empty, reaches f.
func (f field) under(qualifier []string) bool {
	if len(qualifier) == 0 {
		return !f.merged
	}
	return len(qualifier) <= len(f.table) && slices.Equal(f.table[len(f.table)-len(qualifier):], qualifier)
}

// values returns what each field holds: its literal if it has one, or else its column.
func (r relation) values() []*expr.Expr {
	values := make([]*expr.Expr, len(r.fields))
	for i, f := range r.fields {
		values[i] = cmp.Or(f.literal, f.column.Ref())
	}
	return values
}

func columnsOf(fields []field) []expr.Column {
	columns := make([]expr.Column, len(fields))
	for i, f := range fields {
		columns[i] = f.column
	}
	return columns
}

// columnsLike returns a new column for each of fields.
func (b *binder) columnsLike(fields []field) []expr.Column {
	columns := make([]expr.Column, len(fields))
	for i, f := range fields {
		columns[i] = b.newColumn(f.name, f.column.Type)
	}
	return columns
}

// withColumns returns fields that have the names of fields, and the given columns.
func withColumns(fields []field, columns []expr.Column) []field {
	named := make([]field, len(fields))
	for i, f := range fields {
		named[i] = newField(f.name, columns[i])
	}
	return named
}

func (r relation) schema() types.Schema {
	schema := make(types.Schema, len(r.fields))
	for i, f := range r.fields {
		schema[i] = types.Field{Name: f.name, Type: f.column.Type}
	}
	return schema
}

// as returns r as a table of the given name.
func (r relation) as(table ...string) relation {
	visible := slices.DeleteFunc(slices.Clone(r.fields), func(f field) bool { return f.merged })
	r.fields = withColumns(visible, columnsOf(visible))
	for i := range r.fields {
		r.fields[i].table = table
	}
	return r
}

// renamed returns r with other names for its columns, if any are given.
func (r relation) renamed(names []syntax.Ident) relation {
	if names == nil {
		return r
	}
	requireNames(names, len(r.fields))
	r.fields = slices.Clone(r.fields)
	for i, name := range names {
		r.fields[i].name, r.fields[i].key = name.Text, name.Key()
	}
	return r
}

// requireNames fails unless there is a name for each column, or none at all.
func requireNames(names []syntax.Ident, columns int) {
	if names != nil && len(names) != columns {
		fail(syntax.Name(names), sqlerr.Syntax, "the number of names, %d, is not the number of columns, %d", len(names), columns)
	}
}

// oneRow returns the input of a SELECT without FROM.
func (b *binder) oneRow() *plan.Node { return b.node(&plan.Values{Rows: [][]types.Value{{}}}) }

// keep returns input with just the given columns, in their order.
func (b *binder) keep(input *plan.Node, columns []expr.Column) *plan.Node {
	if slices.Equal(input.Columns(), columns) {
		return input
	}
	return b.node(&plan.Project{Columns: columns, Exprs: expr.Refs(columns)}, input)
}

// extend returns input with the columns of more added, unless it has them.
func (b *binder) extend(input *plan.Node, more *plan.Project) *plan.Node {
	had := input.Columns()
	b.charge(len(had))
	project, present := &plan.Project{Columns: had, Exprs: expr.Refs(had)}, expr.SetOf(had...)
	for i, column := range more.Columns {
		if !present.Has(column.ID) {
			project.Columns, project.Exprs = append(project.Columns, column), append(project.Exprs, more.Exprs[i])
		}
	}
	if len(project.Columns) == len(had) {
		return input
	}
	return b.node(project, input)
}

// convert returns r with each column replaced by the value at its position, which has the type wanted.
func (b *binder) convert(r relation, values []*expr.Expr) relation {
	columns := columnsOf(r.fields)
	project := &plan.Project{Columns: slices.Clone(columns), Exprs: expr.Refs(columns)}
	for i, value := range values {
		if value.Type != columns[i].Type {
			project.Columns[i], project.Exprs[i] = b.newColumn(columns[i].Name, value.Type), value
		}
	}
	if slices.Equal(project.Columns, columns) {
		return r
	}
	return relation{b.node(project, r.node), withColumns(r.fields, project.Columns)}
}

// distinct returns input without repeats of the given columns, and without any other column.
func (b *binder) distinct(input *plan.Node, columns []expr.Column) *plan.Node {
	return b.node(&plan.Aggregate{Keys: b.asKeys(columns)}, input)
}

// asKeys returns the columns, unless rows cannot be grouped by them.
func (b *binder) asKeys(columns []expr.Column) []expr.Column {
	for _, column := range columns {
		check(b.at, functions.RequireEquality(column.Type))
	}
	return columns
}

func keysOf(fields []field) []string {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	return keys
}
