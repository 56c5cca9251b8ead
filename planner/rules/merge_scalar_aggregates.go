package rules

import (
	"slices"

	"shoal/connectors/connector"
	"shoal/operators/aggregate"
	"shoal/operators/expr"
	"shoal/operators/join"
	"shoal/planner/plan"
)

// mergeScalarAggregates reads a table once for all the aggregates without keys over it that are cross joined.
// Each one's filter moves to its measures, and the scan keeps the rows that any of them wants.
func mergeScalarAggregates(n *plan.Node, ids *plan.IDs) *plan.Node {
	recurse := func(n *plan.Node) *plan.Node { return mergeScalarAggregates(n, ids) }
	if !isCrossJoin(n) {
		return n.MapInputs(recurse)
	}
	var others []*plan.Node
	var summaries []*summary
	merged := false
	for _, factor := range factors(n, nil) {
		s := asSummary(factor)
		if s == nil {
			others = append(others, factor)
		} else if at := slices.IndexFunc(summaries, s.sameTable); at < 0 {
			summaries = append(summaries, s)
		} else {
			summaries[at].absorb(s)
			merged = true
		}
	}
	if !merged {
		return mapFactors(n, recurse)
	}
	relations := append(mapped(others, recurse), mapped(summaries, (*summary).build)...)
	n = relations[0]
	for _, relation := range relations[1:] {
		n = joinOn(join.Inner, n, relation)
	}
	return n
}

func isCrossJoin(n *plan.Node) bool {
	op, ok := n.Op.(*plan.Join)
	return ok && op.Kind == join.Inner && len(op.Keys) == 0 && op.Condition == nil
}

// factors appends the inputs of the tree of cross joins at n.
func factors(n *plan.Node, found []*plan.Node) []*plan.Node {
	mapFactors(n, func(factor *plan.Node) *plan.Node {
		found = append(found, factor)
		return factor
	})
	return found
}

func mapFactors(n *plan.Node, f func(*plan.Node) *plan.Node) *plan.Node {
	if !isCrossJoin(n) {
		return f(n)
	}
	return n.MapInputs(func(input *plan.Node) *plan.Node { return mapFactors(input, f) })
}

// A summary is aggregates without keys over one table, each with its own filter.
type summary struct {
	scan  plan.Scan // with no filters
	parts []summaryPart
}

type summaryPart struct {
	condition *expr.Expr
	measures  []plan.Measure
}

// asSummary returns nil unless n is such an aggregate.
func asSummary(n *plan.Node) *summary {
	op, ok := n.Op.(*plan.Aggregate)
	if !ok || len(op.Keys) > 0 || op.Step != aggregate.Single || slices.ContainsFunc(op.Measures, isDistinctMeasure) {
		return nil
	}
	input, condition := n.Inputs[0], expr.Bool(true)
	if f, ok := input.Op.(*plan.Filter); ok {
		input, condition = input.Inputs[0], f.Condition
	}
	scan, ok := input.Op.(*plan.Scan)
	if !ok || !all(append(n.Exprs(), condition), harmless) {
		return nil
	}
	s := &summary{scan: *scan, parts: []summaryPart{{expr.And(append(input.Exprs(), condition)...), op.Measures}}}
	s.scan.Request = connector.Request{Table: scan.Request.Table, Columns: input.Defines()}
	return s
}

func (s *summary) sameTable(other *summary) bool {
	return s.scan.Catalog == other.scan.Catalog && s.scan.Request.Table == other.scan.Request.Table
}

// absorb adds the one part of other, reading s's columns where it has them.
func (s *summary) absorb(other *summary) {
	shared, request := definitions{}, &s.scan.Request
	for _, c := range other.scan.Request.Columns {
		if at := slices.IndexFunc(request.Columns, func(ours expr.Column) bool { return ours.Name == c.Name }); at >= 0 {
			shared[c.ID] = request.Columns[at].Ref()
		} else {
			request.Columns = append(request.Columns, c)
		}
	}
	part := other.parts[0]
	s.parts = append(s.parts, summaryPart{part.condition.Substitute(shared), mapped(part.measures, func(m plan.Measure) plan.Measure {
		m.Args, m.Filter = substituteAll(m.Args, shared), m.Filter.Substitute(shared)
		return m
	})})
}

func (s *summary) build() *plan.Node {
	wanted := simplifyConnective(expr.OpOr, mapped(s.parts, func(part summaryPart) *expr.Expr { return part.condition }))
	applied, op := expr.IndexOf(wanted.Terms(expr.OpAnd)...), &plan.Aggregate{}
	for _, part := range s.parts {
		own := kept(part.condition.Terms(expr.OpAnd), func(term *expr.Expr) bool { return !applied.Has(term) })
		for _, m := range part.measures {
			m.Filter = conjoin(append(slices.Clip(own), m.Filter))
			op.Measures = append(op.Measures, m)
		}
	}
	return plan.New(op, filter(plan.New(&s.scan), wanted))
}
