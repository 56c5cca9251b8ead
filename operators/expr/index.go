package expr

import (
	"hash/maphash"
	"math"
	"slices"
)

// An Index is a list of expressions in which finding one takes time that does not depend on its length.
// The zero Index is empty and ready for use.
type Index struct {
	// Exprs may be appended to, even with repeats, but not changed otherwise.
	Exprs   []*Expr
	buckets map[uint64][]int
	indexed int
}

// IndexOf returns an index of exprs without their repeats.
func IndexOf(exprs ...*Expr) *Index {
	x := new(Index)
	for _, e := range exprs {
		x.Add(e)
	}
	return x
}

// Add returns the first position of e, which it appends if it is new.
func (x *Index) Add(e *Expr) (at int, isNew bool) {
	if at := x.Find(e); at >= 0 {
		return at, false
	}
	x.Exprs = append(x.Exprs, e)
	return len(x.Exprs) - 1, true
}

// Has reports whether [Index.Find] finds e.
func (x *Index) Has(e *Expr) bool { return x.Find(e) >= 0 }

// Find returns the first position of an expression that is the [Same] as e, or -1.
func (x *Index) Find(e *Expr) int {
	const short = 16 // comparing fails sooner than hashing ends
	if len(x.Exprs) <= short {
		return slices.IndexFunc(x.Exprs, func(other *Expr) bool { return Same(other, e) })
	}
	if x.buckets == nil {
		x.buckets = make(map[uint64][]int, len(x.Exprs))
	}
	for ; x.indexed < len(x.Exprs); x.indexed++ {
		hash := Hash(x.Exprs[x.indexed])
		x.buckets[hash] = append(x.buckets[hash], x.indexed)
	}
	for _, at := range x.buckets[Hash(e)] {
		if Same(x.Exprs[at], e) {
			return at
		}
	}
	return -1
}

var hashSeed = maphash.MakeSeed()

// Hash gives lists of the [Same] expressions, which may be nil, the same number within one process.
func Hash(exprs ...*Expr) (hash uint64) {
	const prime = 1099511628211
	for _, e := range exprs {
		switch hash = (hash + 1) * prime; {
		case e == nil || e.Value.Null || math.IsNaN(e.Value.Float):
		case e.Op == OpLiteral:
			hash ^= maphash.Comparable(hashSeed, e.Value)
		default:
			hash ^= (uint64(e.Op)<<32|uint64(e.Column))*prime + Hash(e.Args...)
		}
	}
	return hash
}

// Positions returns where each column is.
func Positions(columns []Column) map[ColumnID]int {
	positions := make(map[ColumnID]int, len(columns))
	for i, c := range columns {
		positions[c.ID] = i
	}
	return positions
}
