package rules

import (
	"slices"

	"shoal/operators/expr"
	"shoal/planner/plan"
)

// flattenUnions makes one union of a union of unions. Below a DISTINCT, it looks through other DISTINCTs too.
func flattenUnions(root *plan.Node, _ *plan.IDs) *plan.Node { return flatten(root, false) }

// flatten rewrites n. If asSet is true, it does not matter how often a row appears.
func flatten(n *plan.Node, asSet bool) *plan.Node {
	op, ok := n.Op.(*plan.Union)
	if !ok {
		return n.MapInputs(func(input *plan.Node) *plan.Node { return flatten(input, isDistinct(n)) })
	}
	union := &plan.Union{Columns: op.Columns}
	var inputs []*plan.Node
	var add func(input *plan.Node, from []expr.Column)
	add = func(input *plan.Node, from []expr.Column) {
		inner := input
		if asSet && isDistinct(input) {
			inner = input.Inputs[0]
		}
		nested, ok := inner.Op.(*plan.Union)
		if !ok {
			inputs, union.From = append(inputs, flatten(input, false)), append(union.From, from)
			return
		}
		positions := mapped(from, func(c expr.Column) int { return position(nested.Columns, c.ID) })
		for i, branch := range inner.Inputs {
			add(branch, mapped(positions, func(at int) expr.Column { return nested.From[i][at] }))
		}
	}
	for i, input := range n.Inputs {
		add(input, op.From[i])
	}
	if slices.Equal(inputs, n.Inputs) {
		return n
	}
	return plan.New(union, inputs...)
}

func isDistinct(n *plan.Node) bool {
	op, ok := n.Op.(*plan.Aggregate)
	return ok && len(op.Measures) == 0 && len(op.Keys) > 0
}

func position(columns []expr.Column, id expr.ColumnID) int {
	return slices.IndexFunc(columns, func(c expr.Column) bool { return c.ID == id })
}
