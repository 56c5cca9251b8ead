package window

import (
	"math"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// mostRows is the longest stretch in memory whose frames an accumulator can number.
const mostRows = math.MaxInt32 / 3

// A stretch is some whole partitions. Its rows are numbered from 0, in their sorted order.
// They are either in memory, or a single partition on disk.
type stretch struct {
	*Window
	account *memory.Account // for the evaluators
	len     int

	sortedRows
	// peers has the first row of each group of peers, and then the number of rows.
	peers []int32

	long *longPartition
}

// A position is where a row lies. Ranges are half-open.
type position struct {
	row                            int
	partitionStart, partitionEnd   int
	peersStart, peersEnd           int
	group, firstGroup, endOfGroups int // groups of peers are numbered through the stretch
}

// positions are those of a batch of consecutive rows, whose values are the given rows of columns.
type positions struct {
	of      []position
	columns []*vector.Vector
	order   []int32
}

// push evaluates whole partitions in memory.
func (w *Window) push(rows sortedRows, out pipeline.Sink) error {
	s := &stretch{Window: w, account: w.scope.Account.Part(), len: len(rows.order), sortedRows: rows}
	defer s.account.Close()
	if err := s.listPeers(); err != nil {
		return err
	}
	e, err := s.newEvaluation(position{})
	for from := 0; from < s.len && err == nil; from += vector.BatchRows {
		err = e.push(s.columns, s.order[from:min(from+vector.BatchRows, s.len)], out)
	}
	return err
}

func (s *stretch) listPeers() (err error) {
	if s.peers, err = memory.Grow[int32](s.account, nil, s.len+1); err != nil {
		return err
	}
	s.peers = s.peers[:0]
	for row, what := range s.begins {
		if what != beginsNothing {
			s.peers = append(s.peers, int32(row))
		}
	}
	s.peers = append(s.peers, int32(s.len))
	return nil
}

// firstRow returns where a group of peers begins. The one after the last begins at the stretch's end.
func (s *stretch) firstRow(group int) int {
	if s.long != nil {
		return s.long.firstRow(group)
	}
	return int(s.peers[group])
}

func (s *stretch) value(column, row int) types.Value {
	if s.long != nil {
		return s.long.rows.value(column, row)
	}
	return s.columns[column].Value(int(s.order[row]))
}

// advance moves p to the next row.
func (s *stretch) advance(p *position) {
	if p.row++; p.row == p.peersEnd {
		p.group++
		p.peersStart, p.peersEnd = p.row, s.firstRow(p.group+1)
	}
	if p.row == p.partitionEnd {
		end := p.group + 1
		for end < len(s.peers)-1 && s.begins[s.peers[end]] != beginsPartition {
			end++
		}
		p.partitionStart, p.partitionEnd, p.firstGroup, p.endOfGroups = p.row, int(s.peers[end]), p.group, end
	}
}

// An evaluation goes through a stretch, a batch at a time.
type evaluation struct {
	*stretch
	evaluators []evaluator
	last       position
	at         positions
	carried    []vector.Buffer
	batch      vector.Batch
}

// newEvaluation begins in the given partition, or finds the first one if that is empty.
func (s *stretch) newEvaluation(partition position) (*evaluation, error) {
	e := &evaluation{stretch: s, last: partition, carried: make([]vector.Buffer, s.spec.Carried)}
	e.last.row, e.last.group = -1, -1
	for i, call := range s.spec.Calls {
		open := openAggregate
		if d, ok := definitions[call.Name]; ok {
			open = d.open
		}
		evaluate, err := open(s, &s.spec.Calls[i])
		if err != nil {
			return nil, err
		}
		e.evaluators = append(e.evaluators, evaluate)
	}
	return e, nil
}

// push puts out the next batch of the stretch, which is the given rows of columns.
func (e *evaluation) push(columns []*vector.Vector, order []int32, out pipeline.Sink) error {
	e.at = positions{vector.Resized(e.at.of, len(order)), columns, order}
	for i := range e.at.of {
		e.advance(&e.last)
		e.at.of[i] = e.last
	}
	e.batch = vector.Batch{Columns: e.batch.Columns[:0], Len: len(order)}
	for i := range e.carried {
		e.batch.Columns = append(e.batch.Columns, e.carried[i].Take(columns[i], order))
	}
	for _, evaluate := range e.evaluators {
		results, err := evaluate(&e.at)
		if err != nil {
			return err
		}
		e.batch.Columns = append(e.batch.Columns, results)
	}
	return out.Push(&e.batch)
}
