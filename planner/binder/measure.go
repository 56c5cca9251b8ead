package binder

import (
	"slices"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/aggregate"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/planner/plan"
	"shoal/planner/syntax"
)

// measure binds all of a call of an aggregate function but its window and its result.
func (c *clause) measure(call *syntax.Call) plan.Measure {
	m, args := plan.Measure{Distinct: call.Distinct}, c.exprs(call.Args)
	m.Args = c.resolve(call, args, func(argTypes []types.Type) (params []types.Type, err error) {
		m.Function, err = aggregate.Resolve(call.Name.Key(), argTypes)
		return m.Function.Params, err
	})
	if m.Function.Name == "listagg" && slices.ContainsFunc(args[1:], func(e *expr.Expr) bool { return !isConstant(e) }) {
		fail(call, sqlerr.InvalidArgument, "the separator and the filler of listagg must be constants")
	}
	for i := 0; call.Distinct && i < len(args); i++ {
		check(call, functions.RequireEquality(args[i].Type))
	}
	if call.Filter != nil {
		m.Filter = c.condition(call.Filter)
	}
	if call.OrderBy != nil {
		c.orderWithin(call, args, &m)
	}
	return m
}

// orderWithin gives m the ORDER BY of its call, unless that can make no difference. The arguments are as written.
func (c *clause) orderWithin(call *syntax.Call, args []*expr.Expr, m *plan.Measure) {
	keys, order := make([]*expr.Expr, len(call.OrderBy)), make([]aggregate.Direction, len(call.OrderBy))
	for i, item := range call.OrderBy {
		keys[i], order[i] = c.expr(item.Expr), aggregate.Direction{Descending: item.Descending, NullsFirst: item.NullsFirst}
		if check(item.Expr, functions.RequireOrder(keys[i].Type)); !m.Distinct {
			continue
		}
		at := slices.IndexFunc(args, func(arg *expr.Expr) bool { return expr.Same(arg, keys[i]) })
		if at < 0 {
			fail(item.Expr, sqlerr.Grouping, "with DISTINCT, the ORDER BY of %s can have only its arguments", m.Function.Name)
		}
		keys[i] = m.Args[at]
	}
	if !m.Function.Is(aggregate.IgnoresOrder) {
		m.Function, m.Args = m.Function.OrderedBy(typesOf(keys), order), append(m.Args, keys...)
	}
}
