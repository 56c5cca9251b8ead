package task

import (
	"slices"

	"shoal/operators/aggregate"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/sort"
	"shoal/operators/window"
	"shoal/planner/plan"
)

func (c *compiler) aggregate(n *plan.Node, op *plan.Aggregate) flow {
	in := inputsOf(op.Keys)
	spec := aggregate.Spec{Keys: typesOf(op.Keys), Step: op.Step}
	for _, m := range op.Measures {
		measure := aggregate.Measure{Function: m.Function, Filter: aggregate.NoFilter}
		if m.Filter != nil {
			measure.Filter = in.position(isTrue(m.Filter))
		}
		for _, arg := range m.Args {
			// A row that the filter rejects must not raise an error.
			if m.Filter != nil && functions.CanFail(arg) {
				arg = expr.If(m.Filter, arg, nil)
			}
			measure.Args = append(measure.Args, in.position(arg))
		}
		spec.Measures = append(spec.Measures, measure)
	}
	scope := c.newScope(n)
	return c.through(n, c.compute(n, n.Inputs[0], in), aggregate.New(spec, scope), scope, n.Columns())
}

// isTrue returns a condition that is FALSE where it would be NULL, which lets it run as a selection and not as a value.
func isTrue(condition *expr.Expr) *expr.Expr {
	if condition.Op == expr.OpColumn {
		return condition
	}
	return expr.If(condition, expr.Bool(true), expr.Bool(false))
}

func (in *inputs) sortKeys(keys []plan.SortKey) []sort.Key {
	sortKeys := make([]sort.Key, len(keys))
	for i, key := range keys {
		sortKeys[i] = sort.Key{Column: in.position(key.Column.Ref()), Descending: key.Descending, NullsFirst: key.NullsFirst}
	}
	return sortKeys
}

func (c *compiler) sort(n *plan.Node, op *plan.Sort, needed expr.ColumnSet) flow {
	in := inputsOf(needed.Keep(n.Columns()))
	spec := sort.Spec{Keys: in.sortKeys(op.Keys), Limit: op.Limit}
	rows := c.compute(n, n.Inputs[0], in)
	spec.Columns = typesOf(rows.columns)
	scope := c.newScope(n)
	return c.through(n, rows, sort.New(spec, scope), scope, rows.columns)
}

func (c *compiler) window(n *plan.Node, op *plan.Window, needed expr.ColumnSet) flow {
	carried := needed.Keep(n.Inputs[0].Columns())
	in := inputsOf(carried)
	spec := window.Spec{Carried: len(carried), PartitionBy: in.positions(expr.Refs(op.PartitionBy)), OrderBy: in.sortKeys(op.OrderBy), Top: op.Top}
	columns := slices.Clone(carried)
	for _, f := range op.Functions {
		call := window.Call{Name: f.Name, Args: in.positions(f.Args), Options: f.Options, Frame: f.Frame, Result: f.Output.Type}
		if f.Start != nil {
			call.Start = in.position(f.Start)
		}
		if f.End != nil {
			call.End = in.position(f.End)
		}
		spec.Calls, columns = append(spec.Calls, call), append(columns, f.Output)
	}
	rows := c.compute(n, n.Inputs[0], in)
	spec.Columns = typesOf(rows.columns)
	scope := c.newScope(n)
	return c.through(n, rows, window.New(spec, scope), scope, columns)
}
