package rules

import (
	"slices"

	"shoal/operators/aggregate"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/planner/plan"
)

// aggregateBeforeExpand aggregates by all the keys of ROLLUP, CUBE or GROUPING SETS first,
// so that groups are copied for each set, not rows. Each set then merges the groups' states.
func aggregateBeforeExpand(n *plan.Node, ids *plan.IDs) *plan.Node {
	op, ok := n.Op.(*plan.Aggregate)
	if !ok || op.Step != aggregate.Single || slices.ContainsFunc(op.Measures, isDistinctMeasure) {
		return n
	}
	below := n.Inputs[0]
	expand, ok := below.Op.(*plan.Expand)
	if !ok || len(expand.Projections) < 2 || !all(below.Exprs(), isTrivial) ||
		!all(n.Exprs(), functions.Deterministic) || !all(n.Exprs(), within(uniformColumns(expand))) {
		return n
	}
	partial, final := op.Split(ids)
	var states []expr.Column
	for _, m := range partial.Measures {
		states = append(states, m.Outputs...)
	}
	keys := expr.SetOf(op.Keys...)
	sets := &plan.Expand{Columns: append(keys.Keep(expand.Columns), states...)}
	var grouped expr.ColumnSet
	for _, exprs := range expand.Projections {
		exprs = pick(exprs, expand.Columns, keys)
		grouped, sets.Projections = grouped.Union(expr.Reads(exprs...)), append(sets.Projections, append(exprs, expr.Refs(states)...))
	}
	if grouped.Empty() {
		return n // an aggregate with no keys would make a row of an empty input
	}
	partial.Keys = grouped.Keep(below.Inputs[0].Columns())
	arguments := define(expand.Columns, expand.Projections[0])
	groups := plan.New(partial, below.Inputs[0]).MapExprs(func(e *expr.Expr) *expr.Expr { return substitute(e, arguments) })
	return plan.New(final, plan.New(sets, groups))
}

func isDistinctMeasure(m plan.Measure) bool { return m.Distinct }
