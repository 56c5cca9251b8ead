package spill

import (
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// Rows collects the rows of an operator's workers in memory, until it has to give way.
// From then on all rows go to disk, a [memory.Account.Share] at a time.
type Rows struct {
	*memory.Holder
	// Derived is for what is made of the gathered rows. It closes when they spill.
	Derived *memory.Account

	columns  []types.Type
	overhead int64
	write    func(*vector.Rows) error
	spilled  atomic.Bool

	mu     sync.Mutex
	locals []*Local
	opened atomic.Int32
}

// NewRows returns an empty collection. It sets overhead bytes aside for each row, for what the
// operator will make of them. Write puts rows on disk; it is called concurrently, and as
// [memory.Account.Hold] says. The overhead of those rows is free while it runs.
func NewRows(account *memory.Account, columns []types.Type, overhead int64, write func(*vector.Rows) error) *Rows {
	r := &Rows{columns: columns, overhead: overhead, write: write}
	r.Holder = account.Hold(r.Spill)
	r.Derived = r.Part()
	return r
}

// NewPassage returns a collection whose rows all go to disk.
func NewPassage(account *memory.Account, columns []types.Type, write func(*vector.Rows) error) *Rows {
	r := NewRows(account, columns, 0, write)
	r.spilled.Store(true)
	return r
}

// A Local is one worker's rows. They are used within [memory.Holder.Do], as Push does, or after Pin.
type Local struct {
	*vector.Rows
	of       *Rows
	setAside int64
}

// Open returns a new worker's rows.
func (r *Rows) Open() *Local {
	l := &Local{Rows: vector.NewRows(r.Account, r.columns), of: r}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.locals = append(r.locals, l)
	r.opened.Add(1)
	return l
}

// Workers returns how many have opened their rows.
func (r *Rows) Workers() int { return int(r.opened.Load()) }

func (r *Rows) all() []*Local {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.locals
}

// Push keeps the selected rows of b.
func (l *Local) Push(b *vector.Batch) error { return l.of.Do(func() error { return l.Keep(b) }) }

// Keep is Push for a caller that is within Do.
func (l *Local) Keep(b *vector.Batch) error {
	r := l.of
	if err := l.Append(b); err != nil {
		return err
	}
	wanted := int64(l.Len()) * r.overhead
	if vector.TooLong(l.Rows) || r.Spilled() && int64(l.Size())+wanted > r.Share(r.Workers()) {
		r.spilled.Store(true)
		return l.flush()
	}
	if wanted <= l.setAside {
		return nil
	}
	if err := r.Reserve(wanted - l.setAside); err != nil {
		return err
	}
	l.setAside = wanted
	return nil
}

// FreeOverhead gives back what was set aside for the rows, so that it can be put to use.
func (l *Local) FreeOverhead() {
	l.of.Release(l.setAside)
	l.setAside = 0
}

func (l *Local) flush() (err error) {
	defer sqlerr.Recover(&err)
	l.FreeOverhead()
	defer l.Free()
	return l.of.write(l.Rows)
}

// Finish writes what is left of a passage, after the last Push.
func (r *Rows) Finish() error {
	if err := r.Pin(); err != nil {
		return err
	}
	return r.Spill()
}

// Spilled reports whether the rows go to disk.
func (r *Rows) Spilled() bool { return r.spilled.Load() }

// Spill writes all rows that are in memory. No worker may be using its own.
func (r *Rows) Spill() error {
	r.spilled.Store(true)
	r.Derived.Close()
	var writers errgroup.Group // they stand in for the workers, who wait
	writers.SetLimit(runtime.GOMAXPROCS(0))
	for _, l := range r.all() {
		if l.Len() > 0 {
			writers.Go(l.flush)
		}
	}
	return writers.Wait()
}

// Gather is called after the last Push, within Do or after Pin. It returns all rows, which go
// on giving way until they are pinned; or if any have spilled, it spills the rest and returns nil.
func (r *Rows) Gather() (*vector.Rows, error) {
	all := r.Open()
	var stores []*vector.Rows
	for _, l := range r.all() {
		stores = append(stores, l.Rows)
	}
	if r.Spilled() || vector.TooLong(stores...) {
		return nil, r.Spill()
	}
	for _, l := range r.all() {
		l.FreeOverhead()
	}
	for _, rows := range stores[:len(stores)-1] {
		if err := all.Absorb(rows); err != nil {
			return nil, err
		}
	}
	return all.Rows, nil
}
