package rules

import (
	"shoal/operators/expr"
	"shoal/operators/join"
	"shoal/planner/plan"
)

// markToSemi turns a mark join whose mark must be TRUE into a semi join, and one whose mark must be FALSE
// into an anti join. NOT IN stays a mark join: a NULL on either side makes its mark neither.
func markToSemi(n *plan.Node, _ *plan.IDs) *plan.Node {
	terms, below, op := filteredJoin(n, join.Mark)
	if op == nil || op.NullAware {
		return n
	}
	j := &plan.Join{Keys: op.Keys, Condition: op.Condition}
	switch mark := op.Mark.Ref(); {
	case containsExpr(terms, mark):
		j.Kind, j.Condition = join.Semi, conjoin([]*expr.Expr{op.Condition, op.Test})
	case containsExpr(terms, not(mark)) && op.Test == nil:
		j.Kind = join.Anti
	default:
		return n
	}
	known := definitions{op.Mark.ID: expr.Bool(j.Kind == join.Semi)}
	return project(filter(below.WithOp(j), substituteAll(terms, known)...), n.Columns(), known)
}
