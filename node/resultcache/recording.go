package resultcache

import "shoal/operators/vector"

// A Recording copies a result into the cache as it is made. It is for one goroutine.
// It never fails its query: one that is too large, or has had to give way, does nothing more.
type Recording struct {
	cache  *Cache
	key    Key
	result *result // it has no holders once it is given up
}

// Record begins a recording, which must be closed. Of several under one key, only the first counts.
func (c *Cache) Record(key Key) *Recording {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := &Recording{cache: c, key: key, result: new(result)}
	if !c.results.Contains(key) {
		r.result.holders = 1
		c.results.Add(key, r.result)
		c.grow(key, r.result, overhead)
	}
	return r
}

// Add appends a copy of a batch that has no selection.
func (r *Recording) Add(b *vector.Batch) {
	c := r.cache
	c.mu.Lock()
	live := r.result.holders > 0
	c.mu.Unlock()
	if !live {
		return
	}
	size := int64(overhead)
	for _, v := range b.Columns {
		size += overhead + copiedSize(v)
	}
	c.mu.Lock()
	live = c.grow(r.key, r.result, size)
	c.mu.Unlock()
	if !live {
		return
	}

	copied := vector.Batch{Len: b.Len, Columns: make([]*vector.Vector, len(b.Columns))}
	for i, v := range b.Columns {
		if v.Encoding == vector.Dictionary { // which lies in the query's memory
			v = new(vector.Buffer).Flat(v, nil)
		}
		copied.Columns[i] = vector.Clone(v, nil)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if r.result.holders > 0 {
		r.result.batches = append(r.result.batches, copied)
	}
}

// copiedSize is known before the copy is made, since a dictionary of long strings can stand for gigabytes.
func copiedSize(v *vector.Vector) (size int64) {
	const null, offset = 1, 4
	switch {
	case v.Encoding != vector.Dictionary:
		return int64(v.Size())
	case v.Layout != vector.Bytes:
		return int64(v.Len * (null + v.Layout.Width()))
	}
	for _, code := range v.Codes {
		size += int64(null + offset + len(v.Dict.Bytes(int(code))))
	}
	return size
}

// Keep declares the result whole, so that it can be found.
func (r *Recording) Keep() {
	r.cache.mu.Lock()
	defer r.cache.mu.Unlock()
	r.result.whole = true
}

// Close discards a result that was not kept.
func (r *Recording) Close() {
	r.cache.mu.Lock()
	defer r.cache.mu.Unlock()
	if !r.result.whole && r.result.holders > 0 {
		r.cache.results.Remove(r.key)
	}
}
