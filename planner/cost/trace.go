package cost

import (
	"slices"

	"shoal/operators/expr"
	"shoal/operators/join"
	"shoal/planner/plan"
)

// A stop is a column of a node, on a runtime filter's way to the leaves.
type stop struct {
	node   *plan.Node
	column expr.ColumnID
}

// heldIn returns the column that holds the very values of x, or 0 if there is none.
func heldIn(x *expr.Expr) expr.ColumnID {
	if widens(x) {
		return heldIn(x.Args[0])
	}
	return x.Column
}

func position(columns []expr.Column, id expr.ColumnID) int {
	return slices.IndexFunc(columns, func(c expr.Column) bool { return c.ID == id })
}

// trace follows a column of n down, given that rows of n do not matter if they have NULL in
// it or a value outside some set. It returns every stop at which the same is true of rows.
func trace(n *plan.Node, id expr.ColumnID) (stops []stop) {
	var follow func(n *plan.Node, id expr.ColumnID)
	follow = func(n *plan.Node, id expr.ColumnID) {
		if _, constant := n.Op.(*plan.Values); id == 0 || constant || slices.Contains(stops, stop{n, id}) {
			return
		}
		stops = append(stops, stop{n, id})
		switch op := n.Op.(type) {
		case *plan.Union:
			for i, input := range n.Inputs {
				follow(input, op.From[i][position(op.Columns, id)].ID)
			}
		case *plan.Join:
			side := sideOf(n, id)
			// Without its right rows, a scalar subquery would not notice that it has too many.
			if side == 0 || side == 1 && op.Kind != join.Single {
				follow(n.Inputs[side], id)
			}
			// Rows on the other side can pair only with rows that do not matter.
			for _, key := range op.Keys {
				if ends := [2]*expr.Expr{key.Left, key.Right}; side >= 0 && heldIn(ends[side]) == id && !op.NullAware {
					follow(n.Inputs[1-side], heldIn(ends[1-side]))
				}
			}
		case *plan.Scan, *plan.Shared, *plan.With:
		default:
			follow(n.Inputs[0], below(n, id))
		}
	}
	follow(n, id)
	return stops
}

// sideOf returns which input of a join has the column, or -1 for its mark.
func sideOf(n *plan.Node, id expr.ColumnID) int {
	return slices.IndexFunc(n.Inputs, func(input *plan.Node) bool { return position(input.Columns(), id) >= 0 })
}

// below returns the column of n's only input from which one of n's takes its values, or else is NULL.
// It returns 0 if there is none, or if rows with one value in it affect those with another.
func below(n *plan.Node, id expr.ColumnID) expr.ColumnID {
	passes := false
	switch op := n.Op.(type) {
	case *plan.Filter:
		passes = true
	case *plan.Sort:
		passes = op.Limit == 0
	case *plan.Aggregate:
		passes = position(op.Keys, id) >= 0
	case *plan.Window:
		passes = position(op.PartitionBy, id) >= 0
	case *plan.Project:
		return heldIn(op.Exprs[position(op.Columns, id)])
	case *plan.Expand:
		at, from := position(op.Columns, id), expr.ColumnID(0)
		for _, exprs := range op.Projections {
			switch x := exprs[at]; {
			case x.Op == expr.OpLiteral && x.Value.Null:
			case heldIn(x) == 0, from != 0 && from != heldIn(x):
				return 0
			default:
				from = heldIn(x)
			}
		}
		return from
	}
	if passes {
		return id
	}
	return 0
}

// sources returns the joins under n whose build sides have every value, other than NULL, in a column of n.
func sources(n *plan.Node, id expr.ColumnID) (found []source) {
	op, isJoin := n.Op.(*plan.Join)
	switch {
	case id == 0 || !isJoin && len(n.Inputs) != 1:
		return nil
	case !isJoin:
		return sources(n.Inputs[0], below(n, id))
	}
	side := sideOf(n, id)
	if side < 0 {
		return nil
	}
	found = sources(n.Inputs[side], id)
	if op.Kind != join.Inner && op.Kind != join.Semi && op.Kind != join.RightSemi {
		return found
	}
	for i, key := range op.Keys {
		if ends := [2]*expr.Expr{key.Left, key.Right}; heldIn(ends[side]) == id && !key.NullsMatch {
			return append(found, source{n, i})
		}
	}
	return found
}
