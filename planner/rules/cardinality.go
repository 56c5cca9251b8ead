package rules

import (
	"shoal/operators/expr"
	"shoal/operators/join"
	"shoal/planner/plan"
)

// hasOneRow reports whether n is sure to put out exactly one row.
func hasOneRow(n *plan.Node) bool {
	switch op := n.Op.(type) {
	case *plan.Values:
		return len(op.Rows) == 1
	case *plan.Aggregate:
		return len(op.Keys) == 0 && op.Step.Finishes()
	case *plan.Project, *plan.Sort, *plan.Window:
		return hasOneRow(n.Inputs[0])
	case *plan.Join:
		keepsLeft := op.Kind == join.Single || op.Kind == join.Mark ||
			op.Kind == join.Inner && len(op.Terms()) == 0 && hasOneRow(n.Inputs[right])
		return keepsLeft && hasOneRow(n.Inputs[left])
	}
	return false
}

// pairsAtMostOnce reports whether no left row of j can pair with two rows of its right input.
func pairsAtMostOnce(j *plan.Join, input *plan.Node) bool {
	var keys []expr.Column
	for _, key := range j.Keys {
		if c, bare := key.Right.AsColumn(); bare {
			keys = append(keys, c)
		}
	}
	return isUnique(input, expr.SetOf(keys...))
}

// isUnique reports whether no two rows of n can agree in all the columns. With none, n has at most one row.
func isUnique(n *plan.Node, columns expr.ColumnSet) bool {
	switch op := n.Op.(type) {
	case *plan.Values:
		return len(op.Rows) <= 1
	case *plan.Aggregate:
		return op.Step.Finishes() && expr.SetOf(op.Keys...).Within(columns)
	case *plan.Limit:
		return op.Count == 0 || op.Count == 1 || isUnique(n.Inputs[0], columns)
	case *plan.Sort:
		return op.Limit == 1 || isUnique(n.Inputs[0], columns)
	case *plan.Window:
		return isUnique(n.Inputs[0], columns)
	case *plan.Filter:
		return isUnique(n.Inputs[0], columns) || keepsFirstOfPartition(n, op, columns)
	case *plan.Project:
		for i, e := range op.Exprs {
			if c, bare := e.AsColumn(); bare && columns.Has(op.Columns[i].ID) {
				columns = columns.Union(expr.SetOf(c))
			}
		}
		return isUnique(n.Inputs[0], columns)
	case *plan.Join:
		switch op.Kind {
		case join.Semi, join.Anti, join.Mark, join.Single:
			return isUnique(n.Inputs[left], columns)
		case join.Inner, join.Left:
			return pairsAtMostOnce(op, n.Inputs[right]) && isUnique(n.Inputs[left], columns)
		}
	}
	return false
}

// keepsFirstOfPartition reports whether the filter at n keeps one row of each partition, and columns tell those apart.
func keepsFirstOfPartition(n *plan.Node, f *plan.Filter, columns expr.ColumnSet) bool {
	w, ok := n.Inputs[0].Op.(*plan.Window)
	return ok && w.Functions[0].Name == rowNumber && expr.SetOf(w.PartitionBy...).Within(columns) &&
		containsExpr(f.Condition.Terms(expr.OpAnd), expr.Test(expr.LessEqual, w.Functions[0].Output.Ref(), bigint(1)))
}
