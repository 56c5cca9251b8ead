package plan

import (
	"shoal/operators/aggregate"
	"shoal/operators/expr"
)

// Split returns two steps that together do what a does: the second merges the states that the first puts out.
func (a *Aggregate) Split(ids *IDs) (first, second *Aggregate) {
	first = &Aggregate{Keys: a.Keys, Step: aggregate.Partial}
	second = &Aggregate{Keys: a.Keys, Step: aggregate.Intermediate}
	if a.Step.Merges() {
		first.Step = aggregate.Intermediate
	}
	if a.Step.Finishes() {
		second.Step = aggregate.Final
	}
	for _, m := range a.Measures {
		state := make([]expr.Column, len(m.Function.State))
		for i, t := range m.Function.State {
			state[i] = ids.Column(m.Function.Name, t)
		}
		first.Measures = append(first.Measures, Measure{Function: m.Function, Args: m.Args, Filter: m.Filter, Outputs: state})
		second.Measures = append(second.Measures, Measure{Function: m.Function, Args: expr.Refs(state), Outputs: m.Outputs})
	}
	return first, second
}
