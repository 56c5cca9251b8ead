package binder

import (
	"slices"
	"strings"
	"unicode"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/planner/syntax"
)

// row binds the fields of a row, or a single value as a row of one.
func (c *clause) row(written syntax.Expr) []*expr.Expr {
	if row, ok := written.(*syntax.Row); ok {
		return c.exprs(row.Fields)
	}
	return []*expr.Expr{c.expr(written)}
}

func (b *binder) compare(op syntax.Operator, left, right *expr.Expr) *expr.Expr {
	operands := b.narrow([]*expr.Expr{left, right})
	common, ok := types.Common(operands[0].Type, operands[1].Type)
	if !ok {
		fail(b.at, sqlerr.TypeMismatch, "%s cannot be compared with %s", left.Type, right.Type)
	}
	check(b.at, functions.RequireEquality(common))
	switch op {
	case syntax.DistinctFrom:
		return not(expr.ByKeys(b.function(expr.NotDistinct, operands...)))
	case syntax.Equal, syntax.NotEqual:
	default:
		check(b.at, functions.RequireOrder(common))
	}
	return expr.ByKeys(b.function(string(op), operands...))
}

// comparison binds "left op right". Rows that are written out compare by their fields, each of which gives the other its context.
func (c *clause) comparison(op syntax.Operator, left, right syntax.Expr) *expr.Expr {
	if areRows(left, right) {
		return c.compareRows(op, c.row(left), c.row(right))
	}
	return c.compare(op, c.expr(left), c.expr(right))
}

func areRows(written ...syntax.Expr) bool {
	return !slices.ContainsFunc(written, func(e syntax.Expr) bool {
		_, ok := e.(*syntax.Row)
		return !ok
	})
}

// compareRows compares field by field.
func (c *clause) compareRows(op syntax.Operator, left, right []*expr.Expr) *expr.Expr {
	if len(left) != len(right) {
		fail(c.at, sqlerr.TypeMismatch, "rows of %d and %d values cannot be compared", len(left), len(right))
	}
	if len(left) > 1 && op != syntax.Equal && op != syntax.NotEqual && op != syntax.DistinctFrom {
		return c.orderRows(op, left, right)
	}
	terms := make([]*expr.Expr, len(left))
	for i := range left {
		terms[i] = c.compare(op, left[i], right[i])
	}
	if op == syntax.Equal {
		return expr.And(terms...)
	}
	return expr.Or(terms...)
}

// orderRows compares rows with <, <=, > or >=. It adds the bound that follows for the first fields, by which a scan can skip files.
func (c *clause) orderRows(op syntax.Operator, left, right []*expr.Expr) *expr.Expr {
	left, right = slices.Clone(left), slices.Clone(right)
	for i := range left {
		pair := c.unify("the fields of the rows", c.narrow([]*expr.Expr{left[i], right[i]}))
		left[i], right[i] = pair[0], pair[1]
	}
	order := c.compare(op, c.rowOf(left), c.rowOf(right))
	if left[0].Op != expr.OpColumn || right[0].Op != expr.OpLiteral || left[0].Type.IsFloat() || left[0].Type.IsNested() {
		return order
	}
	bound := syntax.LessEqual
	if op == syntax.Greater || op == syntax.GreaterEqual {
		bound = syntax.GreaterEqual
	}
	return expr.And(c.compare(bound, left[0], right[0]), order)
}

func (c *clause) between(n *syntax.Between) *expr.Expr {
	if areRows(n.Operand, n.Low, n.High) {
		fields := c.repeatableRow(n.Operand, 2)
		return expr.And(c.compareRows(syntax.GreaterEqual, fields, c.row(n.Low)), c.compareRows(syntax.LessEqual, fields, c.row(n.High)))
	}
	operand := c.repeatable(c.expr(n.Operand), 2)
	return expr.And(c.compare(syntax.GreaterEqual, operand, c.expr(n.Low)), c.compare(syntax.LessEqual, operand, c.expr(n.High)))
}

func (c *clause) inList(n *syntax.InList) *expr.Expr {
	if !areRows(n.Operand) || !areRows(n.List...) {
		values := append([]*expr.Expr{c.expr(n.Operand)}, c.exprs(n.List)...)
		values = c.unify("the values of IN", c.narrow(values))
		check(n, functions.RequireEquality(values[0].Type))
		return expr.ByKeys(&expr.Expr{Op: expr.OpIn, Type: types.Boolean, Args: values})
	}
	left := c.repeatableRow(n.Operand, len(n.List))
	terms := make([]*expr.Expr, len(n.List))
	for i, right := range n.List {
		terms[i] = c.compareRows(syntax.Equal, left, c.row(right))
	}
	return expr.Or(terms...)
}

func (c *clause) repeatableRow(written syntax.Expr, times int) []*expr.Expr {
	fields := c.row(written)
	for i, value := range fields {
		fields[i] = c.repeatable(value, times)
	}
	return fields
}

func (c *clause) like(n *syntax.Like) *expr.Expr {
	args := []*expr.Expr{c.expr(n.Operand), c.expr(n.Pattern)}
	if n.Escape != nil {
		args = append(args, c.expr(n.Escape))
	}
	like := c.function(expr.Like, args...)
	if !n.IgnoreCase {
		return like
	}
	// Folding the pattern's case must neither make nor hide an escape.
	if n.Escape != nil && (args[2].Op != expr.OpLiteral || strings.ContainsFunc(args[2].Value.Bytes, unicode.IsLetter)) {
		fail(n.Escape, sqlerr.NotSupported, "the escape of ILIKE must be a literal that is not a letter")
	}
	args[0], args[1] = c.function("lower", args[0]), c.function("lower", args[1])
	return c.function(expr.Like, args...)
}
