package rules

import (
	"shoal/operators/expr"
	"shoal/planner/plan"
)

// mostTop is the rank up to which it pays to watch the best rows of each partition.
const mostTop = 10_000

// LimitRanks tells a window that only its top ranks pass the filter above it, so that it need not sort the others.
// The window's functions must depend on earlier rows alone. No filter may move afterwards.
func LimitRanks(root *plan.Node) *plan.Node { return bottomUp(limitRanks)(root, nil) }

func limitRanks(n *plan.Node, _ *plan.IDs) *plan.Node {
	f, ok := n.Op.(*plan.Filter)
	if !ok {
		return n
	}
	w, ok := n.Inputs[0].Op.(*plan.Window)
	if !ok || len(w.OrderBy) == 0 {
		return n
	}
	limited := *w
	for _, function := range w.Functions {
		switch function.Name {
		case rowNumber, "rank":
			if top := upperBound(f.Condition, function.Output); top > 0 && (limited.Top == 0 || top < limited.Top) {
				limited.Top = top
			}
		case "dense_rank":
		default:
			return n
		}
	}
	return n.WithInputs(n.Inputs[0].WithOp(&limited))
}

// upperBound returns a bound of up to mostTop that a condition sets on a bigint column, or else 0.
func upperBound(condition *expr.Expr, column expr.Column) int {
	for _, term := range condition.Terms(expr.OpAnd) {
		if !comparesToLiteral(term) || term.Args[0].Column != column.ID || term.Name != expr.Less && term.Name != expr.LessEqual && term.Name != expr.Equal {
			continue
		}
		if bound, _ := roundDown(term.Args[1], column.Type); bound != nil && bound.Value.Int.Int64() > 0 && bound.Value.Int.Int64() <= mostTop {
			return int(bound.Value.Int.Int64())
		}
	}
	return 0
}
