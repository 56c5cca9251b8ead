package join

import (
	"sync/atomic"

	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// smallColumnBytes is the size up to which a right column is copied to the heap, to outlast the join.
const smallColumnBytes = 64 << 10

// A table is right rows in memory, with their index: all of them, or a piece of a join that has spilled.
type table struct {
	*Spec
	account *memory.Account
	right   *vector.Rows
	// dictionaries are the right columns as they go downstream.
	dictionaries []*vector.Vector
	index        *index
	order        *order // or nil
	// paired has a bit for each right row, if the kind tracks them.
	paired []atomic.Uint32
	// What a null-aware join must know of the whole right input.
	anyRight, anyNullKey bool
}

// newTable indexes the rows on the caller's core.
func newTable(spec *Spec, account *memory.Account, right *vector.Rows) (*table, error) {
	t, err := beginTable(spec, account, right)
	if err != nil {
		return nil, err
	}
	t.index.number(0, t.index.unnumbered)
	return t, t.finish()
}

func beginTable(spec *Spec, account *memory.Account, right *vector.Rows) (_ *table, err error) {
	t := &table{Spec: spec, account: account, right: right, anyRight: right.Len() > 0}
	t.anyNullKey = spec.NullAware && t.key(0).Nulls != nil
	for _, column := range right.Columns() {
		dict := *column
		dict.Lent = true
		t.dictionaries = append(t.dictionaries, &dict)
	}
	if spec.Kind.TracksRight() {
		if t.paired, err = memory.Make[atomic.Uint32](account, right.Len()/32+1); err != nil {
			return t, err
		}
	}
	t.index, err = beginIndex(t)
	return t, err
}

func (t *table) finish() (err error) {
	if err = t.index.finish(t); err == nil {
		t.order, err = newOrder(t)
	}
	return err
}

// keepSmallColumns lets small dictionaries of strings cross exchanges, where they save the most.
func (t *table) keepSmallColumns() {
	for i, column := range t.right.Columns() {
		if column.Layout == vector.Bytes && column.Len > 0 && column.Size() <= smallColumnBytes {
			t.dictionaries[i] = vector.Clone(column, nil)
		}
	}
}

func (t *table) key(k int) *vector.Vector { return t.right.Columns()[t.Keys[k].Right] }

// pushRight puts out those of a range of right rows that count on their own.
func (t *table) pushRight(from, to int, out pipeline.Sink) error {
	output, rows := newView(t, t.Output), make([]int32, 0, min(to-from, vector.BatchRows))
	for b := range vector.Batches(t.right.Columns(), from, to) {
		rows = rows[:0]
		for row := range int32(b.Len) {
			if t.isPaired(int32(from)+row) == (t.Kind == RightSemi) {
				rows = append(rows, row)
			}
		}
		from += b.Len
		if err := out.Push(output.ofRight(b, rows)); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) isPaired(row int32) bool { return t.paired[row/32].Load()&(1<<(row%32)) != 0 }

// setPaired reads before it writes, so that workers do not fight over a row that many pair with.
func (t *table) setPaired(row int32) {
	if !t.isPaired(row) {
		t.paired[row/32].Or(1 << (row % 32))
	}
}
