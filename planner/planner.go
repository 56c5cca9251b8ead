// Package planner turns a bound query into the stages that peers run.
//
// Package rules first brings the query into a normal form, package cost then
// chooses among its equivalent plans, and package stages cuts the result at its
// exchanges. None of them reads data, only statistics. Start at [Plan].
package planner

import (
	"context"
	"fmt"
	"time"

	"shoal/connectors/connector"
	"shoal/operators/expr"
	"shoal/planner/cost"
	"shoal/planner/plan"
	"shoal/planner/rules"
	"shoal/planner/stages"
)

// A Distribute says when a query is spread over the peers. Its values are those of the setting.
type Distribute string

// The choices.
const (
	Auto   Distribute = "auto" // unless it is too small to gain
	Always Distribute = "always"
	Never  Distribute = "never"
)

// DefaultBroadcastLimit is the usual [Options.BroadcastLimit].
const DefaultBroadcastLimit = 128 << 20

// smallQuery is the work on one core below which it costs more to involve other peers than they save.
const smallQuery = 20 * time.Millisecond

// Options are the facts and settings that shape a plan. None of them changes the answer.
type Options struct {
	// Peers is how many peers can run the query.
	Peers      int
	Distribute Distribute
	// BroadcastLimit is the most bytes of a join's build side that are sent to every peer.
	// With 0, every join that can be shuffled is.
	BroadcastLimit int64
	// Optimize allows the choices that depend on statistics. Without it, joins run as they were written.
	Optimize   bool
	Statistics cost.Source
	// Scatter is for tests: see [stages.Options].
	Scatter bool
}

// Plan returns the stages that compute q.
func Plan(ctx context.Context, q *plan.Query, o Options) (*stages.Plan, error) {
	q, err := rules.Normalize(q)
	if err != nil {
		return nil, err
	}
	optimizer, err := cost.New(ctx, q, o.Statistics)
	if err != nil {
		return nil, err
	}
	planned := *q
	for _, p := range passes(optimizer, q, o.Optimize) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		planned.Root = p.run(planned.Root)
		check(p.name, planned.Root)
	}

	small := optimizer.Time(planned.Root) < smallQuery
	if o.Distribute == Never || o.Distribute != Always && small {
		o.Peers = 1
	}
	cut := stages.Cut(&planned, stages.Options{Peers: o.Peers, BroadcastLimit: o.BroadcastLimit, Scatter: o.Scatter})
	cut.Small = small
	for _, stage := range cut.Stages {
		check("cutting into stages", stage.Root)
	}
	return cut, nil
}

// Estimate returns how many rows q is expected to give, and what is believed of each of its columns.
func Estimate(ctx context.Context, q *plan.Query, source cost.Source) (rows float64, columns []connector.ColumnStatistics, err error) {
	if q, err = rules.Normalize(q); err != nil {
		return 0, nil, err
	}
	optimizer, err := cost.New(ctx, q, source)
	if err != nil {
		return 0, nil, err
	}
	rows, columns = optimizer.Describe(q.Root)
	return rows, columns, nil
}

type pass struct {
	name string
	run  func(root *plan.Node) *plan.Node
}

func passes(o *cost.Optimizer, q *plan.Query, optimize bool) []pass {
	keyLoops := pass{"keying nested loops", func(root *plan.Node) *plan.Node {
		return rules.KeyNestedLoops(&plan.Query{Root: root, Schema: q.Schema, IDs: q.IDs}).Root
	}}
	orient := pass{"orienting recursive joins", cost.OrientLoops}
	if !optimize {
		return []pass{orient, keyLoops, {"estimating", o.Annotate}}
	}
	// The other passes may add columns to a node's output, or change their order.
	result := &plan.Project{Columns: q.Root.Columns(), Exprs: expr.Refs(q.Root.Columns())}
	prune := func(root *plan.Node) *plan.Node {
		return rules.Prune(&plan.Query{Root: plan.New(result, root), Schema: q.Schema, IDs: q.IDs}).Root
	}
	return []pass{
		{"sharing subplans", o.ShareSubplans},
		{"ordering joins", o.OrderJoins},
		{"aggregating early", o.AggregateEarly},
		{"ordering the joins of early aggregates", o.OrderJoins},
		orient,
		keyLoops,
		{"pruning", prune},
		{"pruning parts of nested columns", rules.PruneParts},
		{"limiting ranks", rules.LimitRanks},
		{"sending runtime filters", o.SendRuntimeFilters},
	}
}

// check names the pass that broke a plan, in builds with the invariants tag.
func check(pass string, root *plan.Node) {
	if !checkInvariants {
		return
	}
	if err := plan.Validate(root); err != nil {
		panic(fmt.Sprintf("after %s: %v", pass, err))
	}
}
