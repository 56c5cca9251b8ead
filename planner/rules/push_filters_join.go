package rules

import (
	"slices"

	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/join"
	"shoal/planner/plan"
)

// The inputs of a join.
const (
	left = iota
	right
)

// keepsUnpaired reports whether a row of the given side that has no pair affects the output.
func keepsUnpaired(kind join.Kind, side int) bool {
	if side == left {
		return kind.KeepsUnpairedLeft()
	}
	return kind == join.Right || kind == join.Full || kind == join.RightAnti
}

// passesIntact reports whether every output row has a row of the given side, never NULLs in its place.
func passesIntact(kind join.Kind, side int) bool {
	if side == left {
		return kind == join.Inner || !kind.TracksRight()
	}
	return kind == join.Inner || kind.TracksRight() && kind != join.Full
}

// A joinPusher sorts the terms in and above a join by where they go.
type joinPusher struct {
	join    plan.Join
	columns [2]expr.ColumnSet
	below   [2][]*expr.Expr
	// residual is the join's new condition.
	residual []*expr.Expr
	// equalities are those of its keys.
	equalities expr.Index
}

func pushIntoJoin(n *plan.Node, op *plan.Join, above []*expr.Expr) *plan.Node {
	p := joinPusher{join: *op, columns: [2]expr.ColumnSet{outputs(n.Inputs[left]), outputs(n.Inputs[right])}}
	if op.Lateral {
		// A subquery that can drop rows guards what comes after it.
		moving, staying := split(above, func(term *expr.Expr) bool {
			return readsOnly(term, p.columns[left]) && (op.Kind.KeepsUnpairedLeft() || harmless(term))
		})
		return filter(n.WithInputs(push(n.Inputs[left], moving), n.Inputs[right]), staying...)
	}

	own := op.Condition.Terms(expr.OpAnd)
	if op.Kind == join.Inner {
		own, above = append(own, above...), nil
	}
	own, satisfiable := reduce(own)
	if !satisfiable {
		own = []*expr.Expr{expr.Bool(false)}
	}
	p.join.Keys = slices.Clip(op.Keys)
	for _, key := range op.Keys {
		p.equalities.Add(key.Equality())
	}
	leading := neededForKeys(n, own)
	for i, term := range own {
		if !p.place(term, i < leading && len(p.join.Keys)+len(p.residual) == 0) {
			p.residual = append(p.residual, term)
		}
	}
	p.join.Condition = conjoin(p.residual)
	for side := range p.below {
		if op.Kind != join.Inner && passesIntact(op.Kind, side) {
			var moving []*expr.Expr
			moving, above = split(above, func(term *expr.Expr) bool {
				dropsRows := !keepsUnpaired(op.Kind, side) || op.Kind == join.Anti || op.Kind == join.RightAnti
				return readsOnly(term, p.columns[side]) && (!dropsRows || harmless(term))
			})
			p.below[side] = append(p.below[side], moving...)
		}
	}
	inferred := inferAcross(&p.join, p.below)
	return filter(n.WithOp(&p.join).WithInputs(
		push(n.Inputs[left], append(p.below[left], inferred[left]...)),
		push(n.Inputs[right], append(p.below[right], inferred[right]...))), above...)
}

// neededForKeys returns how many of the terms it takes to reach the last one that can fail and equates two relations.
//
// Even a cross join guards its condition, since an input may be empty. But such an equality has to be
// computed for each input alone, or else for every pair; and then the terms before it have to go first.
func neededForKeys(n *plan.Node, terms []*expr.Expr) int {
	for i, term := range slices.Backward(terms) {
		if !term.IsCall(expr.Equal) && !term.IsCall(expr.NotDistinct) || !canFail(term) {
			continue
		}
		relations := slices.Concat(intactRelations(n.Inputs[left]), intactRelations(n.Inputs[right]))
		if !slices.ContainsFunc(relations, func(r *plan.Node) bool { return readsOnly(term, outputs(r)) }) {
			return i + 1
		}
	}
	return 0
}

// place sends a term of the join's condition to an input or makes it a key, and reports whether it could.
func (p *joinPusher) place(term *expr.Expr, mayFail bool) bool {
	if !functions.Deterministic(term) || !mayFail && canFail(term) {
		safe := withoutOverflow(term)
		return safe != nil && p.place(safe, false)
	}
	for side, columns := range p.columns {
		if !keepsUnpaired(p.join.Kind, side) && readsOnly(term, columns) {
			p.below[side] = append(p.below[side], term)
			return true
		}
	}
	key, ok := asKey(term, p.columns[left], p.columns[right])
	if !ok {
		return false
	}
	if _, isNew := p.equalities.Add(key.Equality()); isNew {
		p.join.Keys = append(p.join.Keys, key)
	}
	return true
}

// asKey returns term as a key, if it equates an expression over one set of columns with one over the other.
func asKey(term *expr.Expr, leftColumns, rightColumns expr.ColumnSet) (plan.JoinKey, bool) {
	if !term.IsCall(expr.Equal) && !term.IsCall(expr.NotDistinct) || !functions.Deterministic(term) {
		return plan.JoinKey{}, false
	}
	a, b := term.Args[0], term.Args[1]
	if !readsAny(a, leftColumns) {
		a, b = b, a
	}
	ok := readsAny(a, leftColumns) && readsOnly(a, leftColumns) && readsAny(b, rightColumns) && readsOnly(b, rightColumns)
	return plan.JoinKey{Left: a, Right: b, NullsMatch: term.Name == expr.NotDistinct}, ok && plan.KeyTypes(a.Type, b.Type)
}
