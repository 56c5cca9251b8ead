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
}

func pushIntoJoin(n *plan.Node, op *plan.Join, above []*expr.Expr) *plan.Node {
	p := joinPusher{join: *op, columns: [2]expr.ColumnSet{outputs(n.Inputs[left]), outputs(n.Inputs[right])}}
	if op.Lateral {
		// The subquery may drop rows only if the join is inner, and then it guards what comes after it.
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
	for _, term := range own {
		p.place(term)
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

// place sends a term of the join's condition to an input, or makes it a key, or keeps it.
func (p *joinPusher) place(term *expr.Expr) {
	if !mayLead(term, len(p.join.Keys)+len(p.residual)) {
		if _, isKey := asKey(term, p.columns[left], p.columns[right]); isKey && withoutOverflow(term) != nil {
			p.place(withoutOverflow(term))
		} else {
			p.residual = append(p.residual, term)
		}
		return
	}
	for side, columns := range p.columns {
		if !keepsUnpaired(p.join.Kind, side) && readsOnly(term, columns) {
			p.below[side] = append(p.below[side], term)
			return
		}
	}
	key, ok := asKey(term, p.columns[left], p.columns[right])
	if !ok {
		p.residual = append(p.residual, term)
	} else if !slices.ContainsFunc(p.join.Keys, func(k plan.JoinKey) bool { return expr.Same(k.Equality(), key.Equality()) }) {
		p.join.Keys = append(p.join.Keys, key)
	}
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
