// Package eval runs expressions over batches, for one worker.
//
// A [Projection] computes columns and a [Predicate] narrows a selection. Both
// gather the selected rows as they read a column, so the kernels of package
// functions see only dense vectors, and no row that is not selected raises an
// error. The arms of a conditional run on the rows that reach them, and what
// depends on one dictionary column alone is computed once for each entry.
package eval

import (
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/vector"
)

// A node is a compiled expression.
type node interface {
	// eval returns a value for each selected row of b, of which there is at least
	// one. The vector is valid until the next call, and no longer than b.
	eval(b *vector.Batch) (*vector.Vector, error)
}

// Constant evaluates an expression that reads no column.
func Constant(e *expr.Expr) (types.Value, error) {
	if e.Op == expr.OpLiteral {
		return e.Value, nil
	}
	p, err := NewProjection([]*expr.Expr{e}, nil)
	if err != nil {
		return types.Null, err
	}
	b, err := p.Apply(&vector.Batch{Len: 1})
	if err != nil {
		return types.Null, err
	}
	return b.Columns[0].Value(0), nil
}

type literal struct{ *vector.Vector }

func (l literal) eval(b *vector.Batch) (*vector.Vector, error) {
	l.Len = b.Rows()
	return l.Vector, nil
}

type column struct {
	position int
	gatherer *vector.Gatherer
}

func (c column) eval(b *vector.Batch) (*vector.Vector, error) {
	return c.gatherer.Take(b.Columns[c.position], b.Sel), nil
}

type call struct {
	*functions.Call
	args   []node
	values []*vector.Vector
}

func (c *call) eval(b *vector.Batch) (_ *vector.Vector, err error) {
	for i, arg := range c.args {
		if c.values[i], err = arg.eval(b); err != nil {
			return nil, err
		}
	}
	return c.Run(c.values, b.Rows())
}
