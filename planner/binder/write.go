package binder

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/planner/plan"
	"shoal/planner/syntax"
)

// CreateView checks the definition of a view, and returns its columns.
func (e Env) CreateView(ctx context.Context, stmt *syntax.CreateView) (types.Schema, error) {
	return bind(ctx, e, func(b *binder, s scope) types.Schema {
		name, err := e.Qualify(stmt.Name)
		check(stmt.Name, err)
		b.views = []Name{name}
		schema := b.query(s, stmt.Query).schema()
		requireDistinctNames(stmt.Query, schema)
		return schema
	})
}

// CreateTable returns the columns of a new table, and the plan of its rows if it is made from a query.
func (e Env) CreateTable(ctx context.Context, stmt *syntax.CreateTable) (types.Schema, *plan.Query, error) {
	var rows *plan.Query
	schema, err := bind(ctx, e, func(b *binder, s scope) (schema types.Schema) {
		var names []syntax.Ident
		for _, column := range stmt.Columns {
			names = append(names, column.Name)
			if column.NotNull {
				fail(column.Name, sqlerr.NotSupported, "NOT NULL is not supported")
			}
			if column.Type != nil {
				schema = append(schema, types.Field{Name: column.Name.Text, Type: typeOf(*column.Type)})
			}
		}
		if stmt.Query != nil {
			rows = b.result(b.query(s, stmt.Query).renamed(names))
			schema = rows.Schema
		}
		requireDistinctNames(stmt.Name, schema)
		if i := slices.IndexFunc(schema, func(f types.Field) bool { return f.Type == types.Unknown }); i >= 0 {
			sqlerr.Abort(sqlerr.At(stmt.Name.Span(), sqlerr.InvalidDefinition, "column %q has no type", schema[i].Name).
				WithHint("give it one, as in CAST(NULL AS bigint)"))
		}
		return schema
	})
	return schema, rows, err
}

func requireDistinctNames(at syntax.Node, schema types.Schema) {
	seen := map[string]bool{}
	for _, f := range schema {
		key := strings.ToLower(f.Name)
		if seen[key] {
			fail(at, sqlerr.DuplicateObject, "more than one column is named %q", key)
		}
		seen[key] = true
	}
}

// Insert returns the plan of the rows to add to a table with the given columns.
// It puts out all of them, with NULL for those that the statement leaves out.
func (e Env) Insert(ctx context.Context, stmt *syntax.Insert, table types.Schema) (*plan.Query, error) {
	return bind(ctx, e, func(b *binder, s scope) *plan.Query {
		defer b.leave(b.enter(stmt))
		positions := targetPositions(stmt.Columns, table)
		target := make(types.Schema, len(positions))
		for i, position := range positions {
			target[i] = table[position]
		}

		var r relation
		q := stmt.Query
		if list, ok := q.Body.(*syntax.Values); ok && q.With == nil && q.OrderBy == nil {
			r = b.ordered(s, b.values(s, list, target), q)
		} else {
			r = b.query(s, q)
		}

		project := &plan.Project{}
		for _, f := range table {
			project.Columns = append(project.Columns, b.newColumn(f.Name, f.Type))
			project.Exprs = append(project.Exprs, expr.Literal(f.Type, types.Null))
		}
		for i, value := range b.assignRow(q, r.values(), target) {
			project.Exprs[positions[i]] = value
		}
		return &plan.Query{Root: b.node(project, r.node), Schema: table, IDs: b.ids}
	})
}

// targetPositions returns where in table the named columns are. No names stand for all columns.
func targetPositions(names []syntax.Ident, table types.Schema) (positions []int) {
	keys, byKey, listed := make([]string, len(table)), map[string]int{}, make([]bool, len(table))
	for i, f := range table {
		keys[i] = strings.ToLower(f.Name)
		if _, taken := byKey[keys[i]]; !taken {
			byKey[keys[i]] = i
		}
		if names == nil {
			positions = append(positions, i)
		}
	}
	for _, name := range names {
		i, ok := byKey[name.Key()]
		if !ok {
			sqlerr.Abort(sqlerr.At(name.Span(), sqlerr.UndefinedColumn, "column %q does not exist", name.Key()).Suggest(name.Key(), keys))
		}
		if listed[i] {
			fail(name, sqlerr.DuplicateObject, "column %q is listed twice", name.Key())
		}
		positions, listed[i] = append(positions, i), true
	}
	return positions
}

// assignRow converts values for storing in the target columns. Numbers and times
// may be rounded, but a value that is too large or too long is an error.
func (b *binder) assignRow(at syntax.Node, values []*expr.Expr, target types.Schema) []*expr.Expr {
	if len(values) != len(target) {
		fail(at, sqlerr.TypeMismatch, "the number of values, %d, is not the number of columns, %d", len(values), len(target))
	}
	assigned := make([]*expr.Expr, len(values))
	for i, value := range values {
		column := target[i]
		if isString(value) {
			value = b.reinterpret(value, column.Type)
		}
		if _, ok := types.Common(value.Type, column.Type); !ok {
			fail(at, sqlerr.TypeMismatch, "column %q is %s, and cannot take %s", column.Name, column.Type, value.Type)
		}
		switch {
		case !mayTruncate(value.Type, column.Type):
			assigned[i] = b.coerce(value, column.Type)
		case value.Op != expr.OpLiteral || value.Type.IsNested():
			assigned[i] = b.uncut(value, column)
		case utf8.RuneCountInString(strings.TrimRight(value.Value.Bytes, " ")) > int(column.Type.Length):
			fail(b.spanOf(value), sqlerr.InvalidCast, "this text is too long for column %q, which is %s", column.Name, column.Type)
		default:
			assigned[i] = b.coerce(value, column.Type)
		}
	}
	return assigned
}

func mayTruncate(from, to types.Type) bool {
	for i, f := range from.Fields() {
		if mayTruncate(f.Type, to.Child(i)) {
			return true
		}
	}
	return from.IsText() && to.Length > 0 && (from.Length == 0 || from.Length > to.Length)
}

// unbounded returns t with varchar for all text within it.
func unbounded(t types.Type) types.Type {
	if t.IsText() {
		return types.Varchar
	}
	return t.MapChildren(func(_ int, child types.Type) types.Type { return unbounded(child) })
}

// isCut tests whether a cast to t loses text: more than spaces, or within a nested value anything.
func (b *binder) isCut(value *expr.Expr, t types.Type) *expr.Expr {
	if t.IsNested() {
		whole := unbounded(t)
		return b.compare(syntax.DistinctFrom, b.coerce(value, whole), b.coerce(b.coerce(value, t), whole))
	}
	length := b.function("length", b.function("rtrim", value, varchar(" ")))
	return b.compare(syntax.Greater, length, bigint(int64(t.Length)))
}

// uncut casts a value to the type of column, but fails where that would cut text off.
// It fails by a cast that cannot succeed, whose error quotes the reason.
func (b *binder) uncut(value *expr.Expr, column types.Field) *expr.Expr {
	refusal := expr.Cast(varchar(fmt.Sprintf("text too long for column %s", column.Name)), types.Boolean)
	return expr.If(b.isCut(value, column.Type), expr.If(refusal, expr.Literal(column.Type, types.Null), nil), b.coerce(value, column.Type))
}
