// Package rules rewrites a bound plan into its normal form, using no statistics.
//
// In that form no join is lateral and no measure distinct, equalities between the inputs
// of a join are its keys, filters are as low as they go, constants are folded and unused
// columns are gone. Inner joins stay in the order in which they were written.
//
// No rule changes its input, or the rows of a result. A term is an operand of a conjunction.
// An expression that can fail is never moved ahead of a term or join that guards it, though it may
// come to see fewer rows. But a join's keys, and what is uncorrelated in a subquery, are computed even
// if the other input has no rows. An expression that is not deterministic is never copied.
//
// Each rule has a file of its own, and a golden file in testdata. Start at [Normalize].
package rules

import (
	"fmt"

	"shoal/catalog/sqlerr"
	"shoal/planner/plan"
)

// A rule rewrites a whole tree. It returns the same root if it finds nothing to do.
type rule struct {
	name  string
	apply func(root *plan.Node, ids *plan.IDs) *plan.Node
	// freesFilters is set if, after the rule has fired, filters may go lower than they are.
	freesFilters bool
}

// ordered returns the rules in the order in which they run.
func ordered() []rule {
	return []rule{
		{name: "canonicalKeys", apply: bottomUp(canonicalKeys)},
		{name: "pruneColumns", apply: pruneColumns},
		{name: "mergeProjections", apply: bottomUp(mergeProjections)},
		{name: "simplifyExpressions", apply: bottomUp(simplifyExpressions)},
		{name: "readFields", apply: readFields},
		{name: "removeSorts", apply: removeSorts},
		{name: "flattenUnions", apply: flattenUnions},
		{name: "pushFilters", apply: pushFilters},

		{name: "decorrelate", apply: decorrelate, freesFilters: true},
		{name: "relaxSingleJoins", apply: bottomUp(relaxSingleJoins), freesFilters: true},
		{name: "reduceToExtremes", apply: bottomUp(reduceToExtremes)},
		{name: "markToSemi", apply: bottomUp(markToSemi), freesFilters: true},
		{name: "leftToAnti", apply: bottomUp(leftToAnti), freesFilters: true},
		{name: "outerToInner", apply: outerToInner, freesFilters: true},
		{name: "implyFilters", apply: bottomUp(implyFilters), freesFilters: true},
		{name: "inferFilters", apply: inferFilters, freesFilters: true},
		{name: "removeEmpty", apply: bottomUp(removeEmpty)},
		{name: "removeConstantKeys", apply: removeConstantKeys},
		{name: "mergeMeasures", apply: bottomUp(mergeMeasures)},

		{name: "pruneColumns", apply: pruneColumns},
		{name: "mergeProjections", apply: bottomUp(mergeProjections)},
		{name: "pushSemiJoins", apply: bottomUp(pushSemiJoins), freesFilters: true},
		{name: "innerToSemi", apply: innerToSemi},
		{name: "removeRegrouping", apply: bottomUp(removeRegrouping)},
		{name: "keyMarkJoins", apply: bottomUp(keyMarkJoins)},
		{name: "splitMarkJoins", apply: bottomUp(splitMarkJoins)},
		{name: "mergeWindowFunctions", apply: bottomUp(mergeWindowFunctions)},
		{name: "mergeScalarAggregates", apply: mergeScalarAggregates, freesFilters: true},
		{name: "aggregateBeforeExpand", apply: bottomUp(aggregateBeforeExpand)},
		{name: "rewriteDistinct", apply: bottomUp(rewriteDistinct)},
		{name: "computeBeforeUnnest", apply: bottomUp(computeBeforeUnnest)},
		{name: "pushLimits", apply: bottomUp(pushLimits)},
		{name: "mergeProjections", apply: bottomUp(mergeProjections)},
		{name: "pruneColumns", apply: pruneColumns},
	}
}

// Normalize returns q in normal form. An error is an engine bug.
func Normalize(q *plan.Query) (normal *plan.Query, err error) {
	defer sqlerr.Recover(&err)
	return run(q, ordered()...), nil
}

// Prune removes the columns that nothing reads, and projections that compute nothing.
func Prune(q *plan.Query) *plan.Query { return run(q, rule{name: "pruneColumns", apply: pruneColumns}) }

// PushFilters moves filters and join conditions as low as they go, and makes keys of equalities.
func PushFilters(q *plan.Query) *plan.Query {
	return run(q, rule{name: "pushFilters", apply: pushFilters})
}

// KeyNestedLoops gives keys to the joins that have none only because their equalities can fail.
// It is for joins that are in their final order.
func KeyNestedLoops(q *plan.Query) *plan.Query {
	return run(q, rule{name: "keyNestedLoops", apply: bottomUp(keyNestedLoops)})
}

func run(q *plan.Query, rules ...rule) *plan.Query {
	root, result := q.Root, q.Root.Columns()
	for _, r := range rules {
		before := root
		// Rules may add and reorder columns, but those of the root are the result.
		if root = r.apply(root, q.IDs); root != before && r.freesFilters {
			root = pushFilters(root, q.IDs)
		}
		root = exactly(root, result)
		if checkInvariants && root != before { // rules change no node in place, so the same root is the same plan
			if err := plan.Validate(root); err != nil {
				panic(fmt.Errorf("rule %s: %w\n%s", r.name, err, plan.Format(root)))
			}
		}
	}
	return &plan.Query{Root: root, Schema: q.Schema, IDs: q.IDs}
}

// bottomUp makes a rule of a rewrite of one node, whose inputs it rewrites first.
func bottomUp(rewrite func(*plan.Node, *plan.IDs) *plan.Node) func(*plan.Node, *plan.IDs) *plan.Node {
	return func(root *plan.Node, ids *plan.IDs) *plan.Node {
		var visit func(*plan.Node) *plan.Node
		visit = func(n *plan.Node) *plan.Node { return rewrite(n.MapInputs(visit), ids) }
		return visit(root)
	}
}
