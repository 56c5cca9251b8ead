package aggregate

import (
	"shoal/catalog/types"
	"shoal/operators/kernels"
	"shoal/operators/lexicon"
	"shoal/operators/memory"
	"shoal/operators/spill"
	"shoal/operators/vector"
)

const (
	// cachedGroups is about how many groups fit the CPU's cache. Past it every row pays for several misses, which is more
	// than a pile costs, so a worker keeps more only if they promise to end at nearGroups, or at mostGroups with a direct index.
	cachedGroups = 1 << 17
	nearGroups   = 1 << 19
	mostGroups   = 1 << 21
	// mostKeyBytes keeps the keys and states of any one table or partition well within what a column can hold.
	mostKeyBytes = 1 << 30
	// A pile is full at either of these.
	pileRows, pileBytes = 1 << 17, 8 << 20
	// blindPiles is for how long a worker whose rows did not repeat stops looking for their groups.
	blindPiles = 32
)

// A worker aggregates the rows of one sink.
type worker struct {
	*Aggregation
	account *memory.Account
	groups  *groups
	direct  directIndex
	coder   *lexicon.Coder

	piles stack
	input *pile // that is being filled, or nil
	// parted is set once any rows have left for piles or the disk.
	parted bool
	rows   int // taken into groups
	// Of late, so many rows made a group, and so many found one that an earlier batch had made.
	founding, returning int
	compacted           int // rows in the piles after the last compaction
	blind               int // piles still to be filled with the input as it comes

	hasher     vector.Hasher
	ids, order []int32
}

func newWorker(a *Aggregation) *worker {
	account, coded := a.holder.Account, len(a.spec.Keys)
	if coded == 1 {
		coded = 0 // the table of a lone key is its lexicon
	}
	a.opened.Add(1)
	return &worker{
		Aggregation: a, account: account, groups: newGroups(a.spec, account),
		direct: directIndex{account: account}, coder: lexicon.NewCoder(account, coded),
	}
}

func (w *worker) push(b *vector.Batch) error {
	if w.blind > 0 {
		return w.pileUp(b)
	}
	w.ids = vector.Resized(w.ids, b.Rows())
	known := int32(w.groups.len())
	// With no keys the ids stay 0.
	if keys := w.groups.keysOf(b); len(keys.Columns) > 0 {
		if err := w.direct.find(w.ids, &keys, w.hashGroups); err != nil {
			return err
		}
	}
	if err := w.groups.accumulate(&w.spec, b, w.ids); err != nil {
		return err
	}
	n := w.groups.len()
	returning := len(w.ids)
	if n > int(known) {
		returning = countBelow(w.ids, known)
	}
	w.rows, w.founding, w.returning = w.rows+len(w.ids), w.founding*7/8+n-int(known), w.returning*7/8+returning
	if w.hasRoom() {
		return nil
	}
	if 2*n > w.rows {
		w.blind = blindPiles
	}
	if err := w.flush(); err != nil {
		return err
	}
	if err := w.compact(); err != nil || w.blind > 0 {
		return err
	}
	return w.groups.reserve(min(n, cachedGroups))
}

// hasRoom reports whether the groups should grow further. The share of rows that return is about the share of all groups that are known.
func (w *worker) hasRoom() bool {
	n, most := w.groups.len(), nearGroups
	if w.direct.isInUse() {
		most = mostGroups
	}
	// Codes may have to become strings all at once.
	fits := w.groups.bytes() < mostKeyBytes && int64(w.groups.table.CodedBytes()) <= w.account.Share(int(w.opened.Load()))
	return fits && (n < cachedGroups || n*(w.founding+w.returning) < most*w.returning)
}

func countBelow(ids []int32, bound int32) (n int) {
	for _, id := range ids {
		n += kernels.Bit(id < bound)
	}
	return n
}

func (w *worker) hashGroups(ids []int32, keys *vector.Batch) error {
	keys, err := w.coder.Code(keys)
	if err != nil {
		return err
	}
	return w.groups.table.Insert(ids, keys, w.hasher.Hash(keys))
}

// pileUp keeps the rows of b as they are.
func (w *worker) pileUp(b *vector.Batch) (err error) {
	if b, err = w.coder.Code(b); err != nil {
		return err
	}
	if w.input == nil {
		columns := make([]types.Type, len(b.Columns))
		for i, column := range b.Columns {
			columns[i] = column.Type
		}
		expected := min(pileRows, min(pileBytes, int(w.account.Slack()/64))/(b.Size()/max(b.Rows(), 1)+1))
		if w.input, err = newPile(w.account, &w.spec, columns, expected); err != nil {
			return err
		}
	}
	if err := w.input.add(b, w.hasher.Hash(new(w.groups.keysOf(b)))); err != nil {
		return err
	}
	if w.input.rows.Len()+vector.BatchRows <= pileRows && w.input.rows.Size()+w.input.rows.CodedBytes() < pileBytes {
		return nil
	}
	if err := w.closeInput(); err != nil {
		return err
	}
	return w.compact()
}

func (w *worker) closeInput() error {
	input := w.input
	if input == nil {
		return nil
	}
	w.input, w.piles, w.order = nil, append(w.piles, input), vector.Resized(w.order, len(input.hashes))
	w.blind--
	return input.sort(w.order)
}

// flush leaves all that the worker has in piles that are in order.
func (w *worker) flush() error {
	defer w.forgetGroups()
	for from, n := 0, w.groups.table.Len(); from < n; from += pileRows {
		to := min(from+pileRows, n)
		p, err := newPile(w.account, &w.merge, w.states, to-from)
		if err != nil {
			return err
		}
		w.piles, w.order = append(w.piles, p), vector.Resized(w.order, to-from)
		p.starts = byPart(w.order, w.groups.table.Hashes()[from:to], from)
		if err := w.groups.eachState(w.order, p.add); err != nil {
			return err
		}
	}
	return w.closeInput()
}

func (w *worker) forgetGroups() {
	w.groups.free()
	w.direct.forgetGroups()
	w.rows, w.founding, w.returning, w.parted = 0, 0, 0, true
}

// keyColumns returns every column in which the worker holds key k.
func (w *worker) keyColumns(k int) []*vector.Vector {
	columns := []*vector.Vector{w.groups.table.Keys()[k]}
	for _, p := range w.piles {
		columns = append(columns, p.rows.Columns()[k])
	}
	if w.input != nil {
		columns = append(columns, w.input.rows.Columns()[k])
	}
	return columns
}

// spill moves all that the worker has to disk, the oldest rows first.
func (w *worker) spill() error {
	w.direct.free()
	if err := w.closeInput(); err != nil {
		return err
	}
	for _, p := range w.piles {
		for partition := range spill.Fanout {
			if err := w.writePile(p, partition, w.unmerged(partition)); err != nil {
				return err
			}
		}
		p.free()
	}
	w.piles, w.compacted = nil, 0
	defer w.forgetGroups()
	return w.writeGroups(w.groups)
}
