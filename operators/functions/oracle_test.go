package functions_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/vector"
)

func TestCalendarMatchesPackageTime(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 3000 {
		days := (r.Int64N(1<<26) - 1<<25) >> r.IntN(16)
		date, day := expr.Literal(types.Date, types.IntValue(days)), time.Unix(days*86_400, 0).UTC()
		_, week := day.ISOWeek()
		for name, want := range map[string]int{
			"year": day.Year(), "month": int(day.Month()), "day": day.Day(), "week": week,
			"day_of_year": day.YearDay(), "day_of_week": (int(day.Weekday())+6)%7 + 1,
		} {
			wantResult(t, r, expr.Call(name, types.BigInt, date), types.IntValue(int64(want)))
		}
		text := expr.Literal(types.Varchar, types.StringValue(day.Format(time.DateOnly)))
		wantResult(t, r, expr.Cast(text, types.Date), date.Value)

		months := r.IntN(100) - 50
		later := day.AddDate(0, months, 0)
		if later.Day() != day.Day() { // it ran over into the next month
			later = later.AddDate(0, 0, -later.Day())
		}
		span := expr.Literal(types.IntervalYear, types.IntValue(int64(months)))
		wantResult(t, r, expr.Call(expr.Add, types.Date, date, span), types.IntValue(later.Unix()/86_400))
	}
}

func TestLikeMatchesRegularExpressions(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	word := func(letters ...string) (s string) {
		for range r.IntN(8) {
			s += letters[r.IntN(len(letters))]
		}
		return s
	}
	for range 2000 {
		pattern, texts := word("a", "a", "é", "%", "%", "_", "!%", "!!"), make([]types.Value, 40)
		for i := range texts {
			texts[i] = types.StringValue(word("a", "a", "é", "%", "!", "\n"))
		}
		oracle := regexp.MustCompile("(?s)^" + strings.NewReplacer("!%", "%", "!!", "!", "%", ".*", "_", ".").Replace(pattern) + "$")
		text := expr.Literal(types.Varchar, types.Null)
		call, err := functions.Bind(expr.Test(expr.Like, text, text, text))
		if err != nil {
			t.Fatal(err)
		}
		constant := func(s string) *vector.Vector { return vector.Repeat(types.Varchar, types.StringValue(s), len(texts)) }
		got, err := call.Run([]*vector.Vector{vector.FromValues(types.Varchar, texts...), constant(pattern), constant("!")}, len(texts))
		for i, text := range texts {
			if want := oracle.MatchString(text.Bytes); err != nil || got.Value(i) != types.BoolValue(want) {
				t.Fatalf("%q LIKE %q is not %t: %v", text.Bytes, pattern, want, err)
			}
		}
	}
}
