// Package javafmt writes SQL values as Java does, by toString and by the class Formatter in the US locale.
package javafmt

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
)

// An Argument is a value to format.
type Argument struct {
	Type types.Type
	types.Value
}

// A specifier is one %… of a format, and the literal text before it.
type specifier struct {
	before, text     string
	argument         int // from 0, or -1 for none
	flags            string
	width, precision int  // or -1
	conversion       byte // in lower case
	field            byte // of a date or a time
	upper            bool
}

func (s *specifier) has(flag byte) bool { return strings.IndexByte(s.flags, flag) >= 0 }

// A Formatter remembers its last format. The zero Formatter is ready for use.
type Formatter struct {
	source     string
	specifiers []specifier
	tail       string
}

// Append appends the formatted arguments, unless they take more than limit bytes.
func (f *Formatter) Append(to []byte, format string, args []Argument, limit int) (_ []byte, err error) {
	if format != f.source {
		if *f, err = parse(strings.Clone(format)); err != nil {
			return nil, err
		}
	}
	end := len(to) + limit
	for i := range f.specifiers {
		s := &f.specifiers[i]
		if s.argument >= len(args) {
			return nil, invalid(format, s.text, "has no argument")
		}
		if s.width > end-len(to) || s.precision > end-len(to) && strings.IndexByte("aefg", s.conversion) >= 0 {
			return nil, errTooLong(limit)
		}
		arg, ok := &Argument{}, false
		if s.argument >= 0 {
			arg = &args[s.argument]
		}
		if to, ok = s.append(append(to, s.before...), arg); !ok {
			return nil, invalid(format, s.text, "cannot take a value of type "+arg.Type.String())
		}
		if len(to) > end {
			return nil, errTooLong(limit)
		}
	}
	return append(to, f.tail...), nil
}

func errTooLong(limit int) error {
	return sqlerr.New(sqlerr.LimitExceeded, "format cannot build more than %d MiB of text at once", limit>>20)
}

func invalid(format, specifier, problem string) error {
	return sqlerr.New(sqlerr.InvalidArgument, "in the format %.100q, %.20s %s", format, specifier, problem)
}

var specifierSyntax = regexp.MustCompile(`^%(?:(\d+)\$)?([-#+ 0,(<]*)(\d+)?(?:\.(\d+))?([tT][a-zA-Z]|[a-zA-Z%])`)

// flagsTaken has the flags of each conversion, with a . if it takes a precision.
var flagsTaken = map[byte]string{
	's': "-<.", 'b': "-<.", 'h': "-<.", 'c': "-<", 't': "-<", '%': "-", 'n': "",
	'd': "-<+ 0,(", 'o': "-<#0", 'x': "-<#0",
	'e': "-<#+ 0(.", 'f': "-<#+ 0,(.", 'g': "-<+ 0,(.", 'a': "-<#+ 0.",
}

func parse(format string) (Formatter, error) {
	f := Formatter{source: format, tail: format}
	next, last := 0, -1
	for {
		i := strings.IndexByte(f.tail, '%')
		if i < 0 {
			return f, nil
		}
		parts := specifierSyntax.FindStringSubmatch(f.tail[i:])
		if parts == nil {
			return Formatter{}, invalid(format, f.tail[i:], "is not a specifier")
		}
		letters := parts[5]
		s := specifier{
			before: f.tail[:i], text: parts[0], argument: -1, flags: parts[2], width: number(parts[3]), precision: number(parts[4]),
			conversion: strings.ToLower(letters)[0], field: letters[len(letters)-1],
		}
		s.upper = s.conversion != letters[0]
		takesArgument := s.conversion != '%' && s.conversion != 'n'
		switch {
		case !takesArgument:
		case s.has('<'):
			s.argument = last
		case parts[1] != "":
			s.argument = number(parts[1]) - 1
		default:
			s.argument, next = next, next+1
		}
		if !s.isValid() || takesArgument && s.argument < 0 {
			return Formatter{}, invalid(format, s.text, "is not a specifier")
		}
		if takesArgument {
			last = s.argument
		}
		f.specifiers, f.tail = append(f.specifiers, s), f.tail[i+len(s.text):]
	}
}

// number returns -1 for no digits, and the greatest int for too many.
func number(digits string) int {
	if digits == "" {
		return -1
	}
	n, _ := strconv.Atoi(digits)
	return n
}

func (s *specifier) isValid() bool {
	taken, known := flagsTaken[s.conversion]
	for _, flag := range s.flags {
		if !strings.ContainsRune(taken, flag) || strings.Count(s.flags, string(flag)) > 1 {
			return false
		}
	}
	switch {
	case s.precision >= 0 && !strings.Contains(taken, "."), s.upper && strings.IndexByte("dofn", s.conversion) >= 0:
		return false
	case s.has('-') && s.has('0'), s.has('+') && s.has(' '), s.width < 0 && (s.has('-') || s.has('0')):
		return false
	}
	return known && (s.conversion != 'n' || s.width < 0)
}

// append returns false if the conversion does not take arg's type.
func (s *specifier) append(to []byte, arg *Argument) (_ []byte, ok bool) {
	start, cuts := len(to), true
	switch ok = true; {
	case s.conversion == '%':
		to = append(to, '%')
	case s.conversion == 'n':
		to = append(to, '\n')
	case s.conversion == 'b':
		to = strconv.AppendBool(to, !arg.Null && (arg.Type != types.Boolean || arg.Int.Lo != 0))
	case arg.Null:
		to = append(to, "null"...)
	case s.conversion == 's':
		to, ok = appendText(to, arg)
	case s.conversion == 't':
		to, ok = appendClockField(to, arg, s.field)
	default:
		to, ok = s.appendNumber(to, arg)
		cuts = false
	}
	if cuts && s.precision >= 0 {
		end, _ := measure(to[start:], s.precision)
		to = to[:start+end]
	}
	if s.upper {
		to = append(to[:start], cases.Upper(language.AmericanEnglish).Bytes(to[start:])...)
	}
	if s.width < 0 {
		return to, ok
	}
	if _, units := measure(to[start:], s.width); s.has('-') {
		to = fill(to, len(to), ' ', s.width-units)
	} else {
		to = fill(to, start, ' ', s.width-units)
	}
	return to, ok
}

// measure counts UTF-16 units, up to a limit, and returns the bytes that hold them.
func measure(text []byte, most int) (bytes, units int) {
	for bytes < len(text) && units < most {
		_, size := utf8.DecodeRune(text[bytes:])
		bytes, units = bytes+size, units+1+size/utf8.UTFMax
	}
	return bytes, units
}

// fill inserts n copies of b, if n is positive.
func fill(text []byte, at int, b byte, n int) []byte {
	if n <= 0 {
		return text
	}
	text = slices.Grow(text, n)[:len(text)+n]
	copy(text[at+n:], text[at:])
	for i := range n {
		text[at+i] = b
	}
	return text
}

func appendText(to []byte, arg *Argument) (_ []byte, ok bool) {
	switch t := arg.Type; {
	case t.Kind == types.KindVarchar:
		return append(to, arg.Bytes...), true
	case t.IsInteger():
		return strconv.AppendInt(to, arg.Int.Int64(), 10), true
	case t == types.Real:
		return AppendFloat(to, arg.Float, 32), true
	case t == types.Double:
		return AppendFloat(to, arg.Float, 64), true
	case t.Kind == types.KindDecimal:
		return appendBigDecimal(to, arg.Int, int(t.Scale)), true
	case t.HasClock() && t.Kind != types.KindTimeTZ:
		return appendISO(to, arg), true
	case t.IsNested() || t.IsBinary():
		return to, false
	}
	return append(to, arg.Type.Format(arg.Value)...), true
}
