package rules

import (
	"math"

	"shoal/operators/join"
	"shoal/planner/plan"
)

// pushLimits moves a limit below projections and into a sort, which then keeps only its top rows.
// It also limits the branches of a union and the left side of a join that keeps all its left rows.
func pushLimits(n *plan.Node, ids *plan.IDs) *plan.Node {
	limit, ok := n.Op.(*plan.Limit)
	if !ok {
		return n
	}
	input := n.Inputs[0]
	if _, ok := input.Op.(*plan.Project); ok {
		return input.WithInputs(pushLimits(n.WithInputs(input.Inputs...), ids))
	}
	if limit.Count <= 0 || limit.Offset > math.MaxInt64-limit.Count {
		return n
	}
	rows := limit.Offset + limit.Count
	first := func(n *plan.Node) *plan.Node { return pushLimits(plan.New(&plan.Limit{Count: rows}, n), ids) }
	switch op := input.Op.(type) {
	case *plan.Sort:
		if op.Limit == 0 || op.Limit > rows {
			input = input.WithOp(&plan.Sort{Keys: op.Keys, Limit: rows})
		}
		if limit.Offset == 0 {
			return input
		}
	case *plan.Limit:
		if limit.Offset == 0 && op.Count >= 0 && op.Count <= rows {
			return input
		} else if limit.Offset == 0 {
			return pushLimits(input.WithOp(&plan.Limit{Offset: op.Offset, Count: rows}), ids)
		}
	case *plan.Union:
		input = input.MapInputs(first)
	case *plan.Join:
		if op.Kind == join.Left || op.Kind == join.Single || op.Kind == join.Mark {
			input = input.WithInputs(first(input.Inputs[left]), input.Inputs[right])
		}
	}
	return n.WithInputs(input)
}
