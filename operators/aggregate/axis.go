package aggregate

import (
	"math"

	"shoal/catalog/types"
	"shoal/operators/lexicon"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// An axis gives some of the keys a position below its size. While the size
// stays the same, a position always stands for the same values.
type axis interface {
	size() int
	// place adds stride times each row's position to cells, growing the axis if need be.
	// If that makes it larger than mostCells, the cells are left meaningless.
	place(cells []int32, stride int, keys *vector.Batch) error
	Free()
}

// A rangeAxis places one integer key by its distance from the least. NULL is at 0.
type rangeAxis struct {
	key     int
	least   int64
	values  int // how many from least on have a position
	scratch vector.Buffer
}

func (a *rangeAxis) size() int { return a.values + 1 }

func (a *rangeAxis) Free() {}

func (a *rangeAxis) place(cells []int32, stride int, keys *vector.Batch) error {
	v := a.scratch.Flat(keys.Columns[a.key], keys.Sel)
	a.cover(vector.Bounds(v))
	switch v.Layout {
	case vector.Int8:
		placeByRange(cells, int32(stride), a.least, vector.Values[int8](v), v.Nulls)
	case vector.Int16:
		placeByRange(cells, int32(stride), a.least, vector.Values[int16](v), v.Nulls)
	case vector.Int32:
		placeByRange(cells, int32(stride), a.least, vector.Values[int32](v), v.Nulls)
	default:
		placeByRange(cells, int32(stride), a.least, vector.Values[int64](v), v.Nulls)
	}
	return nil
}

// cover widens the range to hold least and most, by more than it must so that it seldom has to.
func (a *rangeAxis) cover(least, most int64) {
	if least > most {
		return
	}
	if least < math.MinInt64/2 || most > math.MaxInt64/4 {
		a.values = mostCells
		return
	}
	if last := a.least + int64(a.values) - 1; a.values > 0 {
		slack := int64(a.values / 2)
		if least < a.least {
			least = min(least, a.least-slack)
		}
		if most > last {
			most = max(most, last+slack)
		}
		least, most = min(least, a.least), max(most, last)
	}
	a.least, a.values = least, int(min(most-least+1, mostCells))
}

func placeByRange[T vector.Integer](cells []int32, stride int32, least int64, values []T, nulls []bool) {
	cells = cells[:len(values)]
	if nulls == nil {
		for i, x := range values {
			cells[i] += int32(int64(x)-least+1) * stride
		}
		return
	}
	for i, null := range vector.NullBytes(nulls)[:len(values)] {
		cells[i] += int32(int64(values[i])-least+1) * stride & (int32(null) - 1)
	}
}

// A codeAxis places the dictionary keys that share their codes. It numbers
// their distinct values, so that positions outlast any one dictionary.
type codeAxis struct {
	*lexicon.Numbering
	keys []int
	room int

	own       vector.Batch
	positions []int32
}

func newCodeAxis(account *memory.Account, shape []int, first int, keys *vector.Batch) *codeAxis {
	a := &codeAxis{room: 1}
	var keyTypes []types.Type
	for k, onAxisOf := range shape {
		if onAxisOf == first {
			a.keys, keyTypes = append(a.keys, k), append(keyTypes, keys.Columns[k].Type)
		}
	}
	a.Numbering = lexicon.NewNumbering(account, keyTypes...)
	return a
}

func (a *codeAxis) size() int { return a.room }

func (a *codeAxis) place(cells []int32, stride int, keys *vector.Batch) error {
	a.own = vector.Batch{Columns: a.own.Columns[:0], Len: keys.Len, Sel: keys.Sel}
	for _, k := range a.keys {
		a.own.Columns = append(a.own.Columns, keys.Columns[k])
	}
	a.positions = vector.Resized(a.positions, len(cells))
	if err := a.Number(a.positions, &a.own); err != nil {
		return err
	}
	if n := a.Len(); n > a.room {
		a.room = max(n, a.room+a.room/2)
	}
	// Numbering values that are nearly all distinct, or whose codes are not remembered, only does the hash table's work twice.
	if a.room > 2*cachedGroups || !a.Remembers() {
		a.room = mostCells + 1
	}
	for i, position := range a.positions {
		cells[i] += position * int32(stride)
	}
	return nil
}
