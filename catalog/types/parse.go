package types

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"shoal/catalog/sqlerr"
)

var kindAliases = map[string]Kind{
	"bool": KindBoolean, "int": KindInteger, "numeric": KindDecimal, "dec": KindDecimal,
	"float": KindReal, "double precision": KindDouble, "character": KindChar,
	"character varying": KindVarchar, "text": KindVarchar, "string": KindVarchar,
	"timestamp without time zone": KindTimestamp,
}

// Named returns the type that SQL writes as name(parameters…).
func Named(name string, parameters ...int) (Type, error) {
	name = strings.ToLower(name)
	kind, ok := kindAliases[name]
	if i := slices.Index(kindNames[:], name); i >= 0 {
		kind, ok = Kind(i), true
	}
	if !ok {
		return Unknown, sqlerr.New(sqlerr.UndefinedObject, "type %q does not exist", name).Suggest(name, kindNames[:])
	}

	var err error
	take := func(what string, absent, least, most int) int {
		if len(parameters) == 0 {
			return absent
		}
		p := parameters[0]
		parameters = parameters[1:]
		if err == nil && (p < least || p > most) {
			err = sqlerr.New(sqlerr.InvalidArgument, "the %s of %s must be from %d to %d, not %d", what, kind, least, most, p)
		}
		return p
	}
	t := Type{Kind: kind}
	switch kind {
	case KindDecimal:
		precision := take("precision", MaxPrecision, 1, MaxPrecision)
		t = Decimal(precision, take("scale", 0, 0, precision))
	case KindChar:
		t = Char(take("length", 1, 1, 1<<16))
	case KindVarchar:
		t = VarcharOf(take("length", 0, 1, math.MaxInt32))
	case KindTimestamp:
		t = TimestampOf(take("precision", 3, 0, 6))
	}
	if len(parameters) > 0 {
		err = sqlerr.New(sqlerr.Syntax, "too many parameters for type %s", kind)
	}
	return t, err
}

// Parse is the inverse of [Type.String].
func Parse(text string) (Type, error) {
	name, list, _ := strings.Cut(strings.TrimSuffix(text, ")"), "(")
	var parameters []int
	for field := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		p, err := strconv.Atoi(field)
		if err != nil {
			return Unknown, sqlerr.New(sqlerr.Syntax, "%q is not a type", text)
		}
		parameters = append(parameters, p)
	}
	return Named(name, parameters...)
}

// MarshalBinary stores and sends a type as its SQL name.
func (t Type) MarshalBinary() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalBinary is the inverse of [Type.MarshalBinary].
func (t *Type) UnmarshalBinary(text []byte) (err error) {
	*t, err = Parse(string(text))
	return err
}
