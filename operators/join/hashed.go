package join

import (
	"shoal/catalog/types"
	"shoal/operators/hashtable"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// hashedKeys serves keys of any number and type. A NULL that must not match
// is never inserted, so it is never found.
type hashedKeys struct{ table *hashtable.Table }

func buildHashed(account *memory.Account, ids []int32, keys []*vector.Vector) (keyMap, int, error) {
	keyTypes := make([]types.Type, len(keys))
	for k, key := range keys {
		keyTypes[k] = key.Type
	}
	table := hashtable.New(account, keyTypes)
	if err := table.Reserve(len(ids)); err != nil {
		return nil, 0, err
	}
	var hasher vector.Hasher
	rows, found := make([]int32, 0, min(len(ids), vector.BatchRows)), make([]int32, min(len(ids), vector.BatchRows))
	for b := range vector.Batches(keys, 0, len(ids)) {
		rows = rows[:0]
		for row, id := range ids[:b.Len] {
			if id != absent {
				rows = append(rows, int32(row))
			}
		}
		keyed := vector.Batch{Columns: b.Columns, Len: b.Len, Sel: rows}
		if err := table.Insert(found, &keyed, hasher.Hash(&keyed)); err != nil {
			return nil, 0, err
		}
		for i, row := range rows {
			ids[row] = found[i]
		}
		ids = ids[b.Len:]
	}
	return hashedKeys{table}, table.Len(), table.Complete()
}

func (m hashedKeys) newFinder() func([]int32, *vector.Batch) {
	var (
		hasher vector.Hasher
		finder hashtable.Finder
	)
	return func(ids []int32, keys *vector.Batch) { finder.Find(m.table, ids, keys, hasher.Hash(keys)) }
}
