package rules

import (
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/planner/plan"
)

// removeConstantKeys stops grouping or joining by columns that have one value.
// One key always stays, since an aggregate with none makes a row of an empty input.
func removeConstantKeys(root *plan.Node, ids *plan.IDs) *plan.Node {
	known := facts{}
	return bottomUp(func(n *plan.Node, ids *plan.IDs) *plan.Node {
		switch op := n.Op.(type) {
		case *plan.Aggregate:
			if len(op.Keys) > 1 {
				return groupByVarying(n, op, constants(known.of(n)), ids)
			}
		case *plan.Join:
			if len(op.Keys) > 1 {
				return joinByVarying(n, op, constants(append(known.of(n.Inputs[left]), known.of(n.Inputs[right])...)))
			}
		}
		return n
	})(root, ids)
}

// constants returns the values of the columns that the terms fix.
func constants(terms []*expr.Expr) definitions {
	values := definitions{}
	for _, term := range terms {
		if value := fixedValue(term); value != nil {
			values[term.Args[0].Column] = value
		}
	}
	return values
}

func groupByVarying(n *plan.Node, op *plan.Aggregate, values definitions, ids *plan.IDs) *plan.Node {
	if len(values) == 0 {
		return n
	}
	if len(values) == len(op.Keys) {
		delete(values, op.Keys[0].ID)
	}
	varying := kept(op.Keys, func(key expr.Column) bool { return values[key.ID] == nil })
	fixed := kept(op.Keys, func(key expr.Column) bool { return values[key.ID] != nil })
	grouped := n.WithOp(&plan.Aggregate{Keys: varying, Measures: op.Measures, Step: op.Step})
	return project(retire(grouped, ids, fixed), n.Columns(), values)
}

func joinByVarying(n *plan.Node, op *plan.Join, values definitions) *plan.Node {
	j := *op
	j.Keys = kept(op.Keys, func(key plan.JoinKey) bool {
		a, b := values[key.Left.Column], values[key.Right.Column]
		return a == nil || b == nil || types.Compare(a.Value, b.Value) != 0
	})
	if len(j.Keys) == 0 || len(j.Keys) == len(op.Keys) {
		return n
	}
	return n.WithOp(&j)
}
