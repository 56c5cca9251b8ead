package rules

import (
	"shoal/operators/join"
	"shoal/planner/plan"
)

// relaxSingleJoins makes an ordinary join of a scalar subquery that cannot have two rows.
// An uncorrelated one that might is checked once, on its own, and then has exactly one.
func relaxSingleJoins(n *plan.Node, _ *plan.IDs) *plan.Node {
	op, ok := n.Op.(*plan.Join)
	if !ok || op.Kind != join.Single {
		return n
	}
	outer, subquery := n.Inputs[left], n.Inputs[right]
	switch unconditional := len(op.Terms()) == 0; {
	case unconditional && hasOneRow(subquery):
		return joinOn(join.Inner, outer, subquery)
	case unconditional && !isUnit(outer):
		return joinOn(join.Inner, outer, n.WithInputs(unit(), subquery))
	case pairsAtMostOnce(op, subquery):
		return n.WithOp(&plan.Join{Kind: join.Left, Keys: op.Keys, Condition: op.Condition})
	}
	return n
}
