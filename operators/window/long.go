package window

import (
	"slices"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"shoal/catalog/types"
	"shoal/operators/pipeline"
	"shoal/operators/spill"
	"shoal/operators/vector"
)

// pagesPerCall is how many pages a call keeps at hand: those around the row, and around each edge of its frame.
const pagesPerCall = 6

// A longPartition is one partition on disk. It is written in order, and then read at any row.
type longPartition struct {
	*Window
	rows   pagedRun
	peers  pagedRun // the first row of each group of peers
	firsts []int64  // that are not in peers yet
}

func (w *Window) newLongPartition() *longPartition {
	l := &longPartition{Window: w}
	l.rows.File, l.peers.File = w.scope.Space.NewFile(w.spec.Columns), w.scope.Space.NewFile([]types.Type{types.BigInt})
	return l
}

// pushViaDisk evaluates a partition whose rows fit in memory, but not what its calls make of them.
func (w *Window) pushViaDisk(rows sortedRows, out pipeline.Sink) error {
	l := w.newLongPartition()
	if err := l.add(rows); err != nil {
		return err
	}
	return l.push(out)
}

func (l *longPartition) add(rows sortedRows) error {
	for i, what := range rows.begins {
		if what == beginsNothing {
			continue
		}
		if l.firsts = append(l.firsts, l.rows.Rows+int64(i)); len(l.firsts) == vector.BatchRows {
			if err := l.writeFirsts(); err != nil {
				return err
			}
		}
	}
	return l.rows.Append(rows.columns, rows.order)
}

func (l *longPartition) writeFirsts() error {
	firsts := vector.Of(types.BigInt, l.firsts, nil)
	l.firsts = l.firsts[:0]
	return l.peers.Append([]*vector.Vector{firsts}, vector.All(firsts.Len))
}

// push evaluates the partition, and removes it.
func (l *longPartition) push(out pipeline.Sink) (err error) {
	s := &stretch{Window: l.Window, account: l.scope.Account.Part(), len: int(l.rows.Rows), long: l}
	defer l.rows.File.Close()
	defer l.peers.File.Close()
	defer s.account.Close()
	defer catchUnreadable(&err)

	pages := 1 + pagesPerCall*len(l.spec.Calls)
	if err := s.account.Reserve(int64(pages) * spill.BlockBytes); err != nil {
		return err
	}
	l.firsts = append(l.firsts, l.rows.Rows)
	if err := l.writeFirsts(); err != nil {
		return err
	}
	l.rows.open(pages)
	l.peers.open(pages)
	return s.evaluate(span{0, s.len}, out)
}

func (l *longPartition) firstRow(group int) int { return int(l.peers.value(0, group).Int.Int64()) }

// A pagedRun is read by the number of a row. Its blocks are its pages, of which it keeps the last few.
type pagedRun struct {
	spill.Run
	starts []int // the first row of each page, and then the number of rows
	recent *simplelru.LRU[int, *vector.Batch]
	page   int // that was loaded last
	batch  *vector.Batch
}

func (r *pagedRun) open(pages int) {
	r.starts = []int{0}
	for page, block := range r.Blocks {
		r.starts = append(r.starts, r.starts[page]+block.Rows())
	}
	r.recent, _ = simplelru.NewLRU[int, *vector.Batch](pages, nil)
}

// pageOf returns the page that holds a row. The end of the run is in the page after the last.
func (r *pagedRun) pageOf(row int) int {
	if r.starts[r.page] <= row && row < r.starts[r.page+1] {
		return r.page
	}
	page, exact := slices.BinarySearch(r.starts, row)
	if !exact {
		page--
	}
	return page
}

// unreadable carries the failure of a read out of loops that are shared with rows in memory, which cannot fail.
type unreadable struct{ error }

func catchUnreadable(err *error) {
	switch r := recover().(type) {
	case nil:
	case unreadable:
		*err = r.error
	default:
		panic(r)
	}
}

// load returns a page, which stays valid. It panics with [unreadable].
func (r *pagedRun) load(page int) *vector.Batch {
	if page == r.page && r.batch != nil {
		return r.batch
	}
	b, ok := r.recent.Get(page)
	if !ok {
		var err error
		if b, err = r.File.Read(r.Blocks[page]); err != nil {
			panic(unreadable{err})
		}
		r.recent.Add(page, b)
	}
	r.page, r.batch = page, b
	return b
}

func (r *pagedRun) value(column, row int) types.Value {
	page := r.pageOf(row)
	return r.load(page).Columns[column].Value(row - r.starts[page])
}

// appendTo copies the given rows of a column.
func (r *pagedRun) appendTo(to *vector.Builder, column int, rows []int) error {
	within := make([]int32, 0, len(rows))
	for len(rows) > 0 {
		page := r.pageOf(rows[0])
		start, end := r.starts[page], r.starts[page+1]
		for within = within[:0]; len(rows) > 0 && start <= rows[0] && rows[0] < end; rows = rows[1:] {
			within = append(within, int32(rows[0]-start))
		}
		if err := to.Append(r.load(page).Columns[column], within); err != nil {
			return err
		}
	}
	return nil
}
