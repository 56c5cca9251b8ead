package binder

import (
	"slices"
	"strconv"
	"strings"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/planner/syntax"
)

// An intervalField is one of the numbers in the text of an interval.
type intervalField struct {
	name      string
	separator string // from the field before it
	unit      int64  // in months or microseconds
}

var intervalFields = []intervalField{
	{"year", "", 12},
	{"month", "-", 1},
	{"day", "", types.MicrosPerDay},
	{"hour", " ", 3600 * types.MicrosPerSecond},
	{"minute", ":", 60 * types.MicrosPerSecond},
	{"second", ":", types.MicrosPerSecond},
}

func interval(n *syntax.Interval) *expr.Expr {
	index := func(name string) int {
		return slices.IndexFunc(intervalFields, func(f intervalField) bool { return f.name == name })
	}
	text, negative := strings.CutPrefix(strings.TrimPrefix(strings.TrimSpace(n.Text), "+"), "-")
	total, ok := sumFields(text, intervalFields[index(n.From):index(n.To)+1])
	t, held := types.IntervalDay, types.BigInt
	if index(n.From) < index("day") {
		t, held = types.IntervalYear, types.Integer
	}
	if !ok || !holds(held, total) {
		fail(n, sqlerr.InvalidCast, "%.50q is not a valid interval of these fields", n.Text)
	}
	if negative != n.Negative {
		total = total.Neg()
	}
	return expr.Literal(t, types.Value{Int: total})
}

// sumFields adds up the fields of text. The last ones may be left out,
// and each but the first must be less than one of the field before it.
func sumFields(text string, fields []intervalField) (total types.Int128, ok bool) {
	const fractionDigits = 6
	for i, f := range fields {
		digits, more := text, false
		if i+1 < len(fields) {
			digits, text, more = strings.Cut(text, fields[i+1].separator)
		}
		if whole, fraction, found := strings.Cut(digits, "."); found && f.name == "second" {
			if !isDigits(fraction) || len(fraction) > fractionDigits {
				return total, false
			}
			micros, _ := strconv.ParseInt(fraction+strings.Repeat("0", fractionDigits-len(fraction)), 10, 64)
			digits, total = whole, total.Add(types.Int128Of(micros))
		}
		n, err := strconv.ParseInt(digits, 10, 64)
		if err != nil || !isDigits(digits) || i > 0 && n >= fields[i-1].unit/f.unit {
			return total, false
		}
		amount, _ := types.Int128Of(n).Mul(types.Int128Of(f.unit))
		if total = total.Add(amount); !more {
			break
		}
	}
	return total, true
}
