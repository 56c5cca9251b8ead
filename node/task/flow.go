package task

import (
	"context"
	"slices"

	"shoal/operators/eval"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/pipeline"
	"shoal/operators/spill"
	"shoal/planner/plan"
)

// A flow is a node's rows, as pipelines that have no collector yet.
// There are several where rows come from several sources, as in a union.
type flow struct {
	columns  []expr.Column
	branches []*branch
}

type branch struct {
	job       *job
	open      func(ctx context.Context) (pipeline.Source, error)
	operators []pipeline.Operator
	meters    []pipeline.Meter
}

// Whether a step's rows are those of the node that it works for.
const (
	ownRows  = false
	timeOnly = true
)

func (c *compiler) meter(n *plan.Node, timeOnly bool) pipeline.Meter {
	if c.Analyze && c.stats[n.ID] == nil {
		c.stats[n.ID] = new(pipeline.Stats)
	}
	return pipeline.Meter{Stats: c.stats[n.ID], TimeOnly: timeOnly}
}

// begin returns the flow of a source that is opened once the given jobs are done.
func (c *compiler) begin(n *plan.Node, columns []expr.Column, open func(context.Context) (pipeline.Source, error), after ...*job) flow {
	b := &branch{job: c.schedule(after, nil), open: open, meters: []pipeline.Meter{c.meter(n, ownRows)}}
	return flow{columns, []*branch{b}}
}

// A breaker is a collector that is then a source.
type breaker interface {
	pipeline.Collector
	pipeline.Source
}

// through collects rows in b, which holds them in scope, and returns the flow out of it.
func (c *compiler) through(n *plan.Node, rows flow, b breaker, scope spill.Scope, columns []expr.Column) flow {
	open := func(context.Context) (pipeline.Source, error) { return b, nil }
	return c.closeAfter(c.begin(n, columns, open, c.collect(n, rows, b, nil)), scope)
}

// then returns f after an operator that puts out the given columns.
func (f flow) then(operator pipeline.Operator, meter pipeline.Meter, columns []expr.Column) flow {
	for _, b := range f.branches {
		b.operators, b.meters = append(b.operators, operator), append(b.meters, meter)
	}
	return flow{columns, f.branches}
}

// arrange returns rows with exactly exprs as its columns, in work done for n.
// A computed column has no id.
func (c *compiler) arrange(n *plan.Node, rows flow, exprs []*expr.Expr) flow {
	columns := make([]expr.Column, len(exprs))
	for i, e := range exprs {
		columns[i], _ = e.AsColumn()
	}
	if slices.EqualFunc(columns, rows.columns, func(a, b expr.Column) bool { return a.ID == b.ID && a.ID != 0 }) {
		return rows
	}
	return rows.then(eval.Project(exprs, rows.columns), c.meter(n, timeOnly), columns)
}

// inputs is the expressions that an operator wants as columns.
type inputs struct{ expr.Index }

func inputsOf(columns []expr.Column) inputs { return inputs{expr.Index{Exprs: expr.Refs(columns)}} }

// position returns where e is, adding it if need be.
func (in *inputs) position(e *expr.Expr) int {
	// Two calls of a function such as random() are two values.
	if functions.Deterministic(e) {
		at, _ := in.Add(e)
		return at
	}
	in.Exprs = append(in.Exprs, e)
	return len(in.Exprs) - 1
}

func (in *inputs) positions(exprs []*expr.Expr) []int {
	positions := make([]int, len(exprs))
	for i, e := range exprs {
		positions[i] = in.position(e)
	}
	return positions
}

// compute returns the flow of a plan with exactly in as its columns, in work done for n.
func (c *compiler) compute(n, input *plan.Node, in inputs) flow {
	return c.arrange(n, c.compile(input, expr.Reads(in.Exprs...)), in.Exprs)
}
