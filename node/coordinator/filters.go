package coordinator

import (
	"shoal/node/link"
	"shoal/operators/keyfilter"
	"shoal/planner/plan"
)

// A filterUnion collects the parts of a runtime filter for the peers that cannot make it alone.
type filterUnion struct {
	missing  int // parts; the filter has been sent if there are none
	parts    []*keyfilter.Filter
	from, to int // the peers that need it sent, to excluded
}

func unionsOf(a *link.Assignment) map[plan.FilterID]*filterUnion {
	if len(a.Peers) == 1 {
		return nil
	}
	unions := map[plan.FilterID]*filterUnion{}
	for _, stage := range a.Query.Plan.Stages {
		makers := len(a.PeersOf(stage))
		for _, filter := range stage.Filters {
			unions[filter.ID] = &filterUnion{missing: makers}
			if a.MakesWhole(stage, filter) {
				unions[filter.ID] = &filterUnion{missing: 1, from: makers}
			}
		}
	}
	for _, stage := range a.Query.Plan.Stages {
		for n := range stage.Root.All() {
			for _, target := range targetsOf(n) {
				if u := unions[target.ID]; u != nil {
					u.to = max(u.to, len(a.PeersOf(stage)))
				}
			}
		}
	}
	return unions
}

func targetsOf(n *plan.Node) []plan.FilterTarget {
	switch op := n.Op.(type) {
	case *plan.Scan:
		return op.RuntimeFilters
	case *plan.Receive:
		return op.RuntimeFilters
	}
	return nil
}

// add takes a part, and returns the filter when that makes it known. One part
// that passes everything is enough for that.
func (u *filterUnion) add(part *keyfilter.Filter) (whole *keyfilter.Filter, known bool) {
	if u.missing == 0 {
		return nil, false
	}
	if part == nil {
		u.missing, u.parts = 0, nil
		return nil, true
	}
	u.missing, u.parts = u.missing-1, append(u.parts, part)
	if u.missing > 0 {
		return nil, false
	}
	return keyfilter.Union(u.parts...), true
}

func (e *Execution) unite(part *link.Filter) {
	u := e.filters[part.ID]
	if whole, known := u.add(part.Keys); known {
		for peer := u.from; peer < u.to; peer++ {
			e.orders[peer](link.Order{Filter: &link.Filter{ID: part.ID, Keys: whole}})
		}
	}
}
