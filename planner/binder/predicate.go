package binder

import (
	"strings"
	"unicode"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/expr"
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
	if _, ok := types.Common(operands[0].Type, operands[1].Type); !ok {
		fail(b.at, sqlerr.TypeMismatch, "%s cannot be compared with %s", left.Type, right.Type)
	}
	if op == syntax.DistinctFrom {
		return not(b.function(expr.NotDistinct, operands...))
	}
	return b.function(string(op), operands...)
}

// compareRows compares field by field.
func (c *clause) compareRows(op syntax.Operator, left, right []*expr.Expr) *expr.Expr {
	if len(left) != len(right) {
		fail(c.at, sqlerr.TypeMismatch, "rows of %d and %d values cannot be compared", len(left), len(right))
	}
	terms := make([]*expr.Expr, len(left))
	for i := range left {
		terms[i] = c.compare(op, left[i], right[i])
	}
	switch {
	case len(terms) == 1:
		return terms[0]
	case op == syntax.Equal:
		return expr.And(terms...)
	case op != syntax.NotEqual && op != syntax.DistinctFrom:
		fail(c.at, sqlerr.NotSupported, "rows can only be compared for equality, not with %s", op)
	}
	return expr.Or(terms...)
}

func (c *clause) between(n *syntax.Between) *expr.Expr {
	operand := c.repeatable(c.expr(n.Operand), 2)
	return expr.And(c.compare(syntax.GreaterEqual, operand, c.expr(n.Low)), c.compare(syntax.LessEqual, operand, c.expr(n.High)))
}

func (c *clause) inList(n *syntax.InList) *expr.Expr {
	if _, ok := n.Operand.(*syntax.Row); !ok {
		values := append([]*expr.Expr{c.expr(n.Operand)}, c.exprs(n.List)...)
		return &expr.Expr{Op: expr.OpIn, Type: types.Boolean, Args: c.unify("the values of IN", c.narrow(values))}
	}
	left := c.row(n.Operand)
	for i, value := range left {
		left[i] = c.repeatable(value, len(n.List))
	}
	terms := make([]*expr.Expr, len(n.List))
	for i, right := range n.List {
		terms[i] = c.compareRows(syntax.Equal, left, c.row(right))
	}
	return expr.Or(terms...)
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
