package binder

import (
	"slices"
	"strings"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/planner/syntax"
)

func typeOf(name syntax.TypeName) types.Type {
	if name.Fields == nil {
		t, err := types.Named(name.Name, name.Params...)
		check(name, err)
		return t
	}
	fields := make([]types.Field, len(name.Fields))
	for i, f := range name.Fields {
		fields[i] = types.Field{Name: f.Name.Text, Type: typeOf(f.Type)}
	}
	kinds := map[string]types.Kind{"array": types.KindArray, "map": types.KindMap, "row": types.KindRow}
	return limited(name, types.Nested(kinds[name.Name], fields...))
}

// limited returns t, unless it is past the limits of a type, or a map whose keys cannot be compared.
func limited(at syntax.Node, t types.Type) types.Type {
	if t.Depth() > types.MaxDepth {
		check(at, types.ErrTooDeep())
	}
	if t.Kind == types.KindMap {
		check(at, functions.RequireEquality(t.Child(0)))
	}
	if t.IsNested() && len(t.String()) > maxTypeLength {
		fail(at, sqlerr.LimitExceeded, "a type cannot take more than %d KiB to write out", maxTypeLength>>10)
	}
	return t
}

func (c *clause) array(n *syntax.Array) *expr.Expr {
	if len(n.Items) == 0 {
		return c.construct(expr.Array, types.Array(types.Unknown), nil)
	}
	items := c.unify("the items of ARRAY", c.exprs(n.Items))
	return c.construct(expr.Array, types.Array(items[0].Type), items)
}

// rowOf returns a row whose fields have no names.
func (b *binder) rowOf(values []*expr.Expr) *expr.Expr {
	fields := make([]types.Field, len(values))
	for i, value := range values {
		fields[i].Type = value.Type
	}
	return b.construct(expr.Row, types.Row(fields...), values)
}

// construct returns a call of a constructor, or a literal if its parts are.
func (b *binder) construct(name string, t types.Type, parts []*expr.Expr) *expr.Expr {
	values := make([]types.Value, len(parts))
	for i, part := range parts {
		if part.Op != expr.OpLiteral {
			return expr.Call(name, limited(b.at, t), parts...)
		}
		values[i] = part.Value
	}
	return expr.Literal(limited(b.at, t), t.Pack(values...))
}

func (c *clause) subscript(n *syntax.Subscript) *expr.Expr {
	operand, index := c.expr(n.Operand), c.expr(n.Index)
	if operand.Type.Kind != types.KindRow {
		if !operand.Type.IsNested() {
			fail(n, sqlerr.TypeMismatch, "only an array, a map or a row takes a subscript, but this is %s", operand.Type)
		}
		return c.function(expr.Subscript, operand, index)
	}
	if index.Op != expr.OpLiteral || !index.Type.IsInteger() || index.Value.Null {
		fail(n.Index, sqlerr.TypeMismatch, "the subscript of a row must be an integer literal")
	}
	position, width := index.Value.Int.Int64(), len(operand.Type.Fields())
	if position < 1 || position > int64(width) {
		fail(n.Index, sqlerr.InvalidArgument, "there is no field %d: the row has %d, counted from 1", position, width)
	}
	return expr.FieldOf(operand, int(position-1))
}

// dereference returns the field of row that a path of names leads to.
func dereference(row *expr.Expr, path ...syntax.Ident) *expr.Expr {
	for _, name := range path {
		if row.Type.Kind != types.KindRow {
			fail(name, sqlerr.TypeMismatch, "%s is not a row, so it has no field %q", row.Type, name.Key())
		}
		var keys []string
		for _, f := range row.Type.Fields() {
			keys = append(keys, strings.ToLower(f.Name))
		}
		i := slices.Index(keys, name.Key())
		if i < 0 {
			sqlerr.Abort(sqlerr.At(name.Span(), sqlerr.UndefinedColumn, "%s has no field %q", row.Type, name.Key()).Suggest(name.Key(), keys))
		}
		if slices.Contains(keys[i+1:], name.Key()) {
			fail(name, sqlerr.AmbiguousColumn, "field %q is ambiguous in %s", name.Key(), row.Type)
		}
		row = expr.FieldOf(row, i)
	}
	return row
}
