package planner_test

import (
	"fmt"
	"maps"
	"slices"

	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/join"
	"shoal/planner/plan"
	"shoal/planner/stages"
)

// A simulator runs stages over tables of small integers, a row at a time and on pretended peers.
// It panics on a plan that would not run, such as one in which runtime filters wait for each other.
type simulator struct {
	*stages.Plan
	tables  map[string][]map[string]types.Value
	peers   int
	outputs map[task][]row
	running map[task]bool
}

type task struct {
	node *plan.Node
	peer int
}

func simulate(p *stages.Plan, tables map[string][]map[string]types.Value, peers int) (result []string) {
	s := simulator{p, tables, peers, map[task][]row{}, map[task]bool{}}
	last := p.Stages[len(p.Stages)-1]
	for _, r := range s.rows(last, last.Root, 0) {
		result = append(result, r.key(last.Root.Columns()))
	}
	slices.Sort(result)
	return result
}

func (s *simulator) tasks(stage *stages.Stage) int {
	if stage.Spread {
		return s.peers
	}
	return 1
}

func (s *simulator) rows(stage *stages.Stage, n *plan.Node, peer int) []row {
	t := task{n, peer}
	if _, done := s.outputs[t]; !done {
		if s.running[t] {
			panic("runtime filters wait for each other")
		}
		s.running[t] = true
		s.outputs[t] = s.run(stage, n, peer)
	}
	return s.outputs[t]
}

func (s *simulator) run(stage *stages.Stage, n *plan.Node, peer int) (out []row) {
	input := func(i int) []row { return s.rows(stage, n.Inputs[i], peer) }
	switch op := n.Op.(type) {
	case *plan.Scan:
		for i, stored := range s.tables[op.Request.Table.Table] {
			r := row{}
			for _, c := range n.Defines() {
				r[c.ID] = stored[c.Name]
			}
			if i%s.tasks(stage) == peer && r.holds(op.Request.Filters...) {
				out = append(out, r)
			}
		}
		return s.filter(out, op.RuntimeFilters, peer)
	case *plan.Receive:
		return s.filter(s.receive(stage, op, peer), op.RuntimeFilters, peer)
	case *plan.Values:
		for _, values := range op.Rows {
			r := row{}
			for i, c := range op.Columns {
				r[c.ID] = values[i]
			}
			out = append(out, r)
		}
	case *plan.Filter:
		return where(input(0), func(r row) bool { return r.holds(op.Condition) })
	case *plan.Project:
		return project(input(0), op.Columns, op.Exprs)
	case *plan.Expand:
		for _, exprs := range op.Projections {
			out = append(out, project(input(0), op.Columns, exprs)...)
		}
	case *plan.Union:
		for i, from := range op.From {
			out = append(out, project(input(i), op.Columns, expr.Refs(from))...)
		}
	case *plan.Sort:
		out = slices.SortedFunc(slices.Values(input(0)), func(a, b row) int {
			return slices.CompareFunc(a.values(plan.SortColumns(op.Keys)), b.values(plan.SortColumns(op.Keys)), types.Compare)
		})
		if op.Limit != 0 {
			return out[:min(len(out), int(op.Limit))]
		}
	case *plan.Limit:
		out = input(0)[min(len(input(0)), int(op.Offset)):]
		return out[:min(len(out), int(op.Count))]
	case *plan.Aggregate:
		return aggregateRows(op, input(0))
	case *plan.Window:
		for _, partition := range groupRows(input(0), op.PartitionBy) {
			for _, r := range partition {
				r = maps.Clone(r)
				for _, f := range op.Functions {
					r[f.Output.ID] = fold(f.Name, f.Args, partition)
				}
				out = append(out, r)
			}
		}
	case *plan.Join:
		return joinRows(op, input(0), project(input(1), n.Inputs[1].Columns(), expr.Refs(n.Inputs[1].Columns())))
	}
	return out
}

func (s *simulator) receive(stage *stages.Stage, op *plan.Receive, peer int) (out []row) {
	source := s.Stages[op.Stage]
	if source.ID >= stage.ID || stage.Spread == (source.Output.Routing == stages.Gather) {
		panic(fmt.Sprintf("stage %d cannot read stage %d", stage.ID, source.ID))
	}
	columns := source.Root.Columns()
	var from []*expr.Expr
	for _, at := range op.From {
		from = append(from, columns[at].Ref())
	}
	for sender := range s.tasks(source) {
		arriving := where(s.rows(source, source.Root, sender), func(r row) bool {
			hash := 0
			for _, at := range source.Output.Keys {
				hash = hash*5 + int(r.get(columns[at].ID).Int.Lo%1000) + 1
			}
			routing := source.Output.Routing
			return (routing != stages.Stay || sender == peer) && (routing != stages.Shuffle || hash%s.peers == peer)
		})
		out = append(out, project(arriving, op.Columns, from)...)
	}
	return out
}

func (s *simulator) filter(rows []row, targets []plan.FilterTarget, peer int) []row {
	for _, target := range targets {
		keys := s.filterKeys(target.ID, peer)
		rows = where(rows, func(r row) bool { return !r.get(target.Column).Null && keys[r.get(target.Column)] })
	}
	return rows
}

func (s *simulator) filterKeys(id plan.FilterID, peer int) map[types.Value]bool {
	for _, stage := range s.Stages {
		at := slices.IndexFunc(stage.Filters, func(f stages.RuntimeFilter) bool { return f.ID == id })
		if at < 0 {
			continue
		}
		keys := map[types.Value]bool{}
		for n := range stage.Root.All() {
			op, ok := n.Op.(*plan.Join)
			for k := 0; ok && k < len(op.Keys); k++ {
				for builder := range s.tasks(stage) {
					if op.Keys[k].Filter != id || stage.Filters[at].Whole && builder != peer%s.tasks(stage) {
						continue
					}
					for _, r := range s.rows(stage, n.Inputs[1], builder) {
						keys[r.eval(op.Keys[k].Right)] = true
					}
				}
			}
		}
		return keys
	}
	panic(fmt.Sprintf("no stage makes filter %d", id))
}

func where(rows []row, keep func(row) bool) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !keep(r) })
}

func project(rows []row, columns []expr.Column, exprs []*expr.Expr) []row {
	out := make([]row, len(rows))
	for i, r := range rows {
		out[i] = row{}
		for j, c := range columns {
			out[i][c.ID] = r.eval(exprs[j])
		}
	}
	return out
}

func groupRows(rows []row, keys []expr.Column) map[string][]row {
	groups := map[string][]row{}
	for _, r := range rows {
		groups[r.key(keys)] = append(groups[r.key(keys)], r)
	}
	return groups
}

// aggregateRows puts a result so far in every column of a state.
func aggregateRows(op *plan.Aggregate, rows []row) (out []row) {
	groups := groupRows(rows, op.Keys)
	if len(op.Keys) == 0 {
		groups = map[string][]row{"": rows}
	}
	for _, group := range groups {
		r := row{}
		for _, c := range op.Keys {
			r[c.ID] = group[0].get(c.ID)
		}
		for _, m := range op.Measures {
			name := m.Function.Name
			if name == "count" && op.Step.Merges() {
				name = "total"
			}
			for _, c := range m.Outputs {
				r[c.ID] = fold(name, m.Args, where(group, func(r row) bool { return m.Filter == nil || r.holds(m.Filter) }))
			}
		}
		out = append(out, r)
	}
	return out
}

func fold(name string, args []*expr.Expr, rows []row) types.Value {
	result := types.Null
	if name == "count" || name == "total" {
		result = types.IntValue(0)
	}
	for _, r := range rows {
		v := types.IntValue(1)
		if len(args) > 0 {
			v = r.eval(args[0])
		}
		switch {
		case v.Null:
		case name == "count":
			result = types.IntValue(result.Int.Int64() + 1)
		case name == "sum" || name == "total":
			result = types.Value{Int: result.Int.Add(v.Int)}
		case result.Null || (types.Compare(v, result) > 0) == (name == "max"):
			result = v
		}
	}
	return result
}

// joinRows needs every right row to have every column.
func joinRows(op *plan.Join, left, right []row) (out []row) {
	terms, test, paired := op.Terms(), op.Test, make([]bool, len(right))
	if op.NullAware {
		test = op.Keys[0].Equality()
	}
	is := func(kinds ...join.Kind) bool { return slices.Contains(kinds, op.Kind) }
	for _, l := range left {
		var pairs []row
		pair := maps.Clone(l)
		for i, r := range right {
			if maps.Copy(pair, r); pair.holds(terms...) {
				pairs, paired[i] = append(pairs, maps.Clone(pair)), true
			}
		}
		switch {
		case is(join.Mark):
			pair[op.Mark.ID] = types.BoolValue(len(pairs) > 0)
			if test != nil {
				pair[op.Mark.ID] = decide(true, len(pairs), func(i int) types.Value { return pairs[i].eval(test) })
			}
			out = append(out, pair)
		case len(pairs) == 0 && op.Kind.KeepsUnpairedLeft(), len(pairs) > 0 && is(join.Semi):
			out = append(out, l)
		case is(join.Inner, join.Left, join.Right, join.Full, join.Single):
			out = append(out, pairs...)
		}
	}
	for i, r := range right {
		if op.Kind.TracksRight() && paired[i] == is(join.RightSemi) {
			out = append(out, r)
		}
	}
	return out
}
