package rules

import (
	"slices"

	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/planner/plan"
)

// keyNestedLoops gives a join that would test every pair a key, out of an equality
// that was left in its condition because it can fail. Each side of the key is still
// guarded by the terms that read that input alone, but no longer by those that read both.
func keyNestedLoops(n *plan.Node, _ *plan.IDs) *plan.Node {
	op, ok := n.Op.(*plan.Join)
	if !ok || len(op.Keys) > 0 {
		return n
	}
	terms := op.Condition.Terms(expr.OpAnd)
	leftColumns, rightColumns := outputs(n.Inputs[left]), outputs(n.Inputs[right])
	for i, term := range terms {
		key, ok := asKey(term, leftColumns, rightColumns)
		if !ok {
			continue
		}
		guards := append(kept(terms[:i], functions.Deterministic), kept(terms[i+1:], harmless)...)
		key.Left, key.Right = guarded(key.Left, guards, leftColumns), guarded(key.Right, guards, rightColumns)
		keyed := *op
		keyed.Keys, keyed.Condition = []plan.JoinKey{key}, conjoin(slices.Concat(terms[:i], terms[i+1:]))
		return n.WithOp(&keyed)
	}
	return n
}

// guarded returns e, computed only for the rows that pass those guards that read no other columns.
func guarded(e *expr.Expr, guards []*expr.Expr, columns expr.ColumnSet) *expr.Expr {
	if guard := conjoin(kept(guards, within(columns))); guard != nil && canFail(e) {
		return expr.If(guard, e, nil)
	}
	return e
}
