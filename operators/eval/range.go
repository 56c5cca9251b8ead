package eval

import (
	"math"
	"slices"

	"shoal/operators/expr"
	"shoal/operators/kernels"
	"shoal/operators/vector"
)

// A between selects by all the comparisons of one integer column with literals, in one pass over its own layout.
type between struct {
	column      expr.ColumnID
	position    int
	least, most int64
	terms       []*expr.Expr
	// wide serves batches in which the column takes 128 bits.
	wide selector

	scratch vector.Buffer
	rows    []int32
}

// ranges returns the selectors that stand for some of the terms, and the other terms.
func (c compiler) ranges(terms []*expr.Expr) (ranges []*between, others []*expr.Expr) {
	for _, term := range terms {
		column, least, most, ok := boundsOf(term)
		if !ok {
			others = append(others, term)
			continue
		}
		i := slices.IndexFunc(ranges, func(r *between) bool { return r.column == column.ID })
		if i < 0 {
			i, ranges = len(ranges), append(ranges, &between{column: column.ID, position: c.position(column.ID), least: least, most: most})
		}
		r := ranges[i]
		if r.least, r.most = max(r.least, least), min(r.most, most); vector.Widest(column.Type) == vector.Int128 {
			r.terms = append(r.terms, term)
		}
	}
	for _, r := range ranges {
		if r.terms != nil {
			r.wide = &truth{node: c.branch(expr.And(r.terms...))}
		}
	}
	return ranges, others
}

// boundsOf returns the values of a column for which e holds, if it compares one that is held as integers with a literal.
func boundsOf(e *expr.Expr) (column expr.Column, least, most int64, ok bool) {
	mirrored, ok := expr.Mirror(e.Name)
	if !ok || e.Op != expr.OpCall {
		return column, 0, 0, false
	}
	name, operand, limit := e.Name, e.Args[0], e.Args[1]
	if operand.Op == expr.OpLiteral {
		name, operand, limit = mirrored, limit, operand
	}
	x := limit.Value.Int.Int64()
	column, ok = operand.AsColumn()
	ok = ok && vector.Widest(column.Type) <= vector.Int128 && limit.Op == expr.OpLiteral && !limit.Value.Null && limit.Value.Int.IsInt64()
	switch name {
	case expr.Equal, expr.NotDistinct:
		return column, x, x, ok
	case expr.LessEqual:
		return column, math.MinInt64, x, ok
	case expr.GreaterEqual:
		return column, x, math.MaxInt64, ok
	case expr.Less:
		return column, math.MinInt64, x - 1, ok && x > math.MinInt64
	case expr.Greater:
		return column, x + 1, math.MaxInt64, ok && x < math.MaxInt64
	}
	return column, 0, 0, false
}

func (r *between) pick(b *vector.Batch) ([]int32, error) {
	if b.Columns[r.position].Layout == vector.Int128 {
		return r.wide.pick(b)
	}
	v := r.scratch.Flat(b.Columns[r.position], b.Sel)
	r.rows = vector.Resized(r.rows, v.Len)
	return rowsOf(b, kernels.WithoutNulls(kernels.SelectRange(r.rows, v, r.least, r.most), v.Nulls)), nil
}
