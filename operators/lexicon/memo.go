package lexicon

import (
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// A FindFunc sets ids[i] to the number of the i-th selected row of keys.
type FindFunc func(ids []int32, keys *vector.Batch) error

// A Memo remembers what a FindFunc said of each cell.
type Memo struct {
	known                 []int32 // id plus one, or 0
	misses, rows, results []int32
}

// Lookup sets ids[i] from cells[i], and calls find for the rows whose cells are new.
func (m *Memo) Lookup(ids, cells []int32, keys *vector.Batch, find FindFunc) error {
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

// Reset forgets everything and makes room for n cells.
func (m *Memo) Reset(account *memory.Account, n int) (err error) {
	memory.Free(account, m.known)
	m.known, err = memory.Make[int32](account, n)
	return err
}

// Affords reports whether a memo of n cells, or a lexicon of n bytes with its table, leaves enough for the rows themselves.
func Affords(account *memory.Account, n int) bool {
	return n <= 1<<14 || 4*int64(n) <= account.Slack()/8
}

// Free gives the memory back.
func (m *Memo) Free(account *memory.Account) {
	memory.Free(account, m.known)
	m.known = nil
}
