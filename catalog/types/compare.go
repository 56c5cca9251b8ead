package types

import (
	"cmp"
	"math"
	"strings"
)

// The functions here compare nested values of one type that have no synonyms, or else
// their keys; see [Type.AppendKeys]. They walk the bytes once, and need not know the type.

var nanElement = Element(AppendFloat(nil, math.NaN()))

// Comparable reports whether users may compare values of t with =, and so group by them. Sketches of the same values can differ in bytes.
func (t Type) Comparable() bool {
	return !t.Holds(KindHyperLogLog, KindP4HyperLogLog, KindSetDigest, KindTDigest, KindQDigestBigInt, KindQDigestReal, KindQDigestDouble)
}

// Orderable reports whether values of t can be sorted, and compared with <.
func (t Type) Orderable() bool { return t.Comparable() && !t.Holds(KindMap, KindJSON, KindColor) }

// plain reports, quickly and not always, that a nested value holds no NULL or NaN. Both have this byte.
func plain(value string) bool { return strings.IndexByte(value, nullTag) < 0 }

// EqualsItself reports whether a nested value holds no NULL or NaN at any depth.
// Only such a value can be equal to another, and then the two have the same bytes.
func EqualsItself(value string) bool {
	equal, known := EqualNested(value, value)
	return equal && known
}

// EqualNested is SQL's = for nested values. The answer is not known if a NULL is all that could tell them apart.
func EqualNested(a, b string) (equal, known bool) {
	if plain(a) && plain(b) {
		return a == b, true
	}
	for known = true; a != "" && b != ""; {
		var x, y Element
		switch x, y, a, b = cutBoth(a, b); {
		case x[0] != End && y[0] != End && (x.IsNull() || y.IsNull()):
			known = false
		case x != y || x == nanElement:
			return false, true
		}
	}
	return a == b, known || a != b
}

// CompareNested orders nested values by their first difference, with NaN as
// the greatest number. The answer is not known if a NULL comes before that.
func CompareNested(a, b string) (order int, known bool) {
	for a != "" && b != "" {
		var x, y Element
		switch x, y, a, b = cutBoth(a, b); {
		case x[0] != End && y[0] != End && (x.IsNull() || y.IsNull()):
			return 0, false
		case x != y:
			return cmp.Compare(x, y), true
		}
	}
	return cmp.Compare(a, b), true
}

// cutBoth takes an element off each value, but only a byte where both begin a nested one, or either ends it.
func cutBoth(a, b string) (x, y Element, restA, restB string) {
	if a[0] == End || b[0] == End || a[0] == Begin && b[0] == Begin {
		return Element(a[:1]), Element(b[:1]), a[1:], b[1:]
	}
	x, restA = Cut(a)
	y, restB = Cut(b)
	return x, y, restA, restB
}
