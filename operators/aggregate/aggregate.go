// Package aggregate groups rows and computes aggregate functions over them.
//
// Each worker aggregates into groups of its own, found by direct index where
// the keys have a small domain and by hash otherwise. When they outgrow the
// CPU's cache, it moves their states into radix partitions and starts afresh.
// Partitions are then merged one at a time, in parallel. Start at [New];
// the functions are declared in function.go.
package aggregate

import (
	"context"
	"slices"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
)

// A Spec describes an aggregation over batches whose first columns are its keys.
// Its output is the keys, and then each measure's result or state.
type Spec struct {
	Keys     []types.Type
	Measures []Measure
	Step     Step
}

// A Measure is a function and where its inputs are in a batch.
type Measure struct {
	Function Function
	Args     []int
	// Filter is a boolean column that must be TRUE for a row to count, or [NoFilter].
	Filter int
}

// NoFilter is the Filter of a measure that counts every row.
const NoFilter = -1

// merging returns the aggregation that reads s's keys and states, and the types of those columns.
func (s Spec) merging() (Spec, []types.Type) {
	merge, columns := Spec{Keys: s.Keys, Step: Intermediate}, slices.Clone(s.Keys)
	for _, m := range s.Measures {
		m.Args, m.Filter = nil, NoFilter
		for _, t := range m.Function.State {
			m.Args, columns = append(m.Args, len(columns)), append(columns, t)
		}
		merge.Measures = append(merge.Measures, m)
	}
	return merge, columns
}

// An Aggregation is a [pipeline.Collector] and then the [pipeline.Source] of its groups.
type Aggregation struct {
	pipeline.Morsels
	spec    Spec
	account *memory.Account
	workers pipeline.Locals[*worker]
}

// New returns an aggregation that has seen no rows.
func New(spec Spec, account *memory.Account) *Aggregation {
	return &Aggregation{spec: spec, account: account}
}

// Open implements [pipeline.Collector].
func (a *Aggregation) Open() (pipeline.Sink, error) {
	w, err := newWorker(a.spec, a.account)
	return a.workers.Add(w), err
}

// Seal implements [pipeline.Collector].
func (a *Aggregation) Seal(ctx context.Context, cores *pipeline.Scheduler) error {
	// With no keys there is a group even if no row came.
	if len(a.workers.All) == 0 {
		if _, err := a.Open(); err != nil {
			return err
		}
	}
	workers := a.workers.All
	slices.SortFunc(workers, func(a, b *worker) int { return b.groups.len() - a.groups.len() })
	if a.mergesInOne(cores.Workers()) {
		return cores.Each(ctx, 1, func(int) error { return a.mergeInto(workers[0].groups, workers[1:]) })
	}
	if err := cores.Each(ctx, len(workers), func(i int) error { return workers[i].flush() }); err != nil {
		return err
	}
	for p := range partitionCount {
		a.Add(func(_ int, out pipeline.Sink) error { return a.mergePartition(p, out) })
	}
	return nil
}

// mergesInOne reports whether merging into the largest worker's groups, on one core,
// is quicker than partitioning everything on all of them.
func (a *Aggregation) mergesInOne(cores int) bool {
	total := 0
	for _, w := range a.workers.All {
		if w.partitions != nil {
			return false
		}
		total += w.groups.len()
	}
	others := total - a.workers.All[0].groups.len()
	return others <= pipeline.MorselRows || 2*others*cores <= 3*total
}

func (a *Aggregation) mergeInto(all *groups, others []*worker) error {
	merge, _ := a.spec.merging()
	for _, w := range others {
		if err := all.absorb(merge, w.groups); err != nil {
			return err
		}
		w.groups.free()
	}
	a.AddRanges(all.len(), func(from, to int, out pipeline.Sink) error {
		return all.emit(from, to, a.spec.Step.Finishes(), out)
	})
	return nil
}

func (a *Aggregation) mergePartition(p int, out pipeline.Sink) error {
	merge, _ := a.spec.merging()
	g, rows := newGroups(a.spec, a.account), 0
	defer g.free()
	for _, w := range a.workers.All {
		rows += w.partitions.rows[p].Len()
	}
	if err := g.table.Reserve(min(rows, cachedGroups)); err != nil {
		return err
	}
	for _, w := range a.workers.All {
		if err := w.partitions.drain(p, merge, g); err != nil {
			return err
		}
	}
	return g.emit(0, g.len(), a.spec.Step.Finishes(), out)
}
