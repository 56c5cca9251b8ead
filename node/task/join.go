package task

import (
	"context"
	"slices"

	"shoal/operators/expr"
	"shoal/operators/join"
	"shoal/operators/keyfilter"
	"shoal/operators/vector"
	"shoal/planner/plan"
)

// mostFilterBytes is the size past which a runtime filter costs more than it saves.
const mostFilterBytes = 32 << 20

func (c *compiler) join(n *plan.Node, op *plan.Join, needed expr.ColumnSet) flow {
	spec := join.Spec{Kind: op.Kind, Condition: op.Condition, Test: op.Test, NullAware: op.NullAware, Output: needed.Keep(n.Columns())}
	carried := expr.SetOf(spec.Output...).Union(expr.Reads(op.Condition, op.Test))
	leftInputs := inputsOf(carried.Keep(n.Inputs[0].Columns()))
	rightInputs := inputsOf(carried.Keep(n.Inputs[1].Columns()))
	for _, key := range op.Keys {
		leftInputs.position(key.Left)
	}
	// The left input is arranged only if a key must be computed: its other columns cost nothing.
	left := c.compile(n.Inputs[0], expr.Reads(leftInputs.Exprs...))
	leftInputs = inputsOf(left.columns)
	for _, key := range op.Keys {
		spec.Keys = append(spec.Keys, join.Key{Left: leftInputs.position(key.Left), Right: rightInputs.position(key.Right), NullsMatch: key.NullsMatch})
	}
	left = c.arrange(n, left, leftInputs.Exprs)
	spec.Left = left.columns
	if c.loop.buildsOnce(n, op) {
		return c.loop.probe(c, n, left, spec, rightInputs)
	}

	j, built := c.build(n, spec, rightInputs)
	for _, b := range left.branches {
		b.job.after = append(b.job.after, built)
	}
	rows, rest := c.probe(n, left, j, spec.Output)
	c.closeAfter(rest, c.scopes[n.ID])
	return rows
}

// build returns the join at n, and the job after which it may be probed.
func (c *compiler) build(n *plan.Node, spec join.Spec, rightInputs inputs) (*join.Join, *job) {
	right := c.compute(n, n.Inputs[1], rightInputs)
	spec.Right = right.columns
	j := join.New(spec, c.newScope(n))
	return j, c.collect(n, right, j, func(ctx context.Context) error { return c.publishFilters(ctx, n.Op.(*plan.Join), j) })
}

// probe returns all rows of a join, and those of them that come after the last left row.
func (c *compiler) probe(n *plan.Node, left flow, j *join.Join, output []expr.Column) (rows, rest flow) {
	var probing []*job
	for _, b := range left.branches {
		probing = append(probing, b.job)
	}
	rows, rest = left.then(j.Probe(), c.meter(n, ownRows), output), c.begin(n, output, j.Rest, probing...)
	rows.branches = slices.Concat(rows.branches, rest.branches)
	return rows, rest
}

func (t *Task) publishFilters(ctx context.Context, op *plan.Join, j *join.Join) error {
	return t.Cores.Each(ctx, len(op.Keys), func(k int) error {
		if op.Keys[k].Filter == 0 {
			return nil
		}
		most := min(mostFilterBytes, t.Account.Limit()/32) // a filter cannot spill, and a query has many
		part, err := keyfilter.BuildFrom(t.Lasting, most, func(visit func(*vector.Vector)) error { return j.EachKey(ctx, k, visit) })
		if err == nil {
			t.Host.Publish(op.Keys[k].Filter, part)
		}
		return err
	})
}
