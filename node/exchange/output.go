package exchange

import (
	"context"
	"sync/atomic"

	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// An Output is the collector that ends a task: it routes rows to partitions and cuts them into pages.
type Output struct {
	// Rows and Bytes count what has been put out so far.
	Rows, Bytes atomic.Int64

	exchange *Exchange
	sinks    pipeline.Locals[*sink]
}

// Output returns the collector for this peer's task. It is called once.
func (e *Exchange) Output() *Output { return &Output{exchange: e} }

// Open implements [pipeline.Collector].
func (o *Output) Open() (pipeline.Sink, error) {
	e := o.exchange
	s := &sink{output: o, drafts: make([]draft, len(e.output.logs)), rows: make([][]int32, len(e.output.logs))}
	for i := range s.drafts {
		s.drafts[i] = newDraft(e.store.Account, len(e.route.Columns))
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
	o.exchange.finish(&o.exchange.output)
	return nil
}

// A sink is one worker's page in the making for each partition.
type sink struct {
	output *Output
	drafts []draft
	full   bool // the readers were too far behind when the last page was added

	hasher vector.Hasher
	keys   vector.Batch
	rows   [][]int32 // of the current batch, by partition
}

func (s *sink) Push(b *vector.Batch) error {
	e := s.output.exchange
	if len(s.drafts) == 1 {
		s.rows[0] = b.Sel
	} else {
		s.shuffle(b, e.route.Keys)
	}
	for partition, rows := range s.rows {
		if err := s.write(partition, &vector.Batch{Columns: b.Columns, Len: b.Len, Sel: rows}); err != nil {
			return err
		}
	}
	if !s.full {
		return nil
	}
	s.full = false
	return e.store.Cores.Wait(func() error { return e.awaitRoom(e.output.ctx, &e.output) })
}

// shuffle divides b's rows among the partitions. The hash is mixed again, since
// the tables that receive the rows index by it, and need all its bits to vary.
func (s *sink) shuffle(b *vector.Batch, keys []int) {
	s.keys = vector.Batch{Columns: s.keys.Columns[:0], Len: b.Len, Sel: b.Sel}
	for _, position := range keys {
		s.keys.Columns = append(s.keys.Columns, b.Columns[position])
	}
	for partition, rows := range s.rows {
		s.rows[partition] = vector.Resized(rows, 0)
	}
	selection, partitions := b.Selection(), uint64(len(s.rows))
	for i, hash := range s.hasher.Hash(&s.keys) {
		partition := vector.HashInt(int64(hash)) >> 32 * partitions >> 32
		s.rows[partition] = append(s.rows[partition], selection[i])
	}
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

func (s *sink) add(partition int, p *page) (err error) {
	o := s.output
	o.Rows.Add(int64(p.Len))
	o.Bytes.Add(int64(p.Size()))
	s.full, err = o.exchange.add(&o.exchange.output, partition, p)
	return err
}
