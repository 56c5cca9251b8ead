package rules

import (
	"slices"

	"shoal/operators/expr"
	"shoal/operators/functions"
)

// simplifyConnective returns the AND or OR of simple operands. Every law used holds in three-valued logic.
func simplifyConnective(op expr.Op, operands []*expr.Expr) *expr.Expr {
	var terms []*expr.Expr
	for _, operand := range operands {
		if operand.IsBool(op == expr.OpOr) {
			return operand
		}
		terms = append(terms, operand.Terms(op)...)
	}
	if terms = withoutRepeats(terms); op == expr.OpAnd {
		return expr.And(terms...)
	}
	if factored := factor(terms); factored != nil {
		return factored
	}
	return expr.Or(gatherEqualities(terms)...)
}

// factor turns (a AND b) OR (a AND c) into a AND (b OR c), which frees a to be
// a join key or go down to a scan. It returns nil if the alternatives share nothing.
func factor(alternatives []*expr.Expr) *expr.Expr {
	if len(alternatives) < 2 {
		return nil
	}
	common := kept(alternatives[0].Terms(expr.OpAnd), harmless)
	for _, alternative := range alternatives[1:] {
		if common = kept(common, expr.IndexOf(alternative.Terms(expr.OpAnd)...).Has); len(common) == 0 {
			return nil
		}
	}
	shared := expr.IndexOf(common...)
	rest := mapped(alternatives, func(alternative *expr.Expr) *expr.Expr {
		return expr.And(kept(alternative.Terms(expr.OpAnd), func(term *expr.Expr) bool { return !shared.Has(term) })...)
	})
	return simplifyConnective(expr.OpAnd, append(common, simplifyConnective(expr.OpOr, rest)))
}

// gatherEqualities turns x = 1 OR x IN (2, 3) into x IN (1, 2, 3).
func gatherEqualities(alternatives []*expr.Expr) (gathered []*expr.Expr) {
	type list struct {
		at, members int
		args        []*expr.Expr
	}
	var lists []list
	subjects := expr.IndexOf()
	for _, alternative := range alternatives {
		values, ok := listedValues(alternative)
		if !ok {
			gathered = append(gathered, alternative)
			continue
		}
		i, first := subjects.Add(alternative.Args[0])
		if first {
			lists = append(lists, list{at: len(gathered), args: []*expr.Expr{alternative.Args[0]}})
			gathered = append(gathered, alternative)
		}
		lists[i].args = append(lists[i].args, values...)
		lists[i].members++
	}
	for _, l := range lists {
		if l.members > 1 {
			gathered[l.at] = simplifyIn(in(l.args))
		}
	}
	return gathered
}

// listedValues returns the literals, in the subject's type, of an equality or IN list that has nothing else.
func listedValues(e *expr.Expr) ([]*expr.Expr, bool) {
	if e.Op != expr.OpIn && !e.IsCall(expr.Equal) || !functions.Deterministic(e.Args[0]) {
		return nil, false
	}
	return convertAll(e.Args[1:], e.Args[0].Type)
}

// negate returns NOT e, with the negation as deep as it goes.
func negate(e *expr.Expr) *expr.Expr {
	switch {
	case isLiteral(e):
		return fold(not(e))
	case e.IsCall(expr.Not):
		return e.Args[0]
	case e.Op == expr.OpAnd:
		return simplifyConnective(expr.OpOr, mapped(e.Args, negate))
	case e.Op == expr.OpOr:
		return simplifyConnective(expr.OpAnd, mapped(e.Args, negate))
	case e.Op == expr.OpCall:
		// An ordering of floats is left alone, so that nothing here depends on where NaN sorts.
		opposites := [...]string{expr.Equal, expr.NotEqual, expr.Less, expr.GreaterEqual, expr.Greater, expr.LessEqual}
		if i := slices.Index(opposites[:], e.Name); i >= 0 && (i < 2 || !e.Args[0].Type.IsFloat()) {
			return expr.Test(opposites[i^1], e.Args...)
		}
	}
	return not(e)
}
