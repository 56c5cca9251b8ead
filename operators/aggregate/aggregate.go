// Package aggregate groups rows and computes aggregate functions over them.
//
// Each worker aggregates into groups of its own, found by direct index where
// the keys have a small domain and by hash otherwise. When they outgrow the
// CPU's cache, it piles their states up by radix partition and starts afresh; if
// its rows hardly repeat, it piles those up instead. Strings are kept as codes while they can be.
// Partitions are then merged one at a time, in parallel. When memory is short they
// go to disk. Start at [New]; the functions are declared in definitions.go.
package aggregate

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"shoal/catalog/types"
	"shoal/operators/lexicon"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/spill"
	"shoal/operators/vector"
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
	spec    Spec
	merge   Spec         // reads keys and states
	states  []types.Type // the columns of those
	scope   spill.Scope
	holder  *memory.Holder // of all that the workers hold
	workers pipeline.Locals[*worker]
	opened  atomic.Int32 // workers
	disk    *spill.Partitions

	cores int
	// merged has all groups, if they were few enough to be merged in one and have not spilled since.
	merged  *groups
	morsels func() (*pipeline.Morsels, error)
	// loans is made when the groups are first wanted, and from then on the lexicons stay.
	loans       lexicon.Loans
	partsMerged [spill.Fanout]int
	yield       yield
}

// New returns an aggregation that has seen no rows.
func New(spec Spec, scope spill.Scope) *Aggregation {
	keys := make([]int, len(spec.Keys))
	for k := range keys {
		keys[k] = k
	}
	a := &Aggregation{spec: spec, scope: scope}
	a.merge, a.states = spec.merging()
	a.disk, a.holder = scope.Space.NewPartitions(a.states, keys), scope.Account.Hold(a.spill)
	return a
}

// Open implements [pipeline.Collector].
func (a *Aggregation) Open() (pipeline.Sink, error) {
	w := newWorker(a)
	return pipeline.SinkFunc(func(b *vector.Batch) error {
		return a.holder.Do(func() error { return w.push(b) })
	}), a.holder.Do(func() error { return a.workers.Add(w).groups.grow(w.groups.len()) })
}

// Seal implements [pipeline.Collector].
func (a *Aggregation) Seal(ctx context.Context, cores *pipeline.Scheduler) error {
	// With no keys there is a group even if no row came.
	if len(a.workers.All) == 0 {
		if _, err := a.Open(); err != nil {
			return err
		}
	}
	a.cores, a.morsels = cores.Workers(), sync.OnceValues(func() (*pipeline.Morsels, error) { return a.listMorsels(ctx) })
	inOne := false
	err := cores.Each(ctx, 1, func(int) error {
		return a.holder.Do(func() error {
			inOne = a.mergesInOne()
			held := func(worker, key int) []*vector.Vector { return a.workers.All[worker].keyColumns(key) }
			if err := lexicon.Share(a.coders(), held); err != nil || !inOne {
				return err
			}
			return a.mergeInOne()
		})
	})
	if inOne || err != nil {
		return err
	}
	return cores.Each(ctx, len(a.workers.All), func(i int) error { return a.holder.Do(a.workers.All[i].flush) })
}

func (a *Aggregation) coders() (coders []*lexicon.Coder) {
	for _, w := range a.workers.All {
		coders = append(coders, w.coder)
	}
	return coders
}

// mergesInOne reports whether merging into the largest worker's groups, which it
// puts first, on one core is quicker than partitioning everything on all of them.
func (a *Aggregation) mergesInOne() bool {
	workers := a.workers.All
	slices.SortFunc(workers, func(a, b *worker) int { return b.groups.len() - a.groups.len() })
	total, text, gathered := 0, 0, 0
	for _, w := range workers {
		if w.parted {
			return false
		}
		total, text, gathered = total+w.groups.len(), text+w.groups.bytes(), gathered+w.groups.gathered()
	}
	if gathered > batchBytes && len(a.spec.Keys) > 0 {
		return false // though the groups be few, their results are work for all cores
	}
	others := total - workers[0].groups.len()
	return text < mostKeyBytes && (others <= pipeline.MorselRows || 2*others*a.cores <= 3*total)
}

func (a *Aggregation) mergeInOne() error {
	a.merged = a.workers.All[0].groups
	for _, w := range a.workers.All {
		w.direct.free()
		if w.groups == a.merged {
			continue
		}
		if err := a.merged.absorb(&a.merge, w.groups); err != nil {
			return err
		}
		w.groups.free()
	}
	return nil
}

// Next implements [pipeline.Source].
func (a *Aggregation) Next(ctx context.Context) (pipeline.Morsel, error) {
	morsels, err := a.morsels()
	if err != nil {
		return nil, err
	}
	return morsels.Next(ctx)
}

// listMorsels runs only when the groups are wanted, since until then they may have to give way.
func (a *Aggregation) listMorsels(ctx context.Context) (*pipeline.Morsels, error) {
	inOne := false
	err := a.holder.Do(func() error {
		inOne, a.loans = a.merged != nil, lexicon.Lend(a.coders())
		return nil
	})
	if inOne {
		err = a.holder.Pin()
		inOne = a.merged != nil
	}
	morsels := new(pipeline.Morsels)
	if inOne {
		morsels.AddRanges(a.merged.len(), func(from, to int, out pipeline.Sink) error {
			return a.merged.emit(from, to, a.spec.Step.Finishes(), a.loans.To(out))
		})
		return morsels, err
	}
	for p := range spill.Fanout {
		morsels.Add(func(_ int, out pipeline.Sink) error { return a.mergePartition(ctx, p, a.loans.To(out)) })
	}
	return morsels, err
}
