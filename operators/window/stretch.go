package window

import (
	"iter"
	"math"
	"slices"
	"sync"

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
	return s.evaluate(span{0, s.len}, out)
}

// addPieces adds morsels that share one long partition, for calls that need nothing of it but its peers.
func (w *Window) addPieces(partition sortedRows) {
	s := &stretch{Window: w, account: w.scope.Account, len: len(partition.order), sortedRows: partition}
	listPeers := sync.OnceValue(s.listPeers)
	w.AddRanges(s.len, func(from, to int, out pipeline.Sink) error {
		if err := listPeers(); err != nil {
			return err
		}
		piece := *s
		piece.account = s.account.Part()
		defer piece.account.Close()
		return piece.evaluate(span{from, to}, out)
	})
}

func needsWholePartition(call Call) bool {
	_, special := definitions[call.Name]
	return !special || call.IgnoreNulls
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

// before returns the position of the row before the given one, which is 0 or within the first partition.
func (s *stretch) before(row int) position {
	switch {
	case s.long != nil:
		return position{row: -1, group: -1, partitionEnd: s.len, endOfGroups: int(s.long.peers.Rows) - 1}
	case row == 0:
		return position{row: -1, group: -1}
	}
	next, _ := slices.BinarySearch(s.peers, int32(row))
	return position{
		row: row - 1, partitionEnd: s.len, peersStart: s.firstRow(next - 1), peersEnd: s.firstRow(next),
		group: next - 1, endOfGroups: len(s.peers) - 1,
	}
}

// batches yields the positions of some rows, a batch at a time.
func (s *stretch) batches(rows span) iter.Seq[*positions] {
	return func(yield func(*positions) bool) {
		var at positions
		for last := s.before(rows.start); last.row+1 < rows.end; {
			at.columns, at.order = s.firstOf(span{last.row + 1, rows.end})
			at.of = vector.Resized(at.of, len(at.order))
			for i := range at.of {
				s.advance(&last)
				at.of[i] = last
			}
			if !yield(&at) {
				return
			}
		}
	}
}

// firstOf returns up to a batch of the first of some rows, as rows of columns.
func (s *stretch) firstOf(rows span) (columns []*vector.Vector, order []int32) {
	if s.long == nil {
		return s.columns, s.order[rows.start:min(rows.end, rows.start+vector.BatchRows)]
	}
	page := s.long.rows.pageOf(rows.start)
	b, start := s.long.rows.load(page), s.long.rows.starts[page]
	return b.Columns, vector.All(min(b.Len, rows.end-start))[rows.start-start:]
}

// evaluate puts out some rows with the results of the calls.
func (s *stretch) evaluate(rows span, out pipeline.Sink) (err error) {
	evaluators, carried := make([]evaluator, len(s.spec.Calls)), make([]vector.Buffer, s.spec.Carried)
	for i, call := range s.spec.Calls {
		open := openAggregate
		if d, ok := definitions[call.Name]; ok {
			open = d.open
		}
		if evaluators[i], err = open(s, &s.spec.Calls[i]); err != nil {
			return err
		}
	}
	var batch vector.Batch
	for at := range s.batches(rows) {
		batch = vector.Batch{Columns: batch.Columns[:0], Len: len(at.of)}
		for i := range carried {
			batch.Columns = append(batch.Columns, carried[i].Take(at.columns[i], at.order))
		}
		for _, evaluate := range evaluators {
			results, err := evaluate(at)
			if err != nil {
				return err
			}
			batch.Columns = append(batch.Columns, results)
		}
		if err := pushInParts(&batch, batch.Columns[len(carried):], out); err != nil {
			return err
		}
	}
	return nil
}

// pushInParts selects few enough rows at a time that large results, which they share, can be copied for each.
func pushInParts(b *vector.Batch, results []*vector.Vector, out pipeline.Sink) error {
	const partBytes = 16 << 20
	rowBytes := 1
	for _, v := range results {
		longest := 0
		for i := 0; v.Dict != nil && v.Layout == vector.Bytes && i < v.Dict.Len; i++ {
			longest = max(longest, len(v.Dict.Bytes(i)))
		}
		rowBytes += longest
	}
	if b.Len*rowBytes <= partBytes {
		return out.Push(b)
	}
	for rows := range slices.Chunk(vector.All(b.Len), 1+partBytes/rowBytes) {
		if err := out.Push(&vector.Batch{Columns: b.Columns, Len: b.Len, Sel: rows}); err != nil {
			return err
		}
	}
	return nil
}
