package rules

import "shoal/planner/plan"

// removeSorts drops each sort whose order reaches neither the result nor a limit.
func removeSorts(root *plan.Node, _ *plan.IDs) *plan.Node { return keepObservedSorts(root, true) }

func keepObservedSorts(n *plan.Node, observed bool) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Project, *plan.Filter:
	case *plan.Limit:
		observed = true
	case *plan.With:
		return n.WithInputs(keepObservedSorts(n.Inputs[0], false), keepObservedSorts(n.Inputs[1], observed))
	case *plan.Sort:
		if !observed && op.Limit == 0 {
			return keepObservedSorts(n.Inputs[0], false)
		}
		observed = false
	default:
		observed = false
	}
	return n.MapInputs(func(input *plan.Node) *plan.Node { return keepObservedSorts(input, observed) })
}
