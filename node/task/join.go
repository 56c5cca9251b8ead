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
	leftInputs := inputs(expr.Refs(carried.Keep(n.Inputs[0].Columns())))
	rightInputs := inputs(expr.Refs(carried.Keep(n.Inputs[1].Columns())))
	for _, key := range op.Keys {
		leftInputs.position(key.Left)
	}
	// The left input is arranged only if a key must be computed: its other columns cost nothing.
	left := c.compile(n.Inputs[0], expr.Reads(leftInputs...))
	leftInputs = expr.Refs(left.columns)
	for _, key := range op.Keys {
		spec.Keys = append(spec.Keys, join.Key{Left: leftInputs.position(key.Left), Right: rightInputs.position(key.Right), NullsMatch: key.NullsMatch})
	}
	left = c.arrange(n, left, leftInputs)
	right := c.compute(n, n.Inputs[1], rightInputs)
	spec.Left, spec.Right = left.columns, right.columns

	scope := c.newScope(n)
	j := join.New(spec, scope)
	built := c.collect(n, right, j, func(ctx context.Context) error { return c.publishFilters(ctx, op, j) })
	var probing []*job
	for _, b := range left.branches {
		b.job.after, probing = append(b.job.after, built), append(probing, b.job)
	}
	rows := left.then(j.Probe(), c.meter(n, ownRows), spec.Output)
	rest := c.closeAfter(c.begin(n, spec.Output, j.Rest, probing...), scope)
	rows.branches = slices.Concat(rows.branches, rest.branches)
	return rows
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
