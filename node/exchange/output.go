package exchange

import (
	"context"
	"slices"
	"sync/atomic"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// A Route says how an attempt's rows are divided, and who is to read them.
type Route struct {
	Columns []types.Type
	// Keys are the positions of the columns by whose hash rows are divided.
	Keys []int
	// Readers has, for each partition, the number of readers that are known to be coming.
	Readers []int
	Keeping Keeping
	// Lead is how many bytes further than the store's window this output may run ahead of its readers.
	Lead int64
}

// An Output is the collector that ends an attempt: it routes rows to partitions and cuts them into pages.
type Output struct {
	// Rows and Bytes count what has been put out so far.
	Rows, Bytes atomic.Int64

	ctx     context.Context
	account *memory.Account
	keys    []int
	flow    *flow
	sinks   pipeline.Locals[*sink]
	lends   atomic.Bool
}

// NewOutput returns the output of an attempt that runs until ctx ends, and charges its own memory to account.
func (s *Store) NewOutput(ctx context.Context, account *memory.Account, route Route) *Output {
	return &Output{
		ctx: ctx, account: account, keys: route.Keys,
		flow: s.newFlow(route.Columns, route.Readers, route.Keeping, s.config.Window+route.Lead),
	}
}

// Partition returns the pages of a partition.
func (o *Output) Partition(partition int) *Log { return o.flow.logs[partition] }

// Lends reports whether a page refers to a dictionary, which may be in the attempt's memory.
func (o *Output) Lends() bool { return o.lends.Load() }

// Discard drops all pages. Readers that have not come to the end never will.
func (o *Output) Discard() { o.flow.discard() }

// Await waits until the first partition has so many bytes, and then reports true; or until the output is discarded.
func (o *Output) Await(ctx context.Context, bytes int64) (filled bool, err error) {
	f := o.flow
	err = f.changed.Until(ctx, &f.store.mu, func() bool {
		filled = !f.discarded && f.logs[0].written >= max(bytes, 1)
		return filled || f.discarded
	})
	return filled, err
}

// Open implements [pipeline.Collector].
func (o *Output) Open() (pipeline.Sink, error) {
	s := &sink{output: o, drafts: make([]draft, len(o.flow.logs))}
	for i := range s.drafts {
		s.drafts[i] = newDraft(o.account, len(o.flow.columns))
	}
	return o.sinks.Add(s), nil
}

// Seal implements [pipeline.Collector]. Only now can a reader come to the end.
func (o *Output) Seal(context.Context, *pipeline.Scheduler) error {
	for _, s := range o.sinks.All {
		for partition := range s.drafts {
			if err := s.flush(partition); err != nil {
				return err
			}
			s.drafts[partition].free()
		}
	}
	o.flow.seal()
	return nil
}

// A sink is one worker's page in the making for each partition.
type sink struct {
	output *Output
	drafts []draft
	full   bool // the readers were too far behind when the last page was added

	divider divider
}

func (s *sink) Push(b *vector.Batch) error {
	o, selections := s.output, [][]int32{b.Sel}
	if len(s.drafts) > 1 {
		selections = s.divider.divide(b, o.keys, len(s.drafts), partitionBits)
	}
	for partition, rows := range selections {
		if err := s.write(partition, &vector.Batch{Columns: b.Columns, Len: b.Len, Sel: rows}); err != nil {
			return err
		}
	}
	if !s.full {
		return nil
	}
	s.full = false
	return o.flow.store.config.Cores.Wait(func() error { return o.flow.awaitRoom(o.ctx) })
}

func (s *sink) write(partition int, b *vector.Batch) error {
	d := &s.drafts[partition]
	if d.rows == 0 && b.Rows() > vector.BatchRows/2 {
		return s.add(partition, copyPage(b))
	}
	for rows := b.Selection(); len(rows) > 0; {
		n := min(len(rows), vector.BatchRows-d.rows)
		if err := d.append(b.Columns, rows[:n]); err != nil {
			return err
		}
		if rows = rows[n:]; d.isFull() {
			if err := s.flush(partition); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *sink) flush(partition int) error {
	if d := &s.drafts[partition]; d.rows > 0 {
		return s.add(partition, d.cut())
	}
	return nil
}

func (s *sink) add(partition int, b *vector.Batch) (err error) {
	o := s.output
	o.Rows.Add(int64(b.Len))
	o.Bytes.Add(int64(b.Size()))
	if slices.ContainsFunc(b.Columns, func(v *vector.Vector) bool { return v.Dict != nil }) {
		o.lends.Store(true)
	}
	s.full, err = o.flow.add(partition, b)
	return err
}
