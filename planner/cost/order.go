package cost

import (
	"cmp"
	"math/bits"
	"slices"

	"shoal/operators/join"
	"shoal/planner/plan"
)

// exhaustiveParts is the most subplans of which every order is tried.
const exhaustiveParts = 10

// OrderJoins chooses the order of the joins under n, and which side of each is built.
// A join's columns may then come in another order.
func (o *Optimizer) OrderJoins(n *plan.Node) *plan.Node {
	ordered, ok := o.ordered[n]
	if ok {
		return ordered
	}
	if with, ok := n.Op.(*plan.With); ok {
		o.shared[with.ID] = o.estimate(o.OrderJoins(n.Inputs[0]))
	}
	if reorderable(n) {
		ordered = o.orderGraph(o.newGraph(n))
	} else {
		ordered = o.orient(n.MapInputs(o.OrderJoins))
	}
	o.ordered[n], o.ordered[ordered] = ordered, ordered
	return ordered
}

// orient builds the cheaper side of a full join.
func (o *Optimizer) orient(n *plan.Node) *plan.Node {
	if op, ok := n.Op.(*plan.Join); ok && op.Kind == join.Full {
		if flipped := flip(n); o.estimate(flipped).work.total() < o.estimate(n).work.total() {
			return flipped
		}
	}
	return n
}

// orderGraph joins greedily until the parts are few enough for an exhaustive
// search, and makes a cross product only when no two parts are related.
func (o *Optimizer) orderGraph(g *graph) *plan.Node {
	parts := make([]*subplan, len(g.relations))
	for i, r := range g.relations {
		parts[i] = g.leaf(i, o.estimate(r.node))
	}
	for len(parts) > 1 {
		next := g.bestPair(parts, false)
		if next == nil {
			next = g.bestPair(parts, true)
		} else if len(parts) > 2 && len(parts) <= exhaustiveParts {
			next = g.search(parts)
		}
		parts = append(slices.DeleteFunc(parts, func(s *subplan) bool { return s.relations.within(next.relations) }), next)
	}
	return g.node(parts[0])
}

// bestPair returns the join of two parts that removes the largest share of rows or, among equals, leaves the fewest.
func (g *graph) bestPair(parts []*subplan, cross bool) (best *subplan) {
	growth := func(s *subplan) float64 {
		ratio := s.rows / max(s.probe.rows, s.build.rows)
		if ratio > 0.8 && ratio < 1.25 {
			return 1
		}
		return ratio
	}
	for i, a := range parts {
		for _, b := range parts[i+1:] {
			s, ok := g.join(a, b, cross)
			if ok && (best == nil || cmp.Or(cmp.Compare(growth(&s), growth(best)), cmp.Compare(s.rows, best.rows)) < 0) {
				best = new(s)
			}
		}
	}
	return best
}

// search returns the cheapest join of the most parts that are connected, by
// dynamic programming over their subsets. Bushy trees are among those tried.
func (g *graph) search(parts []*subplan) *subplan {
	best := make([]*subplan, 1<<len(parts))
	largest := uint(0)
	for set := uint(1); set < uint(len(best)); set++ {
		lowest := set & -set
		if set == lowest {
			best[set] = parts[bits.TrailingZeros(set)]
			continue
		}
		// Each division into two is tried once, with the lowest part on one side.
		for others, side := set^lowest, set^lowest; side != 0; side = (side - 1) & others {
			if best[side] == nil || best[set^side] == nil {
				continue
			}
			s, ok := g.join(best[set^side], best[side], false)
			if !ok {
				continue
			}
			if best[set] == nil {
				best[set] = new(s)
			} else if s.work.total() < best[set].work.total() {
				s.rows = best[set].rows // so that no order wins by being estimated differently
				*best[set] = s
			}
		}
		if best[set] != nil && bits.OnesCount(set) > bits.OnesCount(largest) {
			largest = set
		}
	}
	return best[largest]
}
