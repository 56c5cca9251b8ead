package binder

import (
	"fmt"
	"slices"

	"shoal/catalog/sqlerr"
	"shoal/operators/expr"
	"shoal/operators/join"
	"shoal/planner/plan"
	"shoal/planner/syntax"
)

func (b *binder) setOp(s scope, op *syntax.SetOp) relation {
	inputs := make([]relation, len(op.Inputs))
	for i, body := range op.Inputs {
		if i == len(inputs)-1 && s.recursion != nil && s.recursion.union == op && !op.Corresponding {
			return b.recursiveUnion(s, s.recursion, inputs[:i])
		}
		inputs[i] = b.body(s, body)
	}
	return b.combine(op, inputs)
}

func sameWidth(op *syntax.SetOp, at syntax.Body, first, other relation) {
	if want, got := len(first.fields), len(other.fields); got != want {
		fail(at, sqlerr.TypeMismatch, "the inputs of %s differ in their number of columns: %d and %d", op.Op, want, got)
	}
}

// combine applies op to its inputs, or to the first few of them.
func (b *binder) combine(op *syntax.SetOp, inputs []relation) relation {
	if op.Corresponding {
		b.correspond(op, inputs)
	}
	for i, input := range inputs {
		sameWidth(op, op.Inputs[i], inputs[0], input)
	}
	b.align(op.Op, inputs)

	switch op.Op {
	case syntax.Union:
		r := b.union(inputs)
		if !op.All {
			r.node = b.distinct(r.node, columnsOf(r.fields))
		}
		return r
	case syntax.Intersect:
		return b.match(join.Semi, op.All, inputs)
	default:
		// Taking away one input after another is taking away all of them at once.
		return b.match(join.Anti, op.All, []relation{inputs[0], b.union(inputs[1:])})
	}
}

// correspond leaves two inputs with the columns that op matches by name, in one order.
func (b *binder) correspond(op *syntax.SetOp, inputs []relation) {
	names := op.By
	if names == nil {
		if names = b.sharedNames(op.At, inputs[0], inputs[1]); names == nil {
			fail(op, sqlerr.UndefinedColumn, "the inputs of %s CORRESPONDING have no column name in common", op.Op)
		}
	}
	for i, input := range inputs {
		var fields []field
		taken := map[expr.Column]bool{}
		for _, name := range names {
			f, ok := b.find(input.fields, syntax.Name{name})
			if !ok {
				fail(name, sqlerr.UndefinedColumn, "an input of %s has no column %q", op.Op, name.Key())
			}
			if taken[f.column] {
				fail(name, sqlerr.DuplicateObject, "CORRESPONDING names %q twice", name.Key())
			}
			fields, taken[f.column] = append(fields, f), true
		}
		inputs[i] = relation{b.keep(input.node, columnsOf(fields)), fields}
	}
}

// align gives the columns at each position one type.
func (b *binder) align(op syntax.SetOperator, inputs []relation) {
	rows := make([][]*expr.Expr, len(inputs))
	for i, input := range inputs {
		rows[i] = input.values()
	}
	b.unifyColumns(string(op), rows)
	for i, input := range inputs {
		inputs[i] = b.convert(input, rows[i])
	}
}

// unifyColumns converts, in place, the values at each position of rows to one type.
func (b *binder) unifyColumns(of string, rows [][]*expr.Expr) {
	values := make([]*expr.Expr, len(rows))
	for column := range rows[0] {
		for i, row := range rows {
			values[i] = row[column]
		}
		for i, value := range b.unify(fmt.Sprintf("the values in column %d of %s", column+1, of), values) {
			rows[i][column] = value
		}
	}
}

// union returns all rows of inputs, which are aligned, under the names of the first.
func (b *binder) union(inputs []relation) relation {
	if len(inputs) == 1 {
		return inputs[0]
	}
	op := &plan.Union{Columns: b.columnsLike(inputs[0].fields)}
	nodes := make([]*plan.Node, len(inputs))
	for i, input := range inputs {
		nodes[i], op.From = input.node, append(op.From, columnsOf(input.fields))
	}
	return relation{b.node(op, nodes...), withColumns(inputs[0].fields, op.Columns)}
}

// match keeps the rows of the first input that have (semi) or lack (anti) an equal in each of
// the others. It first makes each input's rows unique: by dropping repeats or, for ALL, by
// numbering them, so that the n-th copy of a row matches only an n-th copy.
func (b *binder) match(kind join.Kind, all bool, inputs []relation) relation {
	unique := func(r relation) (*plan.Node, []expr.Column) {
		columns := columnsOf(r.fields)
		if !all {
			return b.distinct(r.node, columns), columns
		}
		node, copyNumber := b.rank(r.node, "row_number", b.asKeys(columns), nil)
		return node, append(slices.Clip(columns), copyNumber)
	}
	node, left := unique(inputs[0])
	for _, input := range inputs[1:] {
		other, right := unique(input)
		equalities := make([]*expr.Expr, len(left))
		for i := range left {
			equalities[i] = expr.ByKeys(expr.Test(expr.NotDistinct, left[i].Ref(), right[i].Ref()))
		}
		node = b.node(&plan.Join{Kind: kind, Condition: expr.And(equalities...)}, node, other)
	}
	columns := columnsOf(inputs[0].fields)
	return relation{b.keep(node, columns), withColumns(inputs[0].fields, columns)}
}
