package cost

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"shoal/operators/expr"
	"shoal/planner/plan"
)

// mostRows keeps the products of estimates finite.
const mostRows = 1e30

// An estimate is what is believed about the output of a node. It is not changed once made.
type estimate struct {
	rows    float64
	columns []column
	// work is that of the node and all below it.
	work work
	// positions keep an estimate of thousands of columns from taking quadratic time. They are
	// only hints, since copies share them and columns change while an estimate is being made.
	positions map[expr.ColumnID]int
}

func (e *estimate) clone() *estimate {
	return &estimate{rows: e.rows, columns: slices.Clone(e.columns), work: e.work, positions: e.positions}
}

// column returns nil for one that e lacks, and for the id 0 of an expression that is no column.
func (e *estimate) column(id expr.ColumnID) *column {
	const many = 64
	if i, ok := e.positions[id]; ok && i < len(e.columns) && e.columns[i].id == id {
		return &e.columns[i]
	}
	for i := 0; id != 0 && i < len(e.columns); i++ {
		if e.columns[i].id != id {
			continue
		}
		if i > many {
			e.positions = make(map[expr.ColumnID]int, len(e.columns))
			for j, v := range slices.Backward(e.columns) {
				e.positions[v.id] = j
			}
		}
		return &e.columns[i]
	}
	return nil
}

// width is the bytes in a row.
func (e *estimate) width() (bytes float64) {
	for i := range e.columns {
		bytes += e.columns[i].bytes
	}
	return bytes
}

// estimate returns, and remembers, the estimate of n.
func (o *Optimizer) estimate(n *plan.Node) *estimate {
	e, ok := o.estimates[n]
	if !ok {
		e = o.derive(n)
		o.estimates[n] = e
	}
	return e
}

func (o *Optimizer) derive(n *plan.Node) *estimate {
	switch op := n.Op.(type) {
	case *plan.Scan:
		return o.estimateScan(n, op)
	case *plan.Sequence:
		return estimateSequence(op)
	case *plan.Values:
		return estimateValues(op)
	case *plan.Shared:
		return o.estimateShared(op)
	case *plan.With:
		shared := o.estimate(n.Inputs[0])
		o.shared[op.ID] = shared
		e := *o.estimate(n.Inputs[1])
		e.work.fixed += shared.work.total() + storeWork(shared)
		return &e
	case *plan.Join:
		return estimateJoin(op, o.estimate(n.Inputs[0]), o.estimate(n.Inputs[1]))
	case *plan.Recursive:
		return estimateRecursive(op, o.estimate(n.Inputs[0]), o.estimate(n.Inputs[1]))
	case *plan.Previous:
		return estimateUnknown(op.Columns, roundRowsGuess)
	case *plan.Union:
		branches := make([]*estimate, len(n.Inputs))
		for i, input := range n.Inputs {
			branches[i] = o.estimate(input).project(op.Columns, expr.Refs(op.From[i]))
		}
		return concatenate(branches, true)
	}

	input := o.estimate(n.Inputs[0])
	switch op := n.Op.(type) {
	case *plan.Filter:
		e := input.filter(op.Condition.Terms(expr.OpAnd))
		e.work.flow += input.rows * exprWork(op.Condition)
		return e
	case *plan.Sample:
		e := input.first(input.rows * op.Fraction)
		e.work.fixed *= op.Fraction
		return e
	case *plan.Project:
		return input.project(op.Columns, op.Exprs)
	case *plan.Expand:
		copies := make([]*estimate, len(op.Projections))
		for i, exprs := range op.Projections {
			copies[i] = input.project(op.Columns, exprs)
		}
		e := concatenate(copies, false)
		e.work = input.work
		return e
	case *plan.Unnest:
		return estimateUnnest(op, input)
	case *plan.Aggregate:
		return estimateAggregate(op, input, o.groups(n.Inputs[0], op.Keys))
	case *plan.Window:
		return estimateWindow(op, input)
	case *plan.Sort:
		e := input.first(cmp.Or(float64(op.Limit), input.rows))
		e.work.fixed += sortWork(input.rows, e.rows)
		return e
	case *plan.Limit:
		if op.Count < 0 {
			return input.first(input.rows - float64(op.Offset))
		}
		return input.first(float64(op.Count))
	}
	panic(fmt.Sprintf("cannot estimate %T", n.Op))
}

func estimateValues(op *plan.Values) *estimate {
	e := &estimate{rows: max(1, float64(len(op.Rows)))}
	for i, output := range op.Columns {
		c := unknownColumn(output.Type, origin{rows: e.rows, left: e.rows})
		for r, row := range op.Rows {
			if value := constant(output.Type, row[i]); r == 0 {
				c = value
			} else {
				c.absorb(value, 1/float64(r+1))
			}
		}
		c.id, c.origin = output.ID, origin{id: op.Columns[0].ID, rows: e.rows, left: e.rows}
		e.columns = append(e.columns, c)
	}
	return e
}

func estimateSequence(op *plan.Sequence) *estimate {
	e := estimateUnknown([]expr.Column{op.Column}, min(mostRows, float64(op.Steps)+1))
	c := &e.columns[0]
	c.guessed, c.ranged, c.low, c.high = false, true, float64(min(op.Start, op.Last())), float64(max(op.Start, op.Last()))
	e.work.flow = e.rows * stepCost
	return e
}

func (o *Optimizer) estimateShared(op *plan.Shared) *estimate {
	source := o.shared[op.ID]
	e := &estimate{rows: source.rows, work: work{fixed: source.rows * rereadCost}}
	renamed := map[expr.ColumnID]expr.ColumnID{}
	for i, output := range op.Columns {
		c := *source.column(op.From[i])
		renamed[c.origin.id] = cmp.Or(renamed[c.origin.id], output.ID)
		c.id, c.origin.id, c.filterable = output.ID, renamed[c.origin.id], false
		e.columns = append(e.columns, c)
	}
	return e
}

func (e *estimate) project(outputs []expr.Column, exprs []*expr.Expr) *estimate {
	after := &estimate{rows: e.rows, columns: make([]column, len(outputs)), work: e.work}
	for i, x := range exprs {
		after.columns[i] = e.describe(x)
		after.columns[i].id = outputs[i].ID
		after.work.flow += e.rows * exprWork(x)
	}
	return after
}

// concatenate estimates all the rows of parts, which have the same columns. Unless they
// are separate, they are copies of the same rows.
func concatenate(parts []*estimate, separate bool) *estimate {
	e := parts[0]
	for _, part := range parts[1:] {
		e.rows = min(mostRows, e.rows+part.rows)
		e.work.fixed, e.work.flow = e.work.fixed+part.work.fixed, e.work.flow+part.work.flow
		for i, other := range part.columns {
			c := &e.columns[i]
			c.absorb(other, part.rows/e.rows)
			if separate {
				c.origin.rows, c.origin.left = c.origin.rows+other.origin.rows, c.origin.left+other.origin.left
			} else if other.origin.rows > c.origin.rows {
				c.origin = other.origin
			}
		}
	}
	for i := range e.columns {
		e.columns[i].origin.left = max(e.columns[i].origin.left, e.columns[i].distinct)
	}
	return e
}

// first estimates at most so many of e's rows. No runtime filter gets past a limit.
func (e *estimate) first(rows float64) *estimate {
	after := e.clone()
	after.rows = max(1, min(e.rows, rows))
	after.work = work{fixed: e.work.total()}
	for i := range after.columns {
		after.columns[i].thin(e.rows, after.rows/e.rows)
		after.columns[i].filterable = false
	}
	return after
}

// groups estimates how many values the keys take together in the output of n.
func (o *Optimizer) groups(n *plan.Node, keys []expr.Column) (groups float64) {
	expand, ok := n.Op.(*plan.Expand)
	if !ok {
		return o.estimate(n).groups(expr.Refs(keys))
	}
	wanted := expr.SetOf(keys...)
	for _, exprs := range expand.Projections {
		var set []*expr.Expr
		for i, c := range expand.Columns {
			if wanted.Has(c.ID) {
				set = append(set, exprs[i])
			}
		}
		groups += o.estimate(n.Inputs[0]).groups(set)
	}
	return groups
}

// groups estimates how many values the keys take together. Keys from different origins are taken to be
// independent. Those from one have no more values than it has rows, and each further name or label adds less.
func (e *estimate) groups(keys []*expr.Expr) float64 {
	columns := make([]column, len(keys))
	for i, key := range keys {
		columns[i] = e.describe(key)
	}
	slices.SortFunc(columns, func(a, b column) int {
		return cmp.Or(cmp.Compare(a.origin.id, b.origin.id), cmp.Compare(b.distinct, a.distinct))
	})
	combinations, most := 1.0, 1.0
	for len(columns) > 0 {
		id, values, left, weight := columns[0].origin.id, 1.0, 1.0, 1.0
		for ; len(columns) > 0 && columns[0].origin.id == id; columns = columns[1:] {
			c := &columns[0]
			if values > 1 && !c.whole {
				weight /= 2
			}
			values, left = values*math.Pow(c.distinct, weight), max(left, c.origin.left)
		}
		combinations, most = min(mostRows, combinations*min(values, left)), max(most, min(values, left))
	}
	// Rows fall into combinations at random, and so leave some empty.
	return max(1, min(e.rows, max(most, -combinations*math.Expm1(-e.rows/combinations))))
}

func estimateAggregate(op *plan.Aggregate, input *estimate, groups float64) *estimate {
	e := input.project(op.Keys, expr.Refs(op.Keys))
	e.rows = groups
	e.work.flow += input.rows*groupCost(e.columns, groups, op.Measures) + groups*emitCost
	for i := range e.columns {
		c := &e.columns[i]
		c.distinct, c.origin.left, c.origin.rows = min(c.distinct, groups), min(c.origin.left, groups), groups
	}
	for _, m := range op.Measures {
		for _, output := range m.Outputs {
			c := unknownColumn(output.Type, origin{id: op.Measures[0].Outputs[0].ID, rows: groups, left: groups})
			c.id = output.ID
			e.columns = append(e.columns, c)
		}
	}
	return e
}

func estimateWindow(op *plan.Window, input *estimate) *estimate {
	e := input.clone()
	e.work.flow += sortWork(e.rows, e.rows) + storeWork(e)
	partition := expr.SetOf(op.PartitionBy...)
	for i := range e.columns {
		e.columns[i].filterable = e.columns[i].filterable && partition.Has(e.columns[i].id)
	}
	for _, f := range op.Functions {
		c := unknownColumn(f.Output.Type, origin{id: f.Output.ID, rows: e.rows, left: e.rows})
		c.id = f.Output.ID
		if f.Name == "row_number" || f.Name == "rank" || f.Name == "dense_rank" {
			c.ranged, c.low, c.high = true, 1, e.rows/input.groups(expr.Refs(op.PartitionBy))
			c.setDomain(c.high)
		}
		e.columns = append(e.columns, c)
	}
	return e
}
