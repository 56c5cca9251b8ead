package binder

import (
	"context"
	"slices"
	"strings"

	"shoal/catalog/calendar"
	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/planner/syntax"
)

// Zone returns the time zone that a constant stands for: a name, or an interval from UTC.
func (e Env) Zone(ctx context.Context, written syntax.Expr) (calendar.Zone, error) {
	return bind(ctx, e, func(b *binder, s scope) calendar.Zone {
		defer b.leave(b.enter(written))
		zone := b.newClause("a time zone", s, nil).constant(written)
		if zone.Value.Null || !zone.Type.IsText() && zone.Type != types.IntervalDay {
			fail(written, sqlerr.TypeMismatch, "a time zone is a name or an interval of hours and minutes, not %s", zone)
		}
		_, named := types.Unzoned(evaluate(written, b.function("at_timezone", b.now(), zone)).Value.Int)
		return named
	})
}

// timed gives e, a new call or cast, the statement's zone and instant, each only if its value may depend on it.
// The instant gives a time its date or offset, and a year of two digits its century.
func (b *binder) timed(e *expr.Expr) *expr.Expr {
	switch {
	case e.Type.Holds(types.KindTimeTZ), e.Op == expr.OpCast && e.Args[0].Type.Holds(types.KindTime, types.KindTimeTZ), e.IsCall("parse_datetime"):
		e.Now, b.momentary = b.env.Now, true
	case e.Type.Holds(types.KindTimestampTZ):
		e.Now.Zone = b.env.Now.Zone
	}
	return e
}

func (b *binder) now() *expr.Expr {
	return expr.Literal(types.TimestampTZ, types.Value{Int: types.Zoned(b.env.Now.Instant, b.env.Now.Zone)})
}

// clockFunctions are those that give the statement's time, each as its type.
var clockFunctions = map[string]types.Type{
	"now": types.TimestampTZ, "current_timestamp": types.TimestampTZ, "localtimestamp": types.Timestamp,
	"current_time": types.TimeTZ, "localtime": types.Time, "current_date": types.Date,
}

func (c *clause) currentTime(t types.Type, call *syntax.Call) *expr.Expr {
	if t == types.Date {
		arity(call, 0, 0)
	} else {
		arity(call, 0, 1)
		c.momentary = true
		var precision []int
		for _, arg := range call.Args {
			precision = append(precision, int(c.count("a precision", arg)))
		}
		t = typeOf(syntax.TypeName{At: call.At, Name: t.Kind.String(), Params: precision})
	}
	return evaluate(call, c.coerce(c.now(), t))
}

func (c *clause) extract(n *syntax.Extract) *expr.Expr {
	fields := []string{
		"year", "quarter", "month", "week", "day", "day_of_week", "day_of_year", "year_of_week",
		"hour", "minute", "second", "timezone_hour", "timezone_minute",
	}
	aliases := map[string]string{"day_of_month": "day", "dow": "day_of_week", "doy": "day_of_year", "yow": "year_of_week"}
	field := n.Field.Key()
	if name, ok := aliases[field]; ok {
		field = name
	}
	if !slices.Contains(fields, field) {
		sqlerr.Abort(sqlerr.At(n.Field.Span(), sqlerr.InvalidArgument, "EXTRACT has no field %q", field).Suggest(field, fields))
	}
	return c.function(field, c.expr(n.Operand))
}

// clockType returns t, a time or a timestamp, with the fraction digits of text, and with a zone if text has one.
func clockType(t types.Type, text string) types.Type {
	s, zoned := calendar.Scanner{Rest: text}, types.TimestampTZ
	if t.Kind < types.KindTime {
		s.Timestamp(0)
	} else {
		s.Time(0)
		zoned = types.TimeTZ
	}
	if !s.Bad && s.Rest != "" {
		t = zoned
	}
	_, fraction, _ := strings.Cut(text[:len(text)-len(s.Rest)], ".")
	return t.WithPrecision(min(len(fraction), int(zoned.Precision)))
}

// refuseSkipped fails if e, the value of a literal, is not at the time that was written.
func refuseSkipped(written *syntax.TypedLiteral, e *expr.Expr) {
	if e.Type.Kind != types.KindTimestampTZ {
		return
	}
	s := calendar.Scanner{Rest: strings.TrimSpace(written.Text)}
	if instant, zone := types.Unzoned(e.Value.Int); zone.Local(instant) != s.Timestamp(int(e.Type.Precision)) {
		fail(written, sqlerr.InvalidCast, "the clocks of %s skip the time %.50q", zone, written.Text)
	}
}
