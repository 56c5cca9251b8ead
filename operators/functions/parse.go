package functions

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"shoal/catalog/calendar"
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/functions/decimal"
	"shoal/operators/vector"
)

// ParseValue returns the value of type t that text spells, as a cast from varchar does, or for a sketch one from varbinary.
func ParseValue(t types.Type, text string) (types.Value, error) {
	from, value := types.Varchar, types.StringValue(text)
	if t.IsSketch() {
		from = types.Varbinary
	}
	e := &expr.Expr{Op: expr.OpCast, Type: t, Args: []*expr.Expr{expr.Literal(from, value)}}
	if t == types.JSON {
		e.Op, e.Name = expr.OpCall, "json_parse" // a cast would make a JSON string of it
	}
	c, err := Bind(e)
	if err != nil {
		return types.Value{}, err
	}
	out, err := c.Run([]*vector.Vector{vector.FromValues(from, value)}, 1)
	if err != nil {
		return types.Value{}, err
	}
	return out.Value(0), nil
}

// parser returns the kernel that reads text as a t.
func parser(t types.Type) kernel {
	switch t.Kind {
	case types.KindBoolean:
		return map1(parseBoolean)
	case types.KindDecimal:
		return trimmed(parseDecimal)
	case types.KindReal, types.KindDouble:
		return trimmed(parseFloat)
	case types.KindDate, types.KindTimestamp, types.KindTimestampTZ, types.KindTime, types.KindTimeTZ:
		return trimmed(parseClock)
	case types.KindIntervalDay:
		return trimmed(parseDayInterval)
	case types.KindIntervalYear:
		return trimmed(parseYearInterval)
	}
	return trimmed(parseInteger)
}

func trimmed[R scalar](parse func(*Call, string) (R, error)) kernel {
	return map1(func(c *Call, s string) (R, error) { return parse(c, trimControls(s)) })
}

// trimControls drops spaces and control characters from both ends.
func trimControls(s string) string {
	for s != "" && s[0] <= ' ' {
		s = s[1:]
	}
	for s != "" && s[len(s)-1] <= ' ' {
		s = s[:len(s)-1]
	}
	return s
}

func parseBoolean(_ *Call, s string) (int64, error) {
	switch strings.ToLower(s) {
	case "true", "t", "1":
		return 1, nil
	case "false", "f", "0":
		return 0, nil
	}
	return 0, errMalformed
}

func parseInteger(c *Call, s string) (types.Int128, error) {
	x, err := strconv.ParseInt(s, 10, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return types.Int128{}, errMalformed
	}
	return c.checked(types.Int128Of(x), err == nil)
}

func parseDecimal(c *Call, s string) (types.Int128, error) {
	x, err := decimal.Parse(s, int(c.result.Scale))
	if errors.Is(err, strconv.ErrSyntax) {
		return x, errMalformed
	}
	return c.checked(x, err == nil)
}

// parseFloat reads what Java does: NaN and Infinity in just that case, and numbers that may end in d or f.
func parseFloat(c *Call, s string) (float64, error) {
	unsigned := s
	if s != "" && (s[0] == '+' || s[0] == '-') {
		unsigned = s[1:]
	}
	switch {
	case unsigned == "NaN":
		return math.NaN(), nil
	case unsigned == "Infinity":
	case unsigned == "" || unsigned[0] > '9' || strings.IndexByte(s, '_') >= 0:
		return 0, errMalformed
	case s[len(s)-1] > '9' && strings.ContainsAny(s[len(s)-1:], "dDfF"):
		s = s[:len(s)-1]
	}
	x, err := strconv.ParseFloat(s, bitSize(c.result)) // too great a magnitude is an infinity
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, errMalformed
	}
	return x, nil
}

func finish(s *calendar.Scanner, x int64) (int64, error) {
	if !s.Done() {
		return 0, errMalformed
	}
	return x, nil
}

func parseDayInterval(_ *Call, text string) (int64, error) {
	s := calendar.Scanner{Rest: text}
	return finish(&s, s.Sign()*(s.Number(0, calendar.MaxDate)*calendar.Day+s.Expect(' ').Time(6)))
}

func parseYearInterval(_ *Call, text string) (int64, error) {
	s := calendar.Scanner{Rest: text}
	return finish(&s, s.Sign()*(s.Number(0, calendar.MaxYear)*12+s.Expect('-').Number(0, 11)))
}
