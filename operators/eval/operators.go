package eval

import (
	"shoal/operators/expr"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// Filter returns the operator that keeps the rows for which condition is TRUE.
func Filter(condition *expr.Expr, input []expr.Column) pipeline.Operator {
	return filterOperator{condition, input}
}

type filterOperator struct {
	condition *expr.Expr
	input     []expr.Column
}

func (f filterOperator) Open(next pipeline.Sink) (pipeline.Sink, error) {
	predicate, err := NewPredicate(f.condition, f.input)
	var out vector.Batch
	return pipeline.SinkFunc(func(b *vector.Batch) error {
		rows, err := predicate.Select(b)
		if err != nil || len(rows) == 0 {
			return err
		}
		out = vector.Batch{Columns: b.Columns, Len: b.Len, Sel: simplest(b, rows)}
		return next.Push(&out)
	}), err
}

// Project returns the operator that computes exprs for each row.
func Project(exprs []*expr.Expr, input []expr.Column) pipeline.Operator {
	return Expand([][]*expr.Expr{exprs}, input)
}

// Expand returns the operator that puts out each row once for every projection.
func Expand(projections [][]*expr.Expr, input []expr.Column) pipeline.Operator {
	return expandOperator{projections, input}
}

type expandOperator struct {
	projections [][]*expr.Expr
	input       []expr.Column
}

func (e expandOperator) Open(next pipeline.Sink) (_ pipeline.Sink, err error) {
	projections := make([]*Projection, len(e.projections))
	for i, exprs := range e.projections {
		if projections[i], err = NewProjection(exprs, e.input); err != nil {
			return nil, err
		}
	}
	return pipeline.SinkFunc(func(b *vector.Batch) error {
		for _, p := range projections {
			out, err := p.Apply(b)
			if err == nil {
				err = next.Push(out)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}), nil
}
