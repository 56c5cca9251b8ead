package types

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"shoal/catalog/sqlerr"
)

var kindAliases = map[string]Kind{
	"bool": KindBoolean, "int": KindInteger, "numeric": KindDecimal, "dec": KindDecimal,
	"float": KindReal, "double precision": KindDouble, "character": KindChar,
	"character varying": KindVarchar, "text": KindVarchar, "string": KindVarchar,
	"timestamp without time zone": KindTimestamp, "time without time zone": KindTime,
	"timestamptz": KindTimestampTZ, "timetz": KindTimeTZ,
}

func kindNamed(name string) (Kind, bool) {
	if i := slices.IndexFunc(kindNames[:], func(known string) bool { return strings.EqualFold(known, name) }); i >= 0 {
		return Kind(i), true
	}
	kind, ok := kindAliases[name]
	return kind, ok
}

// Named returns the type that SQL writes as name(parameters…).
func Named(name string, parameters ...int) (Type, error) {
	name = strings.ToLower(name)
	kind, ok := kindNamed(name)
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
		t = Char(take("length", 1, 1, MaxCharLength))
	case KindVarchar:
		t = VarcharOf(take("length", 0, 1, math.MaxInt32))
	case KindTimestamp, KindTimestampTZ, KindTime, KindTimeTZ:
		t = t.WithPrecision(min(take("precision", 3, 0, 12), int(Timestamp.Precision))) // Trino goes on to picoseconds
	case KindArray, KindMap, KindRow:
		return Unknown, sqlerr.New(sqlerr.Syntax, "the type %s needs the types that it holds, in parentheses", kind)
	}
	if len(parameters) > 0 {
		err = sqlerr.New(sqlerr.Syntax, "too many parameters for type %s", kind)
	}
	return t, err
}

// Parse is the inverse of [Type.String].
func Parse(text string) (Type, error) { return parse(text, MaxDepth) }

func parse(text string, depth int) (Type, error) {
	if strings.HasPrefix(text, "qdigest(") {
		return Named(text)
	}
	name, list := cutParameters(text)
	if kind, _ := kindNamed(name); kind >= KindArray && list != "" {
		return parseNested(kind, list, depth)
	}
	var parameters []int
	for _, item := range SplitList(list) {
		p, err := strconv.Atoi(item)
		if err != nil {
			return Unknown, sqlerr.New(sqlerr.Syntax, "%q is not a type", text)
		}
		parameters = append(parameters, p)
	}
	return Named(name, parameters...)
}

// cutParameters takes the parentheses out of a type such as time(3) with time zone.
func cutParameters(text string) (name, list string) {
	open, end := strings.Index(text, "("), strings.LastIndex(text, ")")
	if open < 0 || end < open {
		return text, ""
	}
	return text[:open] + text[end+1:], text[open+1 : end]
}

func parseNested(kind Kind, list string, depth int) (_ Type, err error) {
	if depth == 0 {
		return Unknown, ErrTooDeep()
	}
	var fields []Field
	for _, item := range SplitList(list) {
		var field Field
		if kind == KindRow {
			field.Name, item = cutFieldName(item)
		}
		if field.Type, err = parse(item, depth-1); err != nil {
			return Unknown, err
		}
		fields = append(fields, field)
	}
	if kind == KindArray && len(fields) != 1 || kind == KindMap && len(fields) != 2 {
		return Unknown, sqlerr.New(sqlerr.Syntax, "%s(%s) is not a type", kind, list)
	}
	return Nested(kind, fields...), nil
}

var fieldName = regexp.MustCompile(`^(?:(\w+)|"((?:[^"]|"")*)") `)

func cutFieldName(item string) (name, rest string) {
	typeName, _ := cutParameters(item)
	match := fieldName.FindStringSubmatch(item)
	if _, unnamed := kindNamed(typeName); unnamed || match == nil {
		return "", item
	}
	return match[1] + strings.ReplaceAll(match[2], `""`, `"`), item[len(match[0]):]
}

// SplitList splits a list of types at the commas that are outside parentheses and quotes.
func SplitList(list string) (items []string) {
	start, depth, quoted := 0, 0, false
	for i := range len(list) {
		switch c := list[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth == 0:
			items, start = append(items, strings.TrimSpace(list[start:i])), i+1
		}
	}
	if list != "" {
		items = append(items, strings.TrimSpace(list[start:]))
	}
	return items
}

// MarshalBinary stores and sends a type as its SQL name.
func (t Type) MarshalBinary() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalBinary is the inverse of [Type.MarshalBinary].
func (t *Type) UnmarshalBinary(text []byte) (err error) {
	*t, err = Parse(string(text))
	return err
}
