package aggregate

import (
	"slices"

	"shoal/operators/lexicon"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

const (
	// mostCells bounds a direct index; up to freeCells it is made however few rows have come.
	mostCells = 1 << 22
	freeCells = 1 << 14
	// cellsPerRow bounds the cells cleared for each row seen, which keeps the index worth its upkeep.
	cellsPerRow = 32
	// mostReshapes is how often the keys may change their encodings before the index gives up.
	mostReshapes = 16
)

// A directIndex finds groups without hashing, while the keys' domain is small. It lays
// the keys out along axes, and remembers the group of each cell. It only ever
// stands in front of the hash table, so it may forget or give up at any time.
type directIndex struct {
	account   *memory.Account
	memo      lexicon.Memo
	axes      []axis
	shape     []int // for each key, the first that lies on the same axis, or onOwnRange
	stale     bool  // an axis has changed, so the cells mean something else
	abandoned bool
	reshapes  int
	credit    int // cells that may be cleared

	newShape []int
	cells    []int32
}

const onOwnRange = -1

// find is a [lexicon.FindFunc] that asks hashed only about cells that it has not met.
func (d *directIndex) find(ids []int32, keys *vector.Batch, hashed lexicon.FindFunc) error {
	if d.abandoned || !d.fit(keys) {
		return hashed(ids, keys)
	}
	d.cells = vector.Resized(d.cells, len(ids))
	clear(d.cells)
	size := 1
	for _, a := range d.axes {
		before := a.size()
		if err := a.place(d.cells, size, keys); err != nil {
			return err
		}
		d.stale = d.stale || a.size() != before
		if size *= a.size(); size > mostCells {
			d.abandon()
			return hashed(ids, keys)
		}
	}
	if d.credit += cellsPerRow * len(ids); d.stale {
		if size > freeCells+d.credit || !lexicon.Affords(d.account, size) {
			return hashed(ids, keys)
		}
		if err := d.memo.Reset(d.account, size); err != nil {
			return err
		}
		d.stale, d.credit = false, d.credit-size
	}
	return d.memo.Lookup(ids, d.cells, keys, hashed)
}

// fit makes the axes suit the encodings of keys, and reports whether that can be done.
func (d *directIndex) fit(keys *vector.Batch) bool {
	d.newShape = d.newShape[:0]
	for k, key := range keys.Columns {
		shares := func(other *vector.Vector) bool { return vector.SameCodes(key, other) }
		first := slices.IndexFunc(keys.Columns, shares)
		alone := first < 0 || first == k && !slices.ContainsFunc(keys.Columns[k+1:], shares)
		switch {
		case alone && key.Layout <= vector.Int64:
			first = onOwnRange
		case first < 0:
			return false
		}
		d.newShape = append(d.newShape, first)
	}
	if slices.Equal(d.shape, d.newShape) {
		return true
	}
	if d.reshapes++; d.reshapes > mostReshapes {
		d.abandon()
		return false
	}
	d.freeAxes()
	d.shape, d.stale = slices.Clone(d.newShape), true
	for k, first := range d.shape {
		switch first {
		case onOwnRange:
			d.axes = append(d.axes, &rangeAxis{key: k})
		case k:
			d.axes = append(d.axes, newCodeAxis(d.account, d.shape, k, keys))
		}
	}
	return true
}

func (d *directIndex) isInUse() bool { return len(d.axes) > 0 && !d.stale }

func (d *directIndex) forgetGroups() { d.stale = true }

func (d *directIndex) abandon() {
	d.free()
	d.abandoned = true
}

// free gives the memory back. An index that was not abandoned starts afresh.
func (d *directIndex) free() {
	d.freeAxes()
	d.memo.Free(d.account)
	*d = directIndex{account: d.account, abandoned: d.abandoned}
}

func (d *directIndex) freeAxes() {
	for _, a := range d.axes {
		a.Free()
	}
	d.axes = nil
}
