package expr

import (
	"iter"
	"math/big"
	"math/bits"
)

// A ColumnSet is an immutable set of columns. The zero ColumnSet is empty.
type ColumnSet struct{ bits big.Int }

// SetOf returns the set of the given columns.
func SetOf(columns ...Column) (s ColumnSet) {
	for _, c := range columns {
		s.bits.SetBit(&s.bits, int(c.ID), 1)
	}
	return s
}

// Reads returns the columns that the expressions, which may be nil, read.
func Reads(exprs ...*Expr) (s ColumnSet) {
	for _, root := range exprs {
		for e := range root.All() {
			if e.Op == OpColumn {
				s.bits.SetBit(&s.bits, int(e.Column), 1)
			}
		}
	}
	return s
}

// Has reports whether id is in s.
func (s ColumnSet) Has(id ColumnID) bool { return s.bits.Bit(int(id)) == 1 }

// Empty reports whether s has no columns.
func (s ColumnSet) Empty() bool { return s.bits.Sign() == 0 }

// Union returns the columns in s or t.
func (s ColumnSet) Union(t ColumnSet) (u ColumnSet) {
	u.bits.Or(&s.bits, &t.bits)
	return u
}

// Intersect returns the columns in both s and t.
func (s ColumnSet) Intersect(t ColumnSet) (u ColumnSet) {
	u.bits.And(&s.bits, &t.bits)
	return u
}

// Minus returns the columns in s but not in t.
func (s ColumnSet) Minus(t ColumnSet) (u ColumnSet) {
	u.bits.AndNot(&s.bits, &t.bits)
	return u
}

// Within reports whether every column of s is in t.
func (s ColumnSet) Within(t ColumnSet) bool { return s.Minus(t).Empty() }

// All yields the ids in ascending order.
func (s ColumnSet) All() iter.Seq[ColumnID] {
	return func(yield func(ColumnID) bool) {
		for i, word := range s.bits.Bits() {
			for ; word != 0; word &= word - 1 {
				if !yield(ColumnID(i*bits.UintSize + bits.TrailingZeros(uint(word)))) {
					return
				}
			}
		}
	}
}

// Keep returns those of columns that are in s, in their order.
func (s ColumnSet) Keep(columns []Column) []Column {
	var kept []Column
	for _, c := range columns {
		if s.Has(c.ID) {
			kept = append(kept, c)
		}
	}
	return kept
}

// Refs returns the expressions that read the columns.
func Refs(columns []Column) []*Expr {
	refs := make([]*Expr, len(columns))
	for i, c := range columns {
		refs[i] = c.Ref()
	}
	return refs
}
