// Package stages cuts an optimized plan into the stages that peers run.
//
// A stage becomes one task on the coordinator, or one on each of the query's
// peers. Stages meet only through exchanges and runtime filters.
package stages

import (
	"slices"

	"shoal/catalog/types"
	"shoal/planner/plan"
)

// A Plan is a query that is ready to run.
type Plan struct {
	// Stages are indexed by ID, and come after the stages that they read.
	// The last one is not spread, and puts out the result.
	Stages []*Stage
	Schema types.Schema
	// Small is set if the whole query is expected to take one core only milliseconds.
	Small bool
}

// Scans returns the plan's scans, by node.
func (p *Plan) Scans() map[int]*plan.Scan {
	scans := map[int]*plan.Scan{}
	for _, stage := range p.Stages {
		for n := range stage.Root.All() {
			if scan, ok := n.Op.(*plan.Scan); ok {
				scans[n.ID] = scan
			}
		}
	}
	return scans
}

// IsSpread reports whether any stage is.
func (p *Plan) IsSpread() bool {
	return slices.ContainsFunc(p.Stages, func(s *Stage) bool { return s.Spread })
}

// A Stage is a part of a plan between exchanges. Its leaves are [plan.Scan],
// [plan.Values] and [plan.Receive]. The tasks of a stage share each scan's splits.
type Stage struct {
	ID   int
	Root *plan.Node
	// Spread gives the stage a task on each of the query's peers, and not only on the coordinator.
	Spread bool
	Output Output
	// Filters are the runtime filters that this stage's joins make.
	Filters []RuntimeFilter
	// Varies says that two runs may put out different rows, so they must never both count in a result.
	Varies bool
}

// An Output says which tasks get each row of a stage. Any number of
// [plan.Receive] nodes may read it, and each sees every row that its task gets.
type Output struct {
	Routing Routing
	// Keys are the positions of the columns by which rows are shuffled.
	Keys []int
}

// A Routing is a way to send rows to tasks.
type Routing uint8

// The routings.
const (
	Gather    Routing = iota // all rows to the coordinator
	Broadcast                // all rows to every peer
	Shuffle                  // each row to the peer that its keys hash to
	Stay                     // each row to the peer that made it
)

func (r Routing) String() string { return [...]string{"gather", "broadcast", "shuffle", "stay"}[r] }

// Partition returns the part of a task's output that another task reads, if there is one.
// Both are known by their slot: their position among the tasks of their stage.
func (r Routing) Partition(producer, consumer int) (partition int, ok bool) {
	switch r {
	case Gather:
		return 0, consumer == 0
	case Stay:
		return 0, consumer == producer
	case Shuffle:
		return consumer, true
	}
	return 0, true
}

// A RuntimeFilter says how a filter gets from its join to its targets.
type RuntimeFilter struct {
	ID plan.FilterID
	// Whole is set if every task of the join builds from all of the right input.
	// Otherwise the filter is the union of the tasks' parts, and no part may be used alone.
	Whole bool
	// Varies says that two runs may make it of different keys.
	Varies bool
}
