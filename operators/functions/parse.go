package functions

import (
	"errors"
	"strconv"
	"strings"

	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/functions/decimal"
	"shoal/operators/vector"
)

// ParseValue returns the value of type t that text spells, as a cast from varchar does.
func ParseValue(t types.Type, text string) (types.Value, error) {
	value := types.StringValue(text)
	c, err := Bind(&expr.Expr{Op: expr.OpCast, Type: t, Args: []*expr.Expr{expr.Literal(types.Varchar, value)}})
	if err != nil {
		return types.Value{}, err
	}
	out, err := c.Run([]*vector.Vector{vector.FromValues(types.Varchar, value)}, 1)
	if err != nil {
		return types.Value{}, err
	}
	return out.Value(0), nil
}

// parser returns the kernel that reads text as a t.
func parser(t types.Type) kernel {
	switch t.Kind {
	case types.KindBoolean:
		return trimmed(parseBoolean)
	case types.KindDecimal:
		return trimmed(parseDecimal)
	case types.KindReal, types.KindDouble:
		return trimmed(parseFloat)
	case types.KindDate:
		return trimmed(parseDate)
	case types.KindTimestamp:
		return trimmed(parseTimestamp)
	case types.KindIntervalDay:
		return trimmed(parseDayInterval)
	case types.KindIntervalYear:
		return trimmed(parseYearInterval)
	}
	return trimmed(parseInteger)
}

func trimmed[R scalar](parse func(*Call, string) (R, error)) kernel {
	return map1(func(c *Call, s string) (R, error) { return parse(c, strings.TrimSpace(s)) })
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

func parseFloat(c *Call, s string) (float64, error) {
	x, err := strconv.ParseFloat(s, bitSize(c.result)) // too great a magnitude is an infinity
	if errors.Is(err, strconv.ErrSyntax) || strings.ContainsAny(s, "_xX") {
		return 0, errMalformed
	}
	return x, nil
}

// A scanner reads the fields of a date, a time or an interval, and remembers a mismatch.
type scanner struct {
	rest string
	bad  bool
}

func (s *scanner) accept(text string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, text)
	return found
}

func (s *scanner) expect(text string) *scanner {
	s.bad = !s.accept(text) || s.bad
	return s
}

func (s *scanner) sign() int64 {
	if s.accept("-") {
		return -1
	}
	s.accept("+")
	return 1
}

func (s *scanner) digits() string {
	n := 0
	for n < len(s.rest) && s.rest[n]-'0' < 10 {
		n++
	}
	digits := s.rest[:n]
	s.rest, s.bad = s.rest[n:], s.bad || n == 0
	return digits
}

func (s *scanner) number(least, most int64) int64 {
	x, err := strconv.ParseInt(s.digits(), 10, 64)
	if err != nil || x < least || x > most {
		s.bad = true
		return least
	}
	return x
}

func (s *scanner) date() int64 {
	year := s.sign() * s.number(0, maxYear)
	month := s.expect("-").number(1, 12)
	return daysOf(year, month, s.expect("-").number(1, monthLength(year, month)))
}

// clock reads hours and minutes, and perhaps seconds with a fraction, as microseconds of the given precision.
func (s *scanner) clock(precision int) int64 {
	micros := s.number(0, 23)*microsPerHour + s.expect(":").number(0, 59)*microsPerMinute
	if !s.accept(":") {
		return micros
	}
	micros += s.number(0, 59) * types.MicrosPerSecond
	if fraction := s.rest; s.accept(".") {
		rounded, _ := decimal.Parse(fraction[:1+len(s.digits())], precision)
		micros += rounded.Int64() * types.Pow10(6-precision).Int64()
	}
	return micros
}

func (s *scanner) finish(x int64) (int64, error) {
	if s.bad || s.rest != "" {
		return 0, errMalformed
	}
	return x, nil
}

func parseDate(_ *Call, text string) (int64, error) {
	s := scanner{rest: text}
	return s.finish(s.date())
}

func parseTimestamp(c *Call, text string) (int64, error) {
	s := scanner{rest: text}
	micros := s.date() * types.MicrosPerDay
	if s.accept(" ") || s.accept("T") {
		micros += s.clock(int(c.result.Precision))
	}
	return s.finish(micros)
}

func parseDayInterval(_ *Call, text string) (int64, error) {
	s := scanner{rest: text}
	return s.finish(s.sign() * (s.number(0, maxDate)*types.MicrosPerDay + s.expect(" ").clock(6)))
}

func parseYearInterval(_ *Call, text string) (int64, error) {
	s := scanner{rest: text}
	return s.finish(s.sign() * (s.number(0, maxYear)*12 + s.expect("-").number(0, 11)))
}
