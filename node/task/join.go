package task

import (
	"context"
	"slices"

	"shoal/operators/expr"
	"shoal/operators/join"
	"shoal/operators/keyfilter"
	"shoal/operators/pipeline"
	"shoal/planner/plan"
)

// mostFilterKeys is the size of build side past which a runtime filter costs more than it saves.
const mostFilterKeys = 16 << 20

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

	j := join.New(spec, c.Account)
	built := c.collect(n, right, j, func(ctx context.Context) error { return c.publishFilters(ctx, op, j) })
	var probing []*job
	for _, b := range left.branches {
		b.job.after, probing = append(b.job.after, built), append(probing, b.job)
	}
	rows := left.then(j.Probe(), c.meter(n, ownRows), spec.Output)
	if op.Kind.TracksRight() {
		rest := c.begin(n, spec.Output, func(context.Context) (pipeline.Source, error) { return j.Rest(), nil }, probing...)
		rows.branches = slices.Concat(rows.branches, rest.branches)
	}
	return rows
}

func (t *Task) publishFilters(ctx context.Context, op *plan.Join, j *join.Join) error {
	return t.Cores.Each(ctx, len(op.Keys), func(k int) (err error) {
		if op.Keys[k].Filter == 0 {
			return nil
		}
		var part *keyfilter.Filter
		if keys := j.Key(k); keys.Len <= mostFilterKeys {
			if part, err = keyfilter.Build(t.Lasting, keys); err != nil {
				return err
			}
		}
		t.Host.Publish(op.Keys[k].Filter, part)
		return nil
	})
}
