package stages

import (
	"fmt"
	"slices"

	"shoal/connectors/connector"
	"shoal/operators/expr"
	"shoal/planner/plan"
)

// Options say how a plan is to be spread.
type Options struct {
	// Peers is how many peers run the query. With fewer than two, no stage is spread.
	Peers int
	// BroadcastLimit is the most bytes that are sent whole to one peer, or to each, where they could be shuffled.
	BroadcastLimit int64
	// Scatter deals out the rows that begin on the coordinator, so that tests of any table meet exchanges.
	Scatter bool
}

// Cut turns q, whose nodes have their estimates, into stages. It adds an
// exchange only where an operator's rows are not already where it needs them.
func Cut(q *plan.Query, o Options) *Plan {
	c := &cutter{Options: o, ids: q.IDs, shared: map[int]sharedStage{}, whole: map[plan.FilterID]bool{}, needed: map[*plan.Node]expr.ColumnSet{}}
	c.findNeeded(q.Root, expr.SetOf(q.Root.Columns()...))
	c.addStage(c.gather(c.cut(q.Root)), Output{Routing: Gather})
	return &Plan{Stages: c.stages, Schema: q.Schema}
}

type cutter struct {
	Options
	ids      *plan.IDs
	stages   []*Stage
	shared   map[int]sharedStage           // by the ID of the With
	whole    map[plan.FilterID]bool        // see RuntimeFilter.Whole
	needed   map[*plan.Node]expr.ColumnSet // what is read above a node, where that is known
	lastNode int
}

// A fragment is the top of a stage that is still growing.
type fragment struct {
	*plan.Node
	distribution
}

// under returns f with the operator of n on top, and its rows where they were.
func (f fragment) under(n *plan.Node) fragment {
	return fragment{n.WithInputs(f.Node), f.distribution}
}

type sharedStage struct {
	id int
	fragment
}

// scan returns n, which reads a table, wherever the table can be read.
func (c *cutter) scan(n *plan.Node, op *plan.Scan) fragment {
	if _, local := op.Table.(connector.Local); local {
		return c.local(n)
	}
	return fragment{n, distribution{spread: c.Peers > 1}}
}

func (c *cutter) cut(n *plan.Node) fragment {
	f := c.place(n)
	c.needed[f.Node] = c.needed[n]
	return f
}

func (c *cutter) place(n *plan.Node) fragment {
	switch op := n.Op.(type) {
	case *plan.Scan:
		return c.scan(n, op)
	case *plan.Sample:
		return c.scan(n, n.Inputs[0].Op.(*plan.Scan))
	case *plan.Values, *plan.Sequence:
		return c.local(n)
	case *plan.Filter, *plan.Unnest:
		return c.cut(n.Inputs[0]).under(n)
	case *plan.Project:
		input := c.cut(n.Inputs[0])
		return fragment{n.WithInputs(input.Node), input.through(op.Columns, op.Exprs)}
	case *plan.Expand:
		input := c.cut(n.Inputs[0])
		return fragment{n.WithInputs(input.Node), input.through(op.Columns, op.Projections...)}
	case *plan.Window:
		return c.colocate(c.cut(n.Inputs[0]), op.PartitionBy, n.Rows).under(n)
	case *plan.Aggregate:
		return c.aggregate(n, op)
	case *plan.Join:
		return c.join(n, op)
	case *plan.Union:
		return c.union(n)
	case *plan.Sort:
		return c.sort(n, op)
	case *plan.Limit:
		return c.limit(n, op)
	case *plan.Recursive:
		return c.recursive(n)
	case *plan.With:
		c.share(op.ID, c.cut(n.Inputs[0]))
		return c.cut(n.Inputs[1])
	case *plan.Shared:
		return c.readShared(n, op)
	}
	panic(fmt.Sprintf("cannot cut a plan at %T", n.Op))
}

// share ends a stage whose rows wait, where they were made, for any number of readers.
func (c *cutter) share(id int, f fragment) {
	output := Output{Routing: Gather}
	if f.spread {
		output.Routing = Stay
	}
	c.shared[id] = sharedStage{c.addStage(f, output), f}
}

func (c *cutter) readShared(n *plan.Node, op *plan.Shared) fragment {
	source := c.shared[op.ID]
	columns := source.Columns()
	receive := &plan.Receive{Stage: source.id, Columns: op.Columns, RuntimeFilters: op.RuntimeFilters}
	var refs []*expr.Expr
	for _, id := range op.From {
		at := position(columns, id)
		receive.From = append(receive.From, at)
		refs = append(refs, columns[at].Ref())
	}
	return fragment{&plan.Node{Op: receive, Rows: n.Rows}, source.through(op.Columns, refs)}
}

// addStage makes f a stage, and returns its ID.
func (c *cutter) addStage(f fragment, output Output) int {
	stage := &Stage{ID: len(c.stages), Root: c.number(f.Node), Spread: f.spread, Output: output, Varies: c.varies(f.Node)}
	for n := range stage.Root.All() {
		if j, ok := n.Op.(*plan.Join); ok {
			for _, key := range j.Keys {
				if key.Filter != 0 {
					stage.Filters = append(stage.Filters, RuntimeFilter{ID: key.Filter, Whole: c.whole[key.Filter], Varies: c.varies(n.Inputs[1])})
				}
			}
		}
	}
	c.stages = append(c.stages, stage)
	return stage.ID
}

// number returns a copy of n in which every node has an ID of its own.
func (c *cutter) number(n *plan.Node) *plan.Node {
	c.lastNode++
	numbered := &plan.Node{Op: n.Op, Rows: n.Rows, ID: c.lastNode}
	for _, input := range n.Inputs {
		numbered.Inputs = append(numbered.Inputs, c.number(input))
	}
	return numbered
}

func position(columns []expr.Column, id expr.ColumnID) int {
	return slices.IndexFunc(columns, func(c expr.Column) bool { return c.ID == id })
}
