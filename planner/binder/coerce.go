package binder

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/expr"
)

// coerce returns e as type t, to which it is known to convert.
func (b *binder) coerce(e *expr.Expr, t types.Type) *expr.Expr {
	if e.Type.Kind == types.KindChar && t == types.Varchar {
		return b.function("rtrim", e, varchar(" ")) // a cast would add padding, and set equal values apart
	}
	if bare := unpadded(e.Type, t); bare != e.Type {
		e = expr.Call(expr.Unpadded, bare, e)
	}
	return b.castTo(e, t)
}

// unpadded returns from with a varchar for each char within it that is to become one of no length.
func unpadded(from, to types.Type) types.Type {
	if from.Kind == types.KindChar && to == types.Varchar {
		return to
	}
	if from.Kind != to.Kind || !from.Holds(types.KindChar) {
		return from
	}
	return from.MapChildren(func(i int, child types.Type) types.Type { return unpadded(child, to.Child(i)) })
}

// castTo returns what CAST makes of e.
func (b *binder) castTo(e *expr.Expr, t types.Type) *expr.Expr {
	if literal, ok := b.exactly(e, t); ok {
		return literal
	}
	if e.Type == t {
		return e
	}
	return b.timed(expr.Cast(e, t))
}

// exactly returns the literal of type t that equals e, if e is a literal and there plainly is one.
func (b *binder) exactly(e *expr.Expr, t types.Type) (*expr.Expr, bool) {
	if e.Op != expr.OpLiteral {
		return nil, false
	}
	if i, ok := b.placeholders[e]; ok {
		b.inferred[i] = t
	}
	value, ok := e.Value, false
	switch {
	case e.Type == t:
		return e, true
	case value.Null:
		ok = true
	case e.Type.Kind == types.KindVarchar && t.IsText(), e.Type.Kind == types.KindChar && t.Kind == types.KindChar:
		if t.Kind == types.KindChar {
			value.Bytes = strings.TrimRight(value.Bytes, " ")
		}
		ok = t.Length == 0 || utf8.RuneCountInString(value.Bytes) <= int(t.Length)
	case isExact(e.Type) && isExact(t) && t.Scale >= e.Type.Scale:
		value.Int, ok = value.Int.Mul(types.Pow10(int(t.Scale - e.Type.Scale)))
		ok = ok && holds(t, value.Int)
	}
	return expr.Literal(t, value), ok
}

func isExact(t types.Type) bool { return t.IsInteger() || t.Kind == types.KindDecimal }

// holds reports whether x is in the range of t, an integer or a decimal.
func holds(t types.Type, x types.Int128) bool {
	if t.Kind == types.KindDecimal {
		return x.Fits(int(t.Precision))
	}
	spare := 64 - 8<<(t.Kind-types.KindTinyInt)
	return x.IsInt64() && x.Int64()<<spare>>spare == x.Int64()
}

// unify returns values as the one type to which all of them convert.
func (b *binder) unify(what string, values []*expr.Expr) []*expr.Expr {
	values = b.inContext(values)
	t := types.Unknown
	for _, value := range values {
		common, ok := types.Common(t, value.Type)
		if !ok {
			fail(b.at, sqlerr.TypeMismatch, "%s have no common type: %s and %s", what, t, value.Type)
		}
		t = common
	}
	for i, value := range values {
		values[i] = b.coerce(value, t)
	}
	return values
}

// inContext returns a copy of values in which string literals have the type of the others.
func (b *binder) inContext(values []*expr.Expr) []*expr.Expr {
	values = slices.Clone(values)
	context := commonType(values, isString)
	for i, value := range values {
		if isString(value) {
			values[i] = b.reinterpret(value, context)
		}
	}
	return values
}

// narrow prepares values to be compared. It gives each literal the type of the values
// that are not literals, where it can, so that a column is compared without a cast.
func (b *binder) narrow(values []*expr.Expr) []*expr.Expr {
	values = b.asChars(b.inContext(values))
	t := commonType(values, func(e *expr.Expr) bool { return e.Op == expr.OpLiteral })
	if t == types.Unknown {
		return values
	}
	for i, value := range values {
		if literal, ok := b.exactly(value, t); ok {
			values[i] = literal
		}
	}
	return values
}

// asChars makes every varchar a char if any value is one, so that trailing spaces do not count.
func (b *binder) asChars(values []*expr.Expr) []*expr.Expr {
	if !slices.ContainsFunc(values, func(e *expr.Expr) bool { return e.Type.Kind == types.KindChar }) {
		return values
	}
	for i, value := range values {
		if value.Type.Kind == types.KindVarchar {
			values[i] = b.coerce(value, types.Char(min(cmp.Or(int(value.Type.Length), math.MaxInt), types.MaxCharLength)))
		}
	}
	return values
}

// commonType returns the type to which the values that are not ignored convert, or the unknown type.
func commonType(values []*expr.Expr, ignore func(*expr.Expr) bool) (t types.Type) {
	for _, value := range values {
		if ignore(value) {
			continue
		}
		var ok bool
		if t, ok = types.Common(t, value.Type); !ok {
			return types.Unknown
		}
	}
	return t
}
