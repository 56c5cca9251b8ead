package eval

import (
	"maps"
	"math"
	"math/bits"
	"slices"

	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/kernels"
	"shoal/operators/vector"
)

// A set tests whether values are among some literals, or are not.
type set struct {
	among bool
	// A value can be a member only if the flag of its hash is set. With a
	// multiplier of 1 the hash is the distance from base, and the flag is the answer.
	flags            []bool
	base, multiplier uint64
	shift            uint

	integers map[int64]bool
	texts    map[string]bool
	few      []string // all of texts, if comparing with each is quicker
	others   map[types.Value]bool
}

const (
	maxExactSpan = 1 << 16
	goldenRatio  = 0x9e3779b97f4a7c15
)

// asSet returns the set that tests a subject for e being want.
func asSet(e *expr.Expr, want bool) (*expr.Expr, *set, bool) {
	if subject, comparison, value, ok := withLiteral(e); ok && (comparison == expr.Equal || comparison == expr.NotEqual) {
		return subject, newSet(subject.Type, []types.Value{value}, want == (comparison == expr.Equal)), true
	}
	if e.Op != expr.OpIn {
		return nil, nil, false
	}
	values, rest := literalMembers(e)
	if len(rest) > 0 {
		return nil, nil, false
	}
	return e.Args[0], newSet(e.Args[0].Type, values, want), true
}

// literalMembers splits the list of an IN into its literals that are not NULL, and the rest.
func literalMembers(in *expr.Expr) (values []types.Value, rest []*expr.Expr) {
	for _, item := range in.Args[1:] {
		if item.Op == expr.OpLiteral && !item.Value.Null {
			values = append(values, item.Value)
		} else {
			rest = append(rest, item)
		}
	}
	return values, rest
}

func newSet(t types.Type, values []types.Value, among bool) *set {
	s := &set{among: among, multiplier: goldenRatio, integers: map[int64]bool{}, texts: map[string]bool{}, others: map[types.Value]bool{}}
	size := min(max(6, bits.Len(uint(len(values)))+5), 20)
	s.flags, s.shift = make([]bool, 1<<size+1), uint(64-size)
	least, most := int64(math.MaxInt64), int64(math.MinInt64)
	for _, value := range values {
		switch x := value.Int.Int64(); {
		case t.IsBytes():
			s.texts[value.Bytes], s.flags[s.slot(sketch([]byte(value.Bytes)))] = true, true
		case t.IsFloat() || !value.Int.IsInt64():
			s.others[value] = true
		default:
			s.integers[x], least, most = true, min(least, x), max(most, x)
		}
	}
	if len(s.texts) <= 4 {
		s.few = slices.Collect(maps.Keys(s.texts))
	}
	if span := uint64(most - least); least <= most && span < maxExactSpan {
		s.flags, s.base, s.multiplier, s.shift = make([]bool, span+2), uint64(least), 1, 0
	}
	for x := range s.integers {
		s.flags[s.slot(uint64(x))] = true
	}
	return s
}

// slot returns x's place in flags, the last of which is never set.
func (s *set) slot(x uint64) uint64 {
	return min((x-s.base)*s.multiplier>>(s.shift&63), uint64(len(s.flags)-1))
}

// sketch tells most strings apart without reading them through.
func sketch(text []byte) uint64 {
	n := len(text)
	if n == 0 {
		return 0
	}
	return uint64(n)<<24 | uint64(text[0])<<16 | uint64(text[n/2])<<8 | uint64(text[n-1])
}

func (s *set) pick(out []int32, v *vector.Vector, rows []int32) []int32 {
	rows = listed(v.Len, rows)
	n := 0
	switch v.Layout {
	case vector.Int8:
		n = pickMembers(s, out, vector.Values[int8](v), rows)
	case vector.Int16:
		n = pickMembers(s, out, vector.Values[int16](v), rows)
	case vector.Int32:
		n = pickMembers(s, out, vector.Values[int32](v), rows)
	case vector.Int64:
		n = pickMembers(s, out, vector.Values[int64](v), rows)
	case vector.Bytes:
		for _, row := range rows {
			text := v.Bytes(int(row))
			out[n] = row
			n += kernels.Bit((s.flags[s.slot(sketch(text))] && s.hasText(text)) == s.among)
		}
	default:
		for _, row := range rows {
			value := v.Value(int(row))
			out[n] = row
			n += kernels.Bit((s.others[value] || value.Int.IsInt64() && s.integers[value.Int.Int64()]) == s.among)
		}
	}
	return kernels.WithoutNulls(out[:n], v.Nulls)
}

func (s *set) hasText(text []byte) bool {
	for _, member := range s.few {
		if member == string(text) {
			return true
		}
	}
	return s.few == nil && s.texts[string(text)]
}

func pickMembers[T vector.Integer](s *set, out []int32, values []T, rows []int32) (n int) {
	flags, base, last, flip := s.flags, s.base, uint64(len(s.flags)-1), kernels.Bit(!s.among)
	if s.multiplier == 1 {
		for _, row := range rows {
			distance := uint64(values[row]) - base
			out[n] = row
			// A compiler would branch on min here, since a load depends on it.
			n += kernels.Bit(flags[last+(distance-last)&-uint64(kernels.Bit(distance < last))]) ^ flip
		}
		return n
	}
	for _, row := range rows {
		x := int64(values[row])
		out[n] = row
		n += kernels.Bit(flags[s.slot(uint64(x))] && s.integers[x]) ^ flip
	}
	return n
}
