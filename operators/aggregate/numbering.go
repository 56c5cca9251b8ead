package aggregate

import (
	"shoal/catalog/types"
	"shoal/operators/hashtable"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// A numbering gives distinct values the numbers 0, 1, 2 and so on. They are rows of one
// column, or of several that share their codes. It hashes each code of a dictionary only once.
type numbering struct {
	account *memory.Account
	values  *hashtable.Table
	hasher  vector.Hasher

	memo
	dicts     []*vector.Vector // of the last batch
	remembers bool             // the memo is for dicts
	credit    int              // codes that may be forgotten
	codes     []int32
}

func newNumbering(account *memory.Account, columns ...types.Type) *numbering {
	return &numbering{account: account, values: hashtable.New(account, columns), dicts: make([]*vector.Vector, len(columns)), credit: mostCells}
}

// number is a findFunc.
func (n *numbering) number(ids []int32, b *vector.Batch) error {
	first := b.Columns[0]
	if first.Dict == nil {
		return n.hash(ids, b)
	}
	for i, v := range b.Columns {
		n.remembers, n.dicts[i] = n.remembers && v.Dict == n.dicts[i], v.Dict
	}
	if n.credit += cellsPerRow * len(ids); !n.remembers {
		if n.credit < first.Dict.Len || !affords(n.account, first.Dict.Len) {
			return n.hash(ids, b)
		}
		if err := n.reset(n.account, first.Dict.Len); err != nil {
			return err
		}
		n.remembers, n.credit = true, n.credit-first.Dict.Len
	}
	codes := first.Codes
	if b.Sel != nil {
		n.codes = vector.Resized(n.codes, len(ids))
		vector.Gather(n.codes, codes, b.Sel)
		codes = n.codes
	}
	return n.lookup(ids, codes, b, n.hash)
}

func (n *numbering) hash(ids []int32, b *vector.Batch) error {
	return n.values.Insert(ids, b, n.hasher.Hash(b))
}

func (n *numbering) free() {
	n.values.Free()
	memory.Free(n.account, n.known)
}

// A findFunc sets ids[i] to the number of the i-th selected row of keys.
type findFunc func(ids []int32, keys *vector.Batch) error

// A memo remembers what a findFunc said of each cell.
type memo struct {
	known                 []int32 // id plus one, or 0
	misses, rows, results []int32
}

// lookup sets ids[i] from cells[i], and calls find for the rows whose cells are new.
func (m *memo) lookup(ids, cells []int32, keys *vector.Batch, find findFunc) error {
	known, missed := m.known, int32(0)
	ids = ids[:len(cells)]
	for i, cell := range cells {
		id := known[cell] - 1
		ids[i] = id
		missed |= id
	}
	if missed >= 0 {
		return nil
	}
	// Only the first row of each new cell is looked up: its cell is marked as taken.
	selected := keys.Selection()
	m.misses, m.rows = m.misses[:0], m.rows[:0]
	for i, cell := range cells {
		if known[cell] == 0 {
			known[cell], m.misses, m.rows = -1, append(m.misses, cell), append(m.rows, selected[i])
		}
	}
	m.results = vector.Resized(m.results, len(m.rows))
	if err := find(m.results, &vector.Batch{Columns: keys.Columns, Len: keys.Len, Sel: m.rows}); err != nil {
		return err
	}
	for i, cell := range m.misses {
		known[cell] = m.results[i] + 1
	}
	for i, cell := range cells {
		ids[i] = known[cell] - 1
	}
	return nil
}

// reset forgets everything and makes room for n cells.
func (m *memo) reset(account *memory.Account, n int) (err error) {
	memory.Free(account, m.known)
	m.known, err = memory.Make[int32](account, n)
	return err
}

// affords reports whether a memo of n cells leaves enough for the groups themselves.
func affords(account *memory.Account, n int) bool {
	return n <= freeCells || 4*int64(n) <= account.Slack()/8
}
