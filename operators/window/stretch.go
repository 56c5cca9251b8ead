package window

import (
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// A stretch is some whole partitions. Its rows are numbered from 0, in their sorted order.
type stretch struct {
	*Window
	order  []int32 // where each row is in the window's columns
	begins []uint8
	// peers has the first row of each group of peers, and then the number of rows.
	peers []int32
	// cleanups free what the evaluators hold.
	cleanups []func()
}

// A position is where a row lies. Ranges are half-open.
type position struct {
	row                            int32
	partitionStart, partitionEnd   int32
	peersStart, peersEnd           int32
	group, firstGroup, endOfGroups int32 // indexes into the stretch's peers
}

// positions are those of a batch of consecutive rows.
type positions struct {
	of    []position
	order []int32
}

func (s *stretch) push(out pipeline.Sink) (err error) {
	defer func() {
		for _, cleanup := range s.cleanups {
			cleanup()
		}
	}()
	if err := s.listPeers(); err != nil {
		return err
	}
	evaluators := make([]evaluator, len(s.spec.Calls))
	for i := range evaluators {
		open := openAggregate
		if d, ok := definitions[s.spec.Calls[i].Name]; ok {
			open = d.open
		}
		if evaluators[i], err = open(s, &s.spec.Calls[i]); err != nil {
			return err
		}
	}

	var (
		at    positions
		batch vector.Batch
	)
	last := position{row: -1, group: -1}
	for carried := range vector.Gathered(s.rows.Columns()[:s.spec.Carried], s.order) {
		at.of, at.order = vector.Resized(at.of, carried.Len), s.order[last.row+1:][:carried.Len]
		for i := range at.of {
			s.advance(&last)
			at.of[i] = last
		}
		batch = vector.Batch{Columns: append(batch.Columns[:0], carried.Columns...), Len: carried.Len}
		for _, evaluate := range evaluators {
			results, err := evaluate(&at)
			if err != nil {
				return err
			}
			batch.Columns = append(batch.Columns, results)
		}
		if err := out.Push(&batch); err != nil {
			return err
		}
	}
	return nil
}

func (s *stretch) listPeers() (err error) {
	if s.peers, err = memory.Grow[int32](s.account, nil, len(s.order)+1); err != nil {
		return err
	}
	s.cleanups = append(s.cleanups, func() { memory.Free(s.account, s.peers) })
	s.peers = s.peers[:0]
	for row, what := range s.begins {
		if what != beginsNothing {
			s.peers = append(s.peers, int32(row))
		}
	}
	s.peers = append(s.peers, int32(len(s.order)))
	return nil
}

// advance moves p to the next row.
func (s *stretch) advance(p *position) {
	if p.row++; p.row == p.peersEnd {
		p.group++
		p.peersStart, p.peersEnd = p.row, s.peers[p.group+1]
	}
	if p.row == p.partitionEnd {
		end := p.group + 1
		for int(end) < len(s.peers)-1 && s.begins[s.peers[end]] != beginsPartition {
			end++
		}
		p.partitionStart, p.partitionEnd, p.firstGroup, p.endOfGroups = p.row, s.peers[end], p.group, end
	}
}

func (s *stretch) column(position int) *vector.Vector { return s.rows.Columns()[position] }
