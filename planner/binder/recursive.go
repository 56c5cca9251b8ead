package binder

import (
	"cmp"
	"fmt"
	"slices"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/join"
	"shoal/planner/plan"
	"shoal/planner/syntax"
)

// DefaultMaxRecursionDepth is the usual [Env.MaxRecursionDepth].
const DefaultMaxRecursionDepth = 200_000

// mostWidenings is how often a step is bound again with wider types for the rows that it reads.
const mostWidenings = 3

// A recursion is a CTE of WITH RECURSIVE while its query is being bound. It may prove to be an ordinary one.
type recursion struct {
	syntax.CTE
	// union is the query's body, if that is a UNION. Its last input is the step, and the others are the seed.
	union *syntax.SetOp
	// clipped says that the union has an ORDER BY, an OFFSET or a LIMIT.
	clipped bool

	// seeds is set only while the step is bound. The first reference makes seed of them.
	seeds      []relation
	seed       relation
	references map[*plan.Node]syntax.Name
}

// recursiveScope returns the scope of a CTE's query, in which its own name is visible.
func recursiveScope(c *cte) scope {
	r := &recursion{CTE: c.CTE, references: map[*plan.Node]syntax.Name{}}
	for q := c.Query; q != nil; q, _ = q.Body.(*syntax.Query) {
		r.clipped = r.clipped || q.OrderBy != nil || q.Offset != nil || q.Limit != nil
		if op, ok := q.Body.(*syntax.SetOp); ok && op.Op == syntax.Union {
			r.union = op
		}
	}
	s := c.scope
	s.ctes, s.recursion = &cte{CTE: c.CTE, scope: c.scope, self: r}, r
	return s
}

// previous binds a CTE's reference to itself.
func (b *binder) previous(r *recursion, at syntax.Name) relation {
	switch {
	case r.seeds == nil:
		fail(at, sqlerr.InvalidDefinition, "recursive query %q must be a UNION or UNION ALL, of which only the last part refers to it", r.Name.Key())
	case r.clipped:
		fail(at, sqlerr.InvalidDefinition, "recursive query %q cannot have an ORDER BY, OFFSET or LIMIT; the query that reads it can", r.Name.Key())
	case r.seed.node == nil:
		r.seed = b.combine(r.union, slices.Clone(r.seeds))
	}
	op := &plan.Previous{Columns: b.columnsLike(r.seed.fields)}
	node := b.node(op)
	r.references[node] = at
	return relation{node, withColumns(r.seed.fields, op.Columns)}.renamed(r.Columns).as(r.Name.Key())
}

// recursiveUnion binds the last input of r's union, given the others.
func (b *binder) recursiveUnion(s scope, r *recursion, seeds []relation) relation {
	written := r.union.Inputs[len(seeds)]
	r.seeds = seeds
	defer func() { r.seeds = nil }()
	for widenings := 0; ; widenings++ {
		step := b.body(s, written)
		if !r.isReadBy(step.node) {
			return b.combine(r.union, append(seeds, step))
		}
		sameWidth(r.union, written, r.seed, step)
		seedValues, stepValues, widened := expr.Refs(columnsOf(r.seed.fields)), step.values(), false
		for i, value := range seedValues {
			both := b.unify(fmt.Sprintf("the values in column %d of %s", i+1, r.union.Op), []*expr.Expr{value, stepValues[i]})
			if stepValues[i] = both[1]; both[0].Type == value.Type {
				continue
			}
			if widenings == mostWidenings {
				sqlerr.Abort(sqlerr.At(written.Span(), sqlerr.TypeMismatch, "the type of column %d of recursive query %q grows with every round, as from %s to %s",
					i+1, r.Name.Key(), value.Type, both[0].Type).WithHint("cast it to one type in both parts of the UNION"))
			}
			seedValues[i], widened = expr.Cast(value, roomy(both[0].Type, value.Type)), true
		}
		if !widened {
			return b.loop(r, b.convert(step, stepValues))
		}
		r.seed = b.convert(r.seed, seedValues)
	}
}

// roomy returns a type like t, to which a column has grown from another, that has room to grow further.
func roomy(t, from types.Type) types.Type {
	switch {
	case t.IsText():
		return types.Varchar
	case t.Kind == types.KindDecimal && from.Kind != types.KindUnknown:
		return types.Decimal(types.MaxPrecision, int(t.Scale))
	}
	return t
}

func (b *binder) loop(r *recursion, step relation) relation {
	op := &plan.Recursive{
		Name: r.Name.Key(), Columns: b.columnsLike(r.seed.fields), From: [][]expr.Column{columnsOf(r.seed.fields), columnsOf(step.fields)},
		Distinct: !r.union.All, MaxDepth: cmp.Or(b.env.MaxRecursionDepth, DefaultMaxRecursionDepth),
	}
	if op.Distinct {
		b.asKeys(op.Columns)
	}
	return relation{b.node(op, r.seed.node, step.node), withColumns(r.seed.fields, op.Columns)}
}

// isReadBy reports whether a step refers to r. It fails where that has no meaning,
// because one round's rows cannot stand for all rows so far.
func (r *recursion) isReadBy(step *plan.Node) (found bool) {
	var visit func(n *plan.Node, place string)
	visit = func(n *plan.Node, place string) {
		if at, ok := r.references[n]; ok {
			if found {
				place = "more than once"
			}
			if found = true; place != "" {
				fail(at, sqlerr.InvalidDefinition, "recursive query %q cannot refer to itself %s", r.Name.Key(), place)
			}
		}
		for i, input := range n.Inputs {
			visit(input, cmp.Or(place, barredPlace(n.Op, i)))
		}
	}
	if len(r.references) > 0 {
		visit(step, "")
	}
	return found
}

// barredPlace describes an operator's input if no recursive reference may be in it.
func barredPlace(op plan.Op, input int) string {
	switch op := op.(type) {
	case *plan.Recursive:
		return "within another recursive query"
	case *plan.Join:
		switch {
		case op.Kind == join.Full: // which is also how totals are bound
			return "within a FULL join, or below a ROLLUP, CUBE or empty grouping set"
		case op.Kind == join.Left && input == 1, op.Kind == join.Right && input == 0:
			return "on the side of an outer join that gets NULLs"
		case op.Lateral && input == 1:
			return "within a subquery"
		case op.Kind == join.Anti && input == 1:
			return "on the right of EXCEPT"
		}
	}
	return ""
}
