package sort

import (
	"bytes"
	"cmp"

	"shoal/catalog/types"
	"shoal/operators/vector"
)

// Compare returns -1, 0 or +1 as a comes before, with or after b in the key's order.
func (k Key) Compare(a, b types.Value) int {
	if null := a.Null || b.Null; null && k.NullsFirst || !null && k.Descending {
		a, b = b, a
	}
	return types.Compare(a, b)
}

// A Comparer compares rows a batch at a time. The zero Comparer is ready for use.
type Comparer struct {
	a, b           vector.Buffer
	aNulls, bNulls []bool
	results        []int8
}

// Compare returns -1, 0 or +1 for each i, as row aRows[i] of a comes before, with or
// after row bRows[i] of b in the key's order. The result is valid until the next call.
func (c *Comparer) Compare(key Key, a *vector.Vector, aRows []int32, b *vector.Vector, bRows []int32) []int8 {
	c.results = vector.Resized(c.results, len(aRows))
	c.compareValues(a, aRows, b, bRows)
	if key.Descending {
		for i := range c.results {
			c.results[i] = -c.results[i]
		}
	}
	if !a.MayHaveNulls() && !b.MayHaveNulls() {
		return c.results
	}
	c.aNulls, c.bNulls = vector.Resized(c.aNulls, len(aRows)), vector.Resized(c.bNulls, len(aRows))
	c.a.NullsOf(c.aNulls, a, aRows)
	c.b.NullsOf(c.bNulls, b, bRows)
	last, bNulls := int8(1), vector.NullBytes(c.bNulls)
	if key.NullsFirst {
		last = -1
	}
	for i, null := range vector.NullBytes(c.aNulls) {
		if null|bNulls[i] != 0 {
			c.results[i] = last * int8(null-bNulls[i])
		}
	}
	return c.results
}

func (c *Comparer) compareValues(a *vector.Vector, aRows []int32, b *vector.Vector, bRows []int32) {
	switch layout := max(a.Layout, b.Layout, vector.Int64); layout {
	case vector.Int64:
		as, _ := c.a.Int64s(a, aRows)
		bs, _ := c.b.Int64s(b, bRows)
		for i, x := range as {
			c.results[i] = int8(cmp.Compare(x, bs[i]))
		}
	case vector.Int128:
		compareBy(c.results, c.a.Widen(a, aRows, layout), c.b.Widen(b, bRows, layout), types.Int128.Cmp)
	case vector.Float64:
		compareBy(c.results, c.a.Flat(a, aRows), c.b.Flat(b, bRows), types.CompareFloats)
	default:
		if a.Dict != nil && b.Dict != nil { // in loops of their own, the codes' cache misses overlap
			a, b, aRows, bRows = c.a.Take(a, aRows), c.b.Take(b, bRows), vector.All(len(aRows)), vector.All(len(bRows))
		}
		warm := 0
		for i, row := range aRows {
			if i == warm {
				warm += a.Warm(aRows[i:])
			}
			x, xAt := a.Resolve(int(row))
			y, yAt := b.Resolve(int(bRows[i]))
			if c.results[i] = 0; x != y || xAt != yAt {
				c.results[i] = int8(bytes.Compare(x.Bytes(xAt), y.Bytes(yAt)))
			}
		}
	}
}

func compareBy[T vector.Fixed](results []int8, a, b *vector.Vector, compare func(x, y T) int) {
	bs := vector.Values[T](b)
	for i, x := range vector.Values[T](a) {
		results[i] = int8(compare(x, bs[i]))
	}
}
