package join

import (
	"shoal/operators/hashtable"
	"shoal/operators/kernels"
	"shoal/operators/vector"
)

// hashedKeys serves keys of any number and type, and numbers each by one of its rows.
// A NULL that must not match is never added, so it is never found.
type hashedKeys struct{ table *hashtable.Table }

// add numbers the rows from one up to another whose ids are not absent, and returns how many keys were new. Calls may overlap.
func (m hashedKeys) add(ids []int32, from, to int) (added int) {
	var (
		hasher  vector.Hasher
		indexer hashtable.Indexer
	)
	rows, found := make([]int32, min(to-from, vector.BatchRows)), make([]int32, min(to-from, vector.BatchRows))
	for b := range vector.Batches(m.table.Keys(), from, to) {
		own := ids[from : from+b.Len]
		keyed := vector.Batch{Columns: b.Columns, Len: b.Len, Sel: kernels.SelectRange(rows, own, nil, nil, absent, absent, false)}
		added += indexer.Add(m.table, found, &keyed, from, hasher.Hash(&keyed))
		for i, row := range keyed.Sel {
			own[row] = found[i]
		}
		from += b.Len
	}
	return added
}

func (m hashedKeys) newFinder() func([]int32, *vector.Batch) {
	var (
		hasher vector.Hasher
		finder hashtable.Finder
	)
	return func(ids []int32, keys *vector.Batch) { finder.Find(m.table, ids, keys, hasher.Hash(keys)) }
}
