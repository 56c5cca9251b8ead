package rules

import (
	"shoal/operators/expr"
	"shoal/planner/plan"
)

// inferFilters copies what is known of a join key on one side to the other: if a.k = b.k
// and every row of a has a.k < 5, the rows of b without b.k < 5 have no pair.
// [pushFilters] does the same with the terms that it carries down; this rule looks for those below.
func inferFilters(root *plan.Node, ids *plan.IDs) *plan.Node {
	known := facts{}
	return bottomUp(func(n *plan.Node, _ *plan.IDs) *plan.Node {
		op, ok := n.Op.(*plan.Join)
		if !ok || len(op.Keys) == 0 {
			return n
		}
		inferred := inferAcross(op, [2][]*expr.Expr{known.of(n.Inputs[left]), known.of(n.Inputs[right])})
		if len(inferred[left])+len(inferred[right]) == 0 {
			return n
		}
		return n.WithInputs(filter(n.Inputs[left], inferred[left]...), filter(n.Inputs[right], inferred[right]...))
	})(root, ids)
}

// inferAcross returns new terms by which each input of j may be filtered, given terms that hold for each.
func inferAcross(j *plan.Join, holding [2][]*expr.Expr) (inferred [2][]*expr.Expr) {
	if j.NullAware {
		return inferred
	}
	for _, key := range j.Keys {
		sides := [2]*expr.Expr{key.Left, key.Right}
		for to, target := range sides {
			source := sides[1-to]
			if keepsUnpaired(j.Kind, to) || source.Op != expr.OpColumn || !harmless(target) {
				continue
			}
			var known *expr.Index
			for _, term := range holding[1-to] {
				if soleColumn(term) != source.Column || !harmless(term) {
					continue
				}
				if known == nil {
					known = expr.IndexOf(holding[to]...)
				}
				if copied := restate(term, source, target); copied != nil && !known.Has(copied) {
					inferred[to] = append(inferred[to], copied)
				}
			}
		}
	}
	return inferred
}

// restate returns a term on the column from as one on to, which equals it, or nil if their types are too different.
func restate(term, from, to *expr.Expr) *expr.Expr {
	switch {
	case comparesToLiteral(term), from.Type == to.Type && !from.Type.IsFloat():
		return substitute(term, definitions{from.Column: to})
	case term.Op == expr.OpIn && term.Args[0].Op == expr.OpColumn:
		if values, ok := convertAll(term.Args[1:], to.Type); ok {
			return in(append([]*expr.Expr{to}, values...))
		}
	case isWidening(expr.Cast(to, from.Type)) && !from.Type.IsFloat():
		return substitute(term, definitions{from.Column: expr.Cast(to, from.Type)})
	}
	return nil
}
