package rules

import (
	"shoal/operators/expr"
	"shoal/planner/plan"
)

// pushSemiJoins moves a semi, anti or mark join down to the one input of a join that it reads.
// Like a filter it looks at one row at a time, and there it no longer parts joins that could be reordered.
func pushSemiJoins(n *plan.Node, ids *plan.IDs) *plan.Node {
	op, ok := n.Op.(*plan.Join)
	if !ok || !looksUp(op.Kind) {
		return n
	}
	lower := n.Inputs[left]
	lowerOp, ok := lower.Op.(*plan.Join)
	if !ok || !all(n.Exprs(), harmless) {
		return n
	}
	reads := expr.Reads(n.Exprs()...).Minus(outputs(n.Inputs[right]))
	for side, input := range lower.Inputs {
		if !passesIntact(lowerOp.Kind, side) || !reads.Within(outputs(input)) {
			continue
		}
		moved := n.WithInputs(input, n.Inputs[right])
		pushed := pushSemiJoins(moved, ids)
		// Passing another of its kind is worth it only to get further.
		if pushed == moved && looksUp(lowerOp.Kind) {
			break
		}
		inputs := [2]*plan.Node(lower.Inputs)
		inputs[side] = pushed
		return lower.WithInputs(inputs[:]...)
	}
	return n
}
