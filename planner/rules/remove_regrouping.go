package rules

import (
	"shoal/operators/expr"
	"shoal/planner/plan"
)

// removeRegrouping drops an aggregate with no measures whose input has no two rows with the same keys.
func removeRegrouping(n *plan.Node, _ *plan.IDs) *plan.Node {
	op, ok := n.Op.(*plan.Aggregate)
	if !ok || len(op.Keys) == 0 || len(op.Measures) > 0 || !isUnique(n.Inputs[0], expr.SetOf(op.Keys...)) {
		return n
	}
	return exactly(n.Inputs[0], op.Keys)
}
