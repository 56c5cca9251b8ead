package rules

import (
	"slices"

	"shoal/operators/expr"
	"shoal/operators/join"
	"shoal/planner/plan"
)

// leftToAnti turns "a LEFT JOIN b ON a.k = b.k WHERE b.k IS NULL" into an anti join.
// The column must be one that cannot be NULL in a pair, so that only the padded rows pass.
func leftToAnti(n *plan.Node, ids *plan.IDs) *plan.Node {
	terms, below, op := filteredJoin(n, join.Left)
	if op == nil {
		return n
	}
	padding := outputs(below.Inputs[right])
	at := slices.IndexFunc(terms, func(term *expr.Expr) bool {
		if !term.IsCall(expr.IsNull) {
			return false
		}
		c, bare := term.Args[0].AsColumn()
		return bare && padding.Has(c.ID) && rejectsNulls(op.Terms(), expr.SetOf(c))
	})
	if at < 0 {
		return n
	}
	anti := below.WithOp(&plan.Join{Kind: join.Anti, Keys: op.Keys, Condition: op.Condition})
	return filter(padded(retire(anti, ids, below.Inputs[right].Columns()), n.Columns()), slices.Concat(terms[:at], terms[at+1:])...)
}

// filteredJoin takes n apart if it is a filter right above a join of the given kind.
func filteredJoin(n *plan.Node, kind join.Kind) (terms []*expr.Expr, below *plan.Node, op *plan.Join) {
	if f, ok := n.Op.(*plan.Filter); ok {
		if op, ok := n.Inputs[0].Op.(*plan.Join); ok && op.Kind == kind {
			return f.Condition.Terms(expr.OpAnd), n.Inputs[0], op
		}
	}
	return nil, nil, nil
}
