package join

import (
	"math"
	"sync/atomic"

	"shoal/operators/hashtable"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

const absent = hashtable.Absent

// A keyMap numbers the distinct keys of the right rows. Where keys repeat, some numbers may be unused.
type keyMap interface {
	// newFinder returns one worker's way to set ids[i] to the number of the i-th selected key, or to absent.
	newFinder() func(ids []int32, keys *vector.Batch)
}

// An index finds the right rows that have a key.
type index struct {
	keyMap
	// The rows of key k are rows[starts[k]:starts[k+1]]. If no key repeats, starts is nil and
	// its row is rows[k], or k itself if rows is nil too. Neither is kept if no pairs are needed.
	starts, rows []int32

	// While it is built, ids holds each row's key number, or absent if a NULL or a NaN keeps it from pairing.
	ids      []int32
	distinct atomic.Int64
	// unnumbered is how many rows are left to [index.number].
	unnumbered int
}

// beginIndex is followed by [index.number] and [index.finish].
func beginIndex(t *table) (*index, error) {
	ids, err := memory.Make[int32](t.account, t.right.Len())
	if err != nil {
		return nil, err
	}
	keys := make([]*vector.Vector, len(t.Keys))
	for k, key := range t.Keys {
		keys[k] = t.key(k)
		for row, null := range keys[k].Nulls {
			if null && !key.NullsMatch {
				ids[row] = absent
			}
		}
		if keys[k].Layout == vector.Float64 && !key.NullsMatch {
			for row, x := range vector.Values[float64](keys[k]) {
				if math.IsNaN(x) {
					ids[row] = absent
				}
			}
		}
	}

	x, distinct := &index{ids: ids}, 0
	if len(keys) == 0 {
		x.keyMap, distinct = noKeys{len(ids) == 0}, min(len(ids), 1)
	} else if dense := measureDense(t); dense != nil {
		x.keyMap, distinct, err = dense.build(t.account, ids, keys[0])
	} else {
		var hashed hashedKeys
		hashed.table, err = hashtable.Over(t.account, keys)
		x.keyMap, x.unnumbered = hashed, len(ids)
	}
	x.distinct.Store(int64(distinct))
	return x, err
}

// number takes some of the unnumbered rows. Calls may overlap.
func (x *index) number(from, to int) {
	if from < to {
		x.distinct.Add(int64(x.keyMap.(hashedKeys).add(x.ids, from, to)))
	}
}

func (x *index) finish(t *table) error {
	ids := x.ids
	defer memory.Free(t.account, ids)
	if x.ids = nil; !t.needsPairs() {
		return nil
	}
	return x.listRows(t.account, ids, int(x.distinct.Load()))
}

// listRows sorts the rows by their key numbers, by counting.
func (x *index) listRows(account *memory.Account, ids []int32, distinct int) (err error) {
	keyed, numbers, inPlace := 0, 0, true
	for row, id := range ids {
		keyed, numbers = keyed+int(found(id)), max(numbers, int(id)+1)
		inPlace = inPlace && (id == int32(row) || id == absent)
	}
	if inPlace {
		return nil
	}
	if x.rows, err = memory.Make[int32](account, keyed); err != nil {
		return err
	}
	if keyed == distinct {
		for row, id := range ids {
			if id != absent {
				x.rows[id] = int32(row)
			}
		}
		return nil
	}
	// Key k is counted at k+2, so that after the fill its start is at k.
	if x.starts, err = memory.Make[int32](account, numbers+2); err != nil {
		return err
	}
	for _, id := range ids {
		if id != absent {
			x.starts[id+2]++
		}
	}
	for k := 2; k < len(x.starts); k++ {
		x.starts[k] += x.starts[k-1]
	}
	for row, id := range ids {
		if id != absent {
			x.rows[x.starts[id+1]] = int32(row)
			x.starts[id+1]++
		}
	}
	return nil
}

// noKeys gives every left row all right rows, for a cross or nested-loop join.
type noKeys struct{ empty bool }

func (m noKeys) newFinder() func([]int32, *vector.Batch) {
	id := int32(0)
	if m.empty {
		id = absent
	}
	return func(ids []int32, _ *vector.Batch) {
		for i := range ids {
			ids[i] = id
		}
	}
}
