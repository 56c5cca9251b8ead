package rules

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"shoal/catalog/types"
	"shoal/operators/eval"
	"shoal/operators/expr"
	"shoal/operators/join"
	"shoal/planner/plan"
)

// A reference runs any plan, lateral joins included, by the definitions in package plan and a row at a time.
// It knows the functions that the random queries use.
type reference struct {
	tables map[string][][]types.Value
	shared map[int][]row
	// err is the first error that a row raised.
	err error
}

// A row holds the outer query's columns as well as its own. Those that it lacks are NULL.
type row map[expr.ColumnID]types.Value

func (r row) get(id expr.ColumnID) types.Value {
	if v, ok := r[id]; ok {
		return v
	}
	return types.Null
}

func (r row) with(other row) row {
	both := maps.Clone(r)
	maps.Copy(both, other)
	return both
}

func (r row) key(columns []expr.Column) string {
	return fmt.Sprint(mapped(columns, func(c expr.Column) string { return c.Type.Format(r.get(c.ID)) }))
}

func (x *reference) result(root *plan.Node) []string {
	return slices.Sorted(slices.Values(mapped(x.rows(root, row{}), func(r row) string { return r.key(root.Columns()) })))
}

func (x *reference) value(r row, e *expr.Expr) types.Value {
	if e.Op == expr.OpColumn {
		return r.get(e.Column)
	}
	v, err := eval.Constant(e.Rewrite(func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpColumn {
			return expr.Literal(e.Type, r.get(e.Column))
		}
		return e
	}))
	x.err = errors.Join(x.err, err)
	return v
}

func (x *reference) holds(r row, terms ...*expr.Expr) bool {
	return all(expr.And(terms...).Terms(expr.OpAnd), func(term *expr.Expr) bool { return x.value(r, term) == types.BoolValue(true) })
}

func (x *reference) project(rows []row, outer row, columns []expr.Column, exprs []*expr.Expr) []row {
	return mapped(rows, func(r row) row {
		out := maps.Clone(outer)
		for i, c := range columns {
			out[c.ID] = x.value(r, exprs[i])
		}
		return out
	})
}

func (x *reference) rows(n *plan.Node, outer row) (out []row) {
	input := func(i int) []row { return x.rows(n.Inputs[i], outer) }
	load := func(rows [][]types.Value, at func(i int, c expr.Column) int) []row {
		return mapped(rows, func(values []types.Value) row {
			r := maps.Clone(outer)
			for i, c := range n.Defines() {
				r[c.ID] = values[at(i, c)]
			}
			return r
		})
	}
	switch op := n.Op.(type) {
	case *plan.Scan:
		stored := load(x.tables[op.Request.Table.Table], func(_ int, c expr.Column) int { return int(c.Name[0] - 'x') })
		return x.project(kept(stored, func(r row) bool { return x.holds(r, op.Request.Filters...) }), outer, n.Columns(), expr.Refs(n.Columns()))
	case *plan.Values:
		return load(op.Rows, func(i int, _ expr.Column) int { return i })
	case *plan.With:
		x.shared[op.ID] = input(0)
		return input(1)
	case *plan.Shared:
		return x.project(x.shared[op.ID], outer, op.Columns, mapped(op.From, func(id expr.ColumnID) *expr.Expr { return expr.Column{ID: id}.Ref() }))
	case *plan.Filter:
		return kept(input(0), func(r row) bool { return x.holds(r, op.Condition) })
	case *plan.Project:
		return x.project(input(0), outer, op.Columns, op.Exprs)
	case *plan.Expand:
		rows := input(0)
		for _, exprs := range op.Projections {
			out = append(out, x.project(rows, outer, op.Columns, exprs)...)
		}
	case *plan.Union:
		for i, from := range op.From {
			out = append(out, x.project(input(i), outer, op.Columns, expr.Refs(from))...)
		}
	case *plan.Sort:
		if out = sorted(input(0), op.Keys); op.Limit != 0 {
			return out[:min(len(out), int(op.Limit))]
		}
	case *plan.Limit:
		out = input(0)
		if out = out[min(len(out), int(op.Offset)):]; op.Count >= 0 {
			return out[:min(len(out), int(op.Count))]
		}
	case *plan.Aggregate:
		return x.aggregate(op, input(0), outer)
	case *plan.Window:
		return x.window(op, input(0))
	case *plan.Join:
		return x.join(n, op, outer)
	}
	return out
}

func sorted(rows []row, keys []plan.SortKey) []row {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b row) int {
		for _, key := range keys {
			if order := types.Compare(a.get(key.Column.ID), b.get(key.Column.ID)); order != 0 {
				return order
			}
		}
		return 0
	})
}

func groups(rows []row, keys []expr.Column) (found [][]row) {
	numbers := map[string]int{}
	for _, r := range rows {
		at, ok := numbers[r.key(keys)]
		if !ok {
			at, numbers[r.key(keys)], found = len(found), len(found), append(found, nil)
		}
		found[at] = append(found[at], r)
	}
	return found
}

func (x *reference) aggregate(op *plan.Aggregate, rows []row, outer row) []row {
	grouped := [][]row{rows}
	if len(op.Keys) > 0 {
		grouped = groups(rows, op.Keys)
	}
	return mapped(grouped, func(group []row) row {
		r := maps.Clone(outer)
		for _, key := range op.Keys {
			r[key.ID] = group[0].get(key.ID)
		}
		for _, m := range op.Measures {
			name := m.Function.Name
			if name == "count" && op.Step.Merges() {
				name = "sum"
			}
			r[m.Outputs[0].ID] = x.fold(name, m.Args, m.Distinct, kept(group, func(r row) bool { return x.holds(r, m.Filter) }))
		}
		return r
	})
}

func (x *reference) fold(name string, args []*expr.Expr, distinct bool, rows []row) types.Value {
	argument := append(slices.Clip(args), bigint(1))[0]
	values := kept(mapped(rows, func(r row) types.Value { return x.value(r, argument) }), func(v types.Value) bool { return !v.Null })
	if slices.SortFunc(values, types.Compare); distinct {
		values = slices.Compact(values)
	}
	switch {
	case name == "count":
		return types.IntValue(int64(len(values)))
	case len(values) == 0:
		return types.Null
	case name == "sum":
		var total types.Int128
		for _, v := range values {
			total = total.Add(v.Int)
		}
		return types.Value{Int: total}
	case name == "max":
		return values[len(values)-1]
	}
	return values[0]
}

func (x *reference) window(op *plan.Window, rows []row) (out []row) {
	for _, partition := range groups(rows, op.PartitionBy) {
		for i, r := range sorted(partition, op.OrderBy) {
			r = maps.Clone(r)
			for _, f := range op.Functions {
				if r[f.Output.ID] = types.IntValue(int64(i + 1)); f.Name != rowNumber {
					r[f.Output.ID] = x.fold(f.Name, f.Args, false, partition)
				}
			}
			out = append(out, r)
		}
	}
	return out
}

func (x *reference) join(n *plan.Node, op *plan.Join, outer row) (out []row) {
	var built []row
	if !op.Lateral {
		built = x.rows(n.Inputs[right], outer)
	}
	test, paired := expr.And(op.Test), map[int]bool{}
	if op.NullAware {
		test = op.Keys[0].Equality()
	}
	probing := x.rows(n.Inputs[left], outer)
	if op.Lateral && len(probing) == 0 {
		// Like any input of a join, what is not correlated in a subquery runs, and may fail, even for no rows.
		x.rows(n.Inputs[right], outer)
	}
	for _, l := range probing {
		if op.Lateral {
			built = x.rows(n.Inputs[right], l)
		}
		var pairs []row
		for i, r := range built {
			if pair := l.with(r); x.holds(pair, op.Terms()...) {
				pairs, paired[i] = append(pairs, pair), true
			}
		}
		switch {
		case op.Kind == join.Mark:
			tests := mapped(pairs, func(pair row) *expr.Expr { return expr.Literal(types.Boolean, x.value(pair, test)) })
			out = append(out, l.with(row{op.Mark.ID: x.value(l, expr.Or(tests...))}))
		case op.Kind == join.Single && len(pairs) > 1:
			x.err = errors.New("a scalar subquery has two rows")
		case len(pairs) == 0 && op.Kind.KeepsUnpairedLeft(), len(pairs) > 0 && op.Kind == join.Semi:
			out = append(out, l)
		case op.Kind != join.Semi && op.Kind != join.Anti:
			out = append(out, pairs...)
		}
	}
	for i, r := range built {
		if op.Kind.TracksRight() && !paired[i] {
			out = append(out, r)
		}
	}
	return out
}
