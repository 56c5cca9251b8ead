package rules

import (
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/join"
	"shoal/planner/plan"
)

// decidingExtremes are the values of y that settle whether any makes "x comparison y" TRUE.
var decidingExtremes = map[string][]string{
	expr.Less: {"max"}, expr.LessEqual: {"max"}, expr.Greater: {"min"}, expr.GreaterEqual: {"min"}, expr.NotEqual: {"min", "max"},
}

// reduceToExtremes lets an uncorrelated ANY or ALL test two rows, where it would test every pair: one with the
// subquery's extreme values if it has any, and one with NULL if it has that. Floats are left, as NaN is in no order.
func reduceToExtremes(n *plan.Node, ids *plan.IDs) *plan.Node {
	op, ok := n.Op.(*plan.Join)
	if !ok || op.Test == nil || len(op.Terms()) > 0 || !isComparison(op.Test) || !functions.Deterministic(op.Test) {
		return n
	}
	x, y, subquery := op.Test.Args[0], op.Test.Args[1], n.Inputs[right]
	extremes := decidingExtremes[op.Test.Name]
	if extremes == nil || y.Type.IsFloat() || canFail(y) || !readsOnly(x, outputs(n.Inputs[left])) || !readsOnly(y, outputs(subquery)) {
		return n
	}
	input, columns := materialize(subquery, ids, expr.Test(expr.IsNull, y), y)
	reduced := &plan.Aggregate{Keys: columns[:1:1]}
	var tests []*expr.Expr
	for _, name := range extremes {
		m := measure(ids, name, columns[1].Ref())
		reduced.Measures, tests = append(reduced.Measures, m), append(tests, op.Test.WithArgs(x, m.Outputs[0].Ref()))
	}
	return plan.New(&plan.Join{Kind: join.Mark, Mark: op.Mark, Test: expr.Or(tests...)}, n.Inputs[left], plan.New(reduced, input))
}
