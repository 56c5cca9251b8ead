package rules

import (
	"cmp"
	"fmt"

	"shoal/operators/aggregate"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/planner/plan"
)

// mergeMeasures computes equal measures of an aggregate once. It first gives
// the plain form to count(1), and to DISTINCT where repeats make no difference.
func mergeMeasures(n *plan.Node, _ *plan.IDs) *plan.Node {
	op, ok := n.Op.(*plan.Aggregate)
	if !ok || len(op.Measures) == 0 {
		return n
	}
	merged, copies := &plan.Aggregate{Keys: op.Keys, Step: op.Step}, repeats{}
	for _, m := range op.Measures {
		m.Distinct = m.Distinct && !m.Function.Is(aggregate.Idempotent)
		if m.Function.Name == "count" && !m.Distinct && len(m.Args) == 1 && isLiteral(m.Args[0]) && !isNull(m.Args[0]) {
			m.Function.Params, m.Args = nil, nil
		}
		if copies.isFirst(m.Outputs[0], fmt.Sprint(m.Function.Name, m.Function.Order, m.Distinct), m.Args, m.Filter) {
			merged.Measures = append(merged.Measures, m)
		}
	}
	return copies.restore(n.WithOp(merged), n.Columns())
}

// repeats finds the columns that an operator would compute twice. The zero value is ready for use.
type repeats struct {
	calls   *expr.Index
	outputs []expr.Column
	copies  definitions
}

// isFirst reports whether output is the first to be made by this function of these operands, of which options may be nil.
func (r *repeats) isFirst(output expr.Column, function string, args []*expr.Expr, options ...*expr.Expr) bool {
	if r.calls == nil {
		r.calls, r.copies = expr.IndexOf(), definitions{}
	}
	operands := append(mapped(options, func(e *expr.Expr) *expr.Expr { return cmp.Or(e, expr.Bool(true)) }), args...)
	if !all(operands, functions.Deterministic) {
		return true
	}
	at, first := r.calls.Add(expr.Call(function, output.Type, operands...))
	if first {
		r.outputs = append(r.outputs, output)
	} else {
		r.copies[output.ID] = r.outputs[at].Ref()
	}
	return first
}

// restore puts out columns, copying those that n no longer computes.
func (r *repeats) restore(n *plan.Node, columns []expr.Column) *plan.Node {
	if len(r.copies) == 0 {
		return n
	}
	return project(n, columns, r.copies)
}
