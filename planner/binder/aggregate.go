package binder

import (
	"slices"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/aggregate"
	"shoal/operators/expr"
	"shoal/operators/join"
	"shoal/planner/plan"
	"shoal/planner/syntax"
)

// An aggregation gathers the keys and aggregate functions of one SELECT.
//
// The clauses above it are bound against the FROM clause like any other, and then
// rewritten by [clause.grouped]. Without GROUP BY, only their end shows whether
// the SELECT aggregates at all, so a column that is left over is an error only then.
type aggregation struct {
	below  *clause                  // binds the keys and the functions' arguments
	inputs map[expr.ColumnID]string // the names of the columns of FROM

	keys       []*groupKey
	grouped    plan.Project // the keys as they were bound, and their columns above
	repeats    []repeat     // those that have a subquery
	keyColumns expr.ColumnSet
	sets       []groupingSet
	setNumber  expr.Column // an index into sets, if there are several

	measures  []plan.Measure
	alike     map[uint64][]int // indexes into measures, by a hash of what they read
	ungrouped *expr.Expr       // the first column that is neither in a key nor in a measure
}

func (b *binder) newAggregation(s scope, input []field, items []*item, groupBy *syntax.GroupBy) *aggregation {
	a := &aggregation{below: b.newClause("GROUP BY", s, input), inputs: map[expr.ColumnID]string{}, sets: []groupingSet{nil}, alike: map[uint64][]int{}}
	a.below.aliases = items
	for _, f := range input {
		a.inputs[f.column.ID] = f.key
	}
	if groupBy != nil {
		a.groupBy(groupBy)
	}
	return a
}

// grouped rewrites e, if c is above an aggregation, to read the keys' columns.
func (c *clause) grouped(e *expr.Expr) *expr.Expr {
	a := c.aggregation
	if a == nil {
		return e
	}
	e = c.reuse(e, &a.grouped)
	for part := range e.All() {
		column, _ := part.AsColumn()
		if _, isInput := a.inputs[column.ID]; isInput && a.ungrouped == nil && !a.keyColumns.Has(column.ID) {
			a.ungrouped = part
		}
	}
	return e
}

// aggregateCall binds a call of an aggregate function, and returns its result.
func (c *clause) aggregateCall(call *syntax.Call) *expr.Expr {
	a := c.aggregation
	if a == nil {
		fail(call, sqlerr.Grouping, "aggregate functions are not allowed in %s", c.name)
	}
	within := *a.below
	within.name, within.aliases = "the arguments of an aggregate function", c.aliases

	m := within.measure(call)
	if reads := slices.Collect(expr.Reads(m.Args...).All()); len(reads) > 0 &&
		!slices.ContainsFunc(reads, func(id expr.ColumnID) bool { return !c.isOuter(id) }) {
		// The standard has the outer query compute it, so any result here would mislead.
		fail(call, sqlerr.NotSupported, "an aggregate function in a subquery cannot read only columns of an outer query")
	}

	hash := expr.Hash(append(slices.Clip(m.Args), m.Filter)...)
	for _, i := range a.alike[hash] {
		if known := a.measures[i]; known.Same(m) {
			return known.Outputs[0].Ref()
		}
	}
	a.alike[hash] = append(a.alike[hash], len(a.measures))
	m.Outputs = []expr.Column{c.newColumn(m.Function.Name, m.Function.Result)}
	a.measures = append(a.measures, m)
	return m.Outputs[0].Ref()
}

// aggregate puts the finished aggregation on top of input.
func (b *binder) aggregate(a *aggregation, input *plan.Node) *plan.Node {
	if a.ungrouped != nil {
		fail(b.spanOf(a.ungrouped), sqlerr.Grouping, "column %q must be in GROUP BY or within an aggregate function", a.inputs[a.ungrouped.Column])
	}
	input = b.apply(a.below.steps, input)
	op := &plan.Aggregate{Keys: b.asKeys(a.grouped.Columns), Measures: a.measures}
	if len(a.sets) == 1 {
		return b.node(op, input)
	}

	var empty [][]types.Value
	for i, set := range a.sets {
		if len(set) == 0 {
			empty = append(empty, []types.Value{types.IntValue(int64(i))})
		}
	}
	setNumber := a.setNumber
	if len(empty) > 0 {
		setNumber = b.newColumn(setNumber.Name, setNumber.Type)
	}
	op.Keys = append(slices.Clip(op.Keys), setNumber)
	input = b.expandSets(a, setNumber, input)
	if len(empty) == 0 {
		return b.node(op, input)
	}
	return b.withTotals(a, op, input, empty)
}

// expandSets repeats each row of input for each grouping set, with NULL for the keys that the set lacks.
func (b *binder) expandSets(a *aggregation, setNumber expr.Column, input *plan.Node) *plan.Node {
	var operands []*expr.Expr
	for _, m := range a.measures {
		operands = append(append(operands, m.Args...), m.Filter)
	}
	passed := expr.Reads(operands...).Minus(expr.SetOf(a.grouped.Columns...)).Keep(input.Columns())
	op := &plan.Expand{Columns: slices.Concat(a.grouped.Columns, []expr.Column{setNumber}, passed)}
	for n, set := range a.sets {
		b.charge(len(op.Columns))
		row := make([]*expr.Expr, len(a.keys))
		for i, key := range a.keys {
			if row[i] = key.input.Ref(); !set.has(i) {
				row[i] = expr.Literal(key.input.Type, types.Null)
			}
		}
		op.Projections = append(op.Projections, slices.Concat(row, []*expr.Expr{bigint(int64(n))}, expr.Refs(passed)))
	}
	return b.node(op, input)
}

// withTotals aggregates so that each of the empty grouping sets has a row even
// if input has none: a full join adds the missing rows, in which counts become zero.
func (b *binder) withTotals(a *aggregation, op *plan.Aggregate, input *plan.Node, empty [][]types.Value) *plan.Node {
	found, wanted := op.Keys[len(op.Keys)-1], b.newColumn("total", types.BigInt)
	project := &plan.Project{
		Columns: append(slices.Clip(a.grouped.Columns), a.setNumber),
		Exprs:   append(expr.Refs(a.grouped.Columns), coalesce(found.Ref(), wanted.Ref())),
	}
	for i, m := range op.Measures {
		value := m.Outputs[0].Ref()
		if m.Function.Is(aggregate.Counts) {
			op.Measures[i].Outputs = []expr.Column{b.newColumn(value.Name, value.Type)}
			value = coalesce(op.Measures[i].Outputs[0].Ref(), bigint(0))
		}
		project.Columns, project.Exprs = append(project.Columns, m.Outputs[0]), append(project.Exprs, value)
	}
	totals := b.node(&plan.Values{Columns: []expr.Column{wanted}, Rows: empty})
	match := &plan.Join{Kind: join.Full, Condition: expr.Test(expr.Equal, found.Ref(), wanted.Ref())}
	return b.node(project, b.node(match, b.node(op, input), totals))
}
