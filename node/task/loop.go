package task

import (
	"context"
	"errors"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/fixpoint"
	"shoal/operators/join"
	"shoal/operators/pipeline"
	"shoal/planner/plan"
)

// roundsPerTurn is how many rounds a loop runs before it lets other work have its core.
const roundsPerTurn = 256

// A loop runs a [plan.Recursive]. What its step reads beside the previous round is computed once, by jobs
// of the task. The rest is compiled for each round, unless the round is small and the step one pipeline.
type loop struct {
	outer   *compiler
	node    *plan.Node
	op      *plan.Recursive
	looping map[*plan.Node]bool
	rounds  *fixpoint.Rounds

	// What is the same in every round, by the node that is read or that joins.
	stores map[*plan.Node]*store
	joins  map[*plan.Node]*join.Join
	// before has the jobs that make those, and the seed.
	before []*job
}

func (c *compiler) recursive(n *plan.Node, op *plan.Recursive) flow {
	l := &loop{
		outer: c, node: n, op: op, looping: plan.Looping(n.Inputs[1]),
		stores: map[*plan.Node]*store{}, joins: map[*plan.Node]*join.Join{},
	}
	scope := c.newScope(n)
	in, keys := l.collected(0)
	columns := make([]types.Type, len(in.Exprs))
	for i, e := range in.Exprs {
		columns[i] = e.Type
	}
	l.rounds = fixpoint.New(scope, columns, len(op.Columns), keys)
	l.before = append(l.before, c.collect(n, l.input(c, 0), l.rounds, nil))

	// The first compilation is never run. It schedules what is computed once.
	first := l.newRound()
	defer first.closeScopes()
	l.input(first, 1)

	rows := c.closeAfter(c.begin(n, op.Columns, l.open, l.before...), scope)
	for joining := range l.joins {
		c.closeAfter(rows, c.scopes[joining.ID])
	}
	return rows
}

// collected returns what the rounds take of the seed or the step: its
// columns, and the keys by which repeated rows are told, if they are to be dropped.
func (l *loop) collected(i int) (in inputs, keys []int) {
	in = inputsOf(l.op.From[i])
	if !l.op.Distinct {
		return in, nil
	}
	// Keys have the same positions for both, though either may repeat a column.
	for position, column := range l.op.From[i] {
		if column.Type.HasSynonyms() {
			position = in.position(expr.KeyOf(column.Ref()))
		}
		keys = append(keys, position)
	}
	return in, keys
}

// input returns the rows of the seed or the step, as the rounds collect them.
func (l *loop) input(c *compiler, i int) flow {
	in, _ := l.collected(i)
	return c.compute(l.node, l.node.Inputs[i], in)
}

func (l *loop) newRound() *compiler {
	round := l.outer.newCompiler(l.outer.stats)
	round.loop, round.shared = l, map[int]*store{}
	return round
}

// open returns one morsel, so that the rounds come out in order and stop as soon as no more are wanted.
func (l *loop) open(ctx context.Context) (pipeline.Source, error) {
	source := new(pipeline.Morsels)
	source.Add(func(_ int, out pipeline.Sink) error { return l.run(ctx, out) })
	return source, nil
}

func (l *loop) run(ctx context.Context, out pipeline.Sink) error {
	direct, err := l.openDirect(ctx)
	lastRound := func(_ int, step pipeline.Sink) error { return l.rounds.Last.Push(ctx, step) }
	for depth := int64(0); err == nil; depth++ {
		if err := l.rounds.Advance(); err != nil || l.rounds.Last.Len() == 0 {
			return err
		}
		if depth > l.op.MaxDepth {
			return sqlerr.New(sqlerr.LimitExceeded, "the recursion of %q is more than %d levels deep", l.op.Name, l.op.MaxDepth).
				WithHint("check that it has a condition that ends it, or raise the setting max_recursion_depth")
		}
		if err := l.rounds.Last.Push(ctx, out); err != nil {
			return err
		}
		if direct == nil || l.rounds.Last.Len() > pipeline.MorselRows || depth%roundsPerTurn == 0 {
			err = l.outer.Cores.Wait(func() error { return l.runRound(ctx) })
		} else if err = direct(lastRound); errors.Is(err, pipeline.ErrEnough) {
			err = nil
		}
	}
	return err
}

// runRound computes the step on all cores.
func (l *loop) runRound(ctx context.Context) error {
	round := l.newRound()
	defer round.closeScopes()
	round.collect(l.node, l.input(round, 1), l.rounds, nil)
	return round.run(ctx)
}

// openDirect returns a way to take rows through the step on the caller's core, or nil
// unless the step is one pipeline from the previous round, with no state of its own.
func (l *loop) openDirect(ctx context.Context) (func(pipeline.Morsel) error, error) {
	for n := range l.looping {
		if _, counts := n.Op.(*plan.Limit); counts {
			return nil, nil
		}
	}
	round := l.newRound()
	defer round.closeScopes()
	rows := l.input(round, 1)
	if len(l.looping) == 0 || len(round.jobs) > 1 {
		return nil, nil
	}
	return round.Cores.Open(ctx, round.pipeline(rows.branches[0], l.rounds, round.meter(l.node, timeOnly)))
}

// invariant returns the flow, in one round, of a node whose rows are the same in all.
func (l *loop) invariant(round *compiler, n *plan.Node, needed expr.ColumnSet) flow {
	if l.stores[n] == nil {
		l.stores[n] = l.outer.store(l.node, l.outer.compile(n, needed), l.outer.scopes[l.node.ID])
		l.before = append(l.before, l.stores[n].filled)
	}
	rows := round.begin(n, l.stores[n].columns, l.stores[n].Source)
	rows.branches[0].meters[0].TimeOnly = true
	return rows
}

// buildsOnce reports whether the table of the join at n can serve all rounds.
func (l *loop) buildsOnce(n *plan.Node, op *plan.Join) bool {
	return l != nil && !l.looping[n.Inputs[1]] && !op.Kind.TracksRight()
}

// probe passes a round's rows through the join at n, whose table is built once.
func (l *loop) probe(round *compiler, n *plan.Node, left flow, spec join.Spec, right inputs) flow {
	j := l.joins[n]
	if j == nil {
		spec.Lasting = true
		var built *job
		j, built = l.outer.build(n, spec, right)
		l.joins[n], l.before = j, append(l.before, built)
	} else if j.InMemory() {
		return left.then(j.Probe(), round.meter(n, ownRows), spec.Output)
	}
	rows, _ := round.probe(n, left, j, spec.Output)
	return rows
}
