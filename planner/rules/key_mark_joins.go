package rules

import (
	"shoal/operators/join"
	"shoal/planner/plan"
)

// keyMarkJoins lets an uncorrelated IN look its value up, where it would test every pair.
func keyMarkJoins(n *plan.Node, _ *plan.IDs) *plan.Node {
	op, ok := n.Op.(*plan.Join)
	if !ok || op.Test == nil || len(op.Terms()) > 0 {
		return n
	}
	key, ok := asKey(op.Test, outputs(n.Inputs[left]), outputs(n.Inputs[right]))
	if !ok {
		return n
	}
	return n.WithOp(&plan.Join{Kind: join.Mark, Mark: op.Mark, Keys: []plan.JoinKey{key}, NullAware: !key.NullsMatch})
}
