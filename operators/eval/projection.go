package eval

import (
	"slices"

	"shoal/operators/expr"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// A Projection computes columns.
type Projection struct {
	scope *scope
	nodes []node
	// computes is unset if there are only columns and literals, which keep their batch's selection and so are not copied.
	computes bool
	in, out  vector.Batch
}

// NewProjection compiles expressions over batches with the given columns.
func NewProjection(exprs []*expr.Expr, input []expr.Column) (*Projection, error) {
	c := newCompiler(input)
	p := &Projection{scope: c.scope, nodes: c.nodes(exprs)}
	p.computes = slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return e.Op != expr.OpColumn && e.Op != expr.OpLiteral })
	p.out.Columns = make([]*vector.Vector, len(exprs))
	return p, *c.err
}

// Apply returns a batch that selects the results for b's selected rows, of which there must be one. It is
// valid until the next call, and no longer than b. Columns that no expression reads may be nil.
func (p *Projection) Apply(b *vector.Batch) (_ *vector.Batch, err error) {
	p.in, p.out.Len, p.out.Sel = *b, b.Rows(), nil
	if !p.computes || b.Rows() == b.Len {
		p.in.Sel, p.out.Len, p.out.Sel = nil, b.Len, b.Sel
	}
	p.scope.begin()
	for i, n := range p.nodes {
		if p.out.Columns[i], err = n.eval(&p.in); err != nil {
			return nil, err
		}
	}
	return &p.out, nil
}

type operator func(next pipeline.Sink) (pipeline.Sink, error)

func (open operator) Open(next pipeline.Sink) (pipeline.Sink, error) { return open(next) }

// Filter returns the operator that keeps the rows for which condition is TRUE.
func Filter(condition *expr.Expr, input []expr.Column) pipeline.Operator {
	return operator(func(next pipeline.Sink) (pipeline.Sink, error) {
		predicate, err := NewPredicate(condition, input)
		return pipeline.SinkFunc(func(b *vector.Batch) error {
			rows, err := predicate.Select(b)
			if err != nil {
				return err
			}
			return next.Push(narrowed(b, rows))
		}), err
	})
}

// Project returns the operator that puts out exprs.
func Project(exprs []*expr.Expr, input []expr.Column) pipeline.Operator {
	return Expand([][]*expr.Expr{exprs}, input)
}

// Expand returns the operator that puts out every row once for each list of expressions.
func Expand(lists [][]*expr.Expr, input []expr.Column) pipeline.Operator {
	return operator(func(next pipeline.Sink) (_ pipeline.Sink, err error) {
		projections := make([]*Projection, len(lists))
		for i, exprs := range lists {
			if projections[i], err = NewProjection(exprs, input); err != nil {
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
	})
}
