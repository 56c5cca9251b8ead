package types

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
		b.Length = max(a.Length, b.Length)
		return b, true
	case a.Kind >= KindDate && b.Kind == KindTimestamp:
		return TimestampOf(int(max(a.Precision, b.Precision))), true
	}
	return Unknown, false
}
