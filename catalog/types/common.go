package types

import (
	"slices"
	"strings"
)

// AsDecimal returns the narrowest decimal type that holds every value of t,
// an integer or decimal type.
func (t Type) AsDecimal() Type {
	if t.IsInteger() {
		return Decimal([...]int{3, 5, 10, 19}[t.Kind-KindTinyInt], 0)
	}
	return t
}

// Common returns the type to which both a and b convert implicitly, if any.
// Past 38 digits it keeps the scale, so a conversion may fail but never rounds.
func Common(a, b Type) (Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a == b || a.Kind == KindUnknown:
		return b, true
	case a.IsNumeric() && b.Kind == KindDecimal:
		a = a.AsDecimal()
		scale := int(max(a.Scale, b.Scale))
		whole := int(max(a.Precision-a.Scale, b.Precision-b.Scale))
		return Decimal(min(whole+scale, MaxPrecision), scale), true
	case a.IsNumeric() && b.IsNumeric():
		return b, true
	case a.IsText() && b.IsText():
		if a.Length == 0 || b.Length == 0 {
			return Varchar, true
		}
		if a.Length = max(a.Length, b.Length); a.Length > MaxCharLength {
			a.Kind = KindVarchar
		}
		return a, true
	case b.HasClock() && (a.Kind >= KindTime || a.Kind >= KindDate && b.Kind < KindTime):
		return b.WithPrecision(int(max(a.Precision, b.Precision))), true
	case a == HyperLogLog && b == P4HyperLogLog:
		return a, true
	case a.IsNested() && a.Kind == b.Kind && len(a.Fields()) == len(b.Fields()):
		return commonNested(a, b)
	}
	return Unknown, false
}

// commonNested keeps the names on which two rows agree.
func commonNested(a, b Type) (_ Type, ok bool) {
	fields := slices.Clone(a.Fields())
	for i, other := range b.Fields() {
		if fields[i].Type, ok = Common(fields[i].Type, other.Type); !ok {
			return Unknown, false
		}
		if !strings.EqualFold(fields[i].Name, other.Name) {
			fields[i].Name = ""
		}
	}
	return Nested(a.Kind, fields...), true
}
