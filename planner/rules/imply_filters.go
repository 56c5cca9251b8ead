package rules

import (
	"slices"

	"shoal/operators/expr"
	"shoal/operators/join"
	"shoal/planner/plan"
)

// implyFilters adds, to an OR that spans joined relations, what it implies for each of them:
// (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4) needs a.x IN (1, 3), and that can go down to a.
func implyFilters(n *plan.Node, _ *plan.IDs) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Filter:
		if implied := impliedTerms(op.Condition, n.Inputs[0], passesIntact); len(implied) > 0 {
			return filter(n, implied...)
		}
	case *plan.Join:
		filterable := func(kind join.Kind, side int) bool { return !keepsUnpaired(kind, side) }
		if implied := impliedTerms(op.Condition, n, filterable); len(implied) > 0 {
			j := *op
			j.Condition = expr.And(append(implied, op.Condition)...)
			return n.WithOp(&j)
		}
	}
	return n
}

// impliedTerms returns what condition implies for the relations on those sides of the join at n that it reaches.
func impliedTerms(condition *expr.Expr, n *plan.Node, reaches func(join.Kind, int) bool) (implied []*expr.Expr) {
	op, ok := n.Op.(*plan.Join)
	disjunctions := kept(condition.Terms(expr.OpAnd), func(term *expr.Expr) bool { return term.Op == expr.OpOr })
	if !ok || len(disjunctions) == 0 {
		return nil
	}
	for side, input := range n.Inputs {
		if !reaches(op.Kind, side) {
			continue
		}
		for _, relation := range intactRelations(input) {
			columns := outputs(relation)
			for _, term := range disjunctions {
				if !readsOnly(term, columns) {
					implied = append(implied, weaken(term, columns).Terms(expr.OpAnd)...)
				}
			}
		}
	}
	return implied
}

// intactRelations returns the inputs of the tree of joins at n that a filter above it can reach.
func intactRelations(n *plan.Node) (relations []*plan.Node) {
	op, ok := n.Op.(*plan.Join)
	if !ok {
		return []*plan.Node{n}
	}
	for side, input := range n.Inputs {
		if passesIntact(op.Kind, side) {
			relations = slices.Concat(relations, intactRelations(input))
		}
	}
	return relations
}

// weaken returns a harmless condition on the columns that is TRUE wherever e is.
func weaken(e *expr.Expr, columns expr.ColumnSet) *expr.Expr {
	switch {
	case e.Op == expr.OpAnd, e.Op == expr.OpOr:
		return simplifyConnective(e.Op, mapped(e.Args, func(arg *expr.Expr) *expr.Expr { return weaken(arg, columns) }))
	case readsOnly(e, columns) && harmless(e):
		return e
	}
	return expr.Bool(true)
}
