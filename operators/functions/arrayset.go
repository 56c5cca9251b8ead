package functions

import (
	"bytes"
	"math"
	"strings"

	"shoal/catalog/types"
	"shoal/operators/vector"
)

// Searches compare items as = does. The functions that take arrays for sets compare them as grouping does.
func arraySearches() []function {
	all := []function{
		{is: "contains(array(T), T) boolean", does: "Tells whether an item equals the value, with the NULLs of IN.", run: contains},
		{is: "array_position(array(T), T) bigint", does: "Gives the position of the first item that equals the value, or 0.", run: map2(arrayPosition)},
		{is: "array_remove(array(T), T) array(T)", does: "Drops the items that equal the value.", run: build2(arrayRemove)},
		{is: "contains_sequence(array(T), array(T)) boolean", run: map2(containsSequence),
			does: "Tells whether the second array's items stand together and in order in the first."},

		{is: "array_distinct(array(T)) array(T)", does: "Keeps the first of equal items.", run: arrayUnion},
		{is: "array_union(array(T), array(T)) array(T)", does: "Gives the items that are in either array, once each.", run: arrayUnion},
		{is: "array_intersect(array(T), array(T)) array(T)", does: "Gives the items that are in both arrays, once each.", run: build2(arrayIntersect)},
		{is: "array_except(array(T), array(T)) array(T)", does: "Gives the items that are only in the first array, once each.", run: build2(arrayExcept)},
		{is: "arrays_overlap(array(T), array(T)) boolean", run: map2(arraysOverlap),
			does: "Tells whether the arrays share an item, or gives NULL if only a NULL item might be shared."},
		{is: "array_histogram(array(T)) map(T, bigint)", does: "Maps each item that is not NULL to how often it occurs.", run: build1(arrayHistogram)},
	}
	for i := range all {
		all[i].refine = func(s *Signature, _ []types.Type) error { return RequireEquality(s.Params[0].Child(0)) }
	}
	return all
}

// itemType returns the type of the items of the first argument.
func (c *Call) itemType() types.Type { return c.params[0].Child(0) }

// indexItems starts c.index with the items of an array.
func (c *Call) indexItems(array string) {
	c.index.Reset(c.itemType())
	for item := range types.Elements(array) {
		c.index.Add(item)
	}
}

// isPlain reports whether = for elements of t, but for NULL, compares their bytes.
func isPlain(t types.Type) bool { return !t.IsNested() && !t.IsFloat() && !t.HasZone() }

// equalItems is = for two elements of type t.
func (c *Call) equalItems(t types.Type, a, b types.Element) (equal, known bool) {
	switch {
	case a.IsNull() || b.IsNull():
		return false, false
	case t.IsFloat():
		return a.Float() == b.Float(), true
	case t.HasSynonyms():
		a, b = c.keyPair(t, a, b)
	}
	if t.IsNested() {
		return types.EqualNested(a.Bytes(), b.Bytes())
	}
	return a == b, true
}

// keyPair returns the keys of two elements of type t, until c.text is reused.
func (c *Call) keyPair(t types.Type, a, b types.Element) (_, _ types.Element) {
	c.text = t.AppendKey(c.text[:0], a)
	half := len(c.text)
	c.text = t.AppendKey(c.text, b)
	return types.Element(types.Borrow(c.text[:half])), types.Element(types.Borrow(c.text[half:]))
}

// find returns the position of the first item that equals wanted, or 0 and whether none might.
func (c *Call) find(t types.Type, array string, wanted types.Element) (position int64, known bool) {
	plain := isPlain(t)
	if plain && !strings.Contains(array, string(wanted)) && !strings.Contains(array, string(types.NullElement)) {
		return 0, true
	}
	known = true
	for item := range types.Elements(array) {
		equal, sure := item == wanted, !item.IsNull()
		if !plain {
			equal, sure = c.equalItems(t, item, wanted)
		}
		if position++; equal {
			return position, true
		}
		known = known && sure
	}
	return 0, known
}

func contains(c *Call) (*vector.Vector, error) {
	arrays, values, t := read[string](c, 0), read[types.Element](c, 1), c.itemType()
	var only *splitValue
	if len(arrays) == 1 && !t.IsNested() {
		only = c.splitOnce(arrays[0], true)
	}
	return each(c, func(row int) (int64, error) {
		var found, known bool
		if wanted := at(values, row); only != nil {
			found = only.index.Find(wanted) >= 0 && !isNaN(t, wanted)
			known = found || only.index.Find(types.NullElement) < 0
		} else {
			position, sure := c.find(t, at(arrays, row), wanted)
			found, known = position > 0, sure
		}
		return truth(found), nullUnless(known)
	})
}

func isNaN(t types.Type, e types.Element) bool { return t.IsFloat() && math.IsNaN(e.Float()) }

func arrayPosition(c *Call, array string, wanted types.Element) (int64, error) {
	position, _ := c.find(c.itemType(), array, wanted)
	return position, nil
}

func arrayRemove(c *Call, out []byte, array string, unwanted types.Element) ([]byte, error) {
	t := c.itemType()
	for item := range types.Elements(array) {
		if equal, _ := c.equalItems(t, item, unwanted); !equal {
			out = append(out, item...)
		}
	}
	return out, nil
}

// containsSequence searches for a string in which each item is four bytes, of which only the first has its top bit set.
func containsSequence(c *Call, array, part string) (int64, error) {
	c.index.Reset(c.itemType())
	spell := func(value string) {
		for item := range types.Elements(value) {
			i, _ := c.index.Add(item)
			c.text = append(c.text, byte(i>>21)|0x80, byte(i>>14)&0x7f, byte(i>>7)&0x7f, byte(i)&0x7f)
		}
	}
	c.text = c.text[:0]
	spell(part)
	n := len(c.text)
	spell(array)
	return truth(bytes.Contains(c.text[n:], c.text[:n])), nil
}

// appendUnseen appends the items that are new to c.index.
func (c *Call) appendUnseen(out []byte, array string) []byte {
	for item := range types.Elements(array) {
		if _, added := c.index.Add(item); added {
			out = append(out, item...)
		}
	}
	return out
}

func arrayUnion(c *Call) (*vector.Vector, error) {
	args := readAll[string](c)
	return buildEach(c, func(out []byte, row int) ([]byte, error) {
		c.index.Reset(c.itemType())
		for _, arrays := range args {
			out = c.appendUnseen(out, at(arrays, row))
		}
		return out, nil
	})
}

func arrayExcept(c *Call, out []byte, array, unwanted string) ([]byte, error) {
	c.indexItems(unwanted)
	return c.appendUnseen(out, array), nil
}

// arrayIntersect follows the order of the longer array.
func arrayIntersect(c *Call, out []byte, long, short string) ([]byte, error) {
	if countElements(long) < countElements(short) {
		long, short = short, long
	}
	c.indexItems(short)
	c.counts = append(c.counts[:0], make([]int, c.index.Len())...)
	for item := range types.Elements(long) {
		if i := c.index.Find(item); i >= 0 && c.counts[i] == 0 {
			out, c.counts[i] = append(out, item...), 1
		}
	}
	return out, nil
}

func arraysOverlap(c *Call, a, b string) (int64, error) {
	if a == "" || b == "" {
		return 0, nil
	}
	if len(a) < len(b) {
		a, b = b, a
	}
	c.indexItems(b)
	unknown := c.index.Find(types.NullElement) >= 0
	for item := range types.Elements(a) {
		if item.IsNull() {
			unknown = true
		} else if c.index.Find(item) >= 0 {
			return 1, nil
		}
	}
	return 0, nullUnless(!unknown)
}

func arrayHistogram(c *Call, out []byte, array string) ([]byte, error) {
	c.index.Reset(c.itemType())
	c.items, c.counts = c.items[:0], c.counts[:0]
	for item := range types.Elements(array) {
		if item.IsNull() {
			continue
		}
		if i, added := c.index.Add(item); added {
			c.items, c.counts = append(c.items, item), append(c.counts, 1)
		} else {
			c.counts[i]++
		}
	}
	for i, item := range c.items {
		out = types.AppendInt(append(out, item...), int64(c.counts[i]))
	}
	return out, nil
}
