package stages

import (
	"slices"

	"shoal/connectors/connector"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/window"
	"shoal/planner/plan"
)

// varies reports whether n's rows, taken as a multiset, may depend on timing, chance or a live source.
// Whatever is not known to be steady varies.
func (c *cutter) varies(n *plan.Node) bool {
	for n := range n.All() {
		if !c.isSteady(n.Op) || slices.ContainsFunc(n.Exprs(), func(e *expr.Expr) bool { return !functions.Deterministic(e) }) {
			return true
		}
	}
	return false
}

func (c *cutter) isSteady(op plan.Op) bool {
	switch op := op.(type) {
	case *plan.Values, *plan.Filter, *plan.Project, *plan.Expand, *plan.Union, *plan.Join:
		return true
	case *plan.Scan:
		_, pinned := op.Table.(connector.Pinned)
		return pinned
	case *plan.Receive:
		return !c.stages[op.Stage].Varies
	case *plan.Sort:
		return op.Limit == 0
	case *plan.Aggregate:
		return !slices.ContainsFunc(op.Measures, func(m plan.Measure) bool { return !ignoresOrder(m.Function.Name, m.Args) })
	case *plan.Window:
		return !slices.ContainsFunc(op.Functions, func(f plan.WindowFunction) bool {
			return f.Frame.Unit == window.Rows || !ignoresOrder(f.Name, f.Args) // ROWS tells tied rows apart
		})
	}
	return false
}

// ignoresOrder reports whether an aggregate or window function gives the same for tied rows in any order.
func ignoresOrder(name string, args []*expr.Expr) bool {
	switch name {
	case "count", "count_if", "bool_and", "bool_or", "every", "rank", "dense_rank", "percent_rank", "cume_dist":
		return true
	case "sum", "avg", "min", "max": // floats round differently, and have two zeros
		return !slices.ContainsFunc(args, func(e *expr.Expr) bool { return e.Type.IsFloat() })
	}
	return false
}
