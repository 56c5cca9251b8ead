package compare

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
)

// A Kind is a family of types whose values are compared in one way.
type Kind uint8

// The kinds. Exact covers integers and decimals.
const (
	Null Kind = iota
	Exact
	Double
	Real
	Boolean
	Text
	Date
	Timestamp
)

// A Value is one cell of a result, in a form that belongs to no engine.
// The zero Value is NULL.
type Value struct {
	Kind Kind
	Text string // a decimal keeps all its fraction digits
}

// A Row is one row of a result.
type Row []Value

// A Result is what an engine answered.
type Result struct {
	Columns []string
	Rows    []Row
}

// An Engine answers SQL: DuckDB, or Shoal reached in some way.
type Engine interface {
	Answer(ctx context.Context, statement string) (Result, error)
}

// Decimal returns the value unscaled × 10^-scale.
func Decimal(unscaled *big.Int, scale int) Value {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return Value{Exact, new(big.Rat).SetFrac(unscaled, unit).FloatString(scale)}
}

// Day returns the date on which t falls in UTC.
func Day(t time.Time) Value {
	return Value{Date, t.UTC().Format(time.DateOnly)}
}

// Of returns the Value of a Go scalar, and whether it has one. A [time.Time] is
// a timestamp.
func Of(v any) (Value, bool) {
	switch v := v.(type) {
	case nil:
		return Value{}, true
	case int, int8, int16, int32, int64, uint8, uint16, uint32, uint64, *big.Int:
		return Value{Exact, fmt.Sprint(v)}, true
	case float64:
		return Value{Double, strconv.FormatFloat(v, 'f', -1, 64)}, true
	case float32:
		return Value{Real, strconv.FormatFloat(float64(v), 'f', -1, 32)}, true
	case bool:
		return Value{Boolean, strconv.FormatBool(v)}, true
	case string:
		return Value{Text, strings.Clone(v)}, true
	case time.Time:
		return Value{Timestamp, v.UTC().Format("2006-01-02 15:04:05.999999999")}, true
	}
	return Value{}, false
}

// String shows v much as SQL would write it, so that no two kinds look alike.
func (v Value) String() string {
	switch {
	case v.Kind == Null:
		return "NULL"
	case v.Kind == Text:
		return strconv.Quote(v.Text)
	case v.floating() && !math.IsNaN(v.float()) && !math.IsInf(v.float(), 0):
		return v.Text + "e0"
	}
	return v.Text
}

// Column returns the text of each value in column i.
func (r Result) Column(i int) []string {
	texts := make([]string, len(r.Rows))
	for n, row := range r.Rows {
		texts[n] = row[i].Text
	}
	return texts
}

const (
	doubleTolerance = 1e-9
	realTolerance   = 1e-6
	// roundedScale is the fewest fraction digits that decimal division and avg keep.
	roundedScale = 6
)

// matches reports whether v is an acceptable answer where the oracle gave want.
// A decimal that stands for a double may be off by slack.
func (v Value) matches(want Value, slack float64) bool {
	if v.canonical() == want.canonical() {
		return true
	}
	if !want.floating() || !v.floating() && v.Kind != Exact {
		return false
	}
	gap := math.Abs(v.float() - want.float())
	if math.IsInf(gap, 0) {
		return false
	}
	relative := doubleTolerance
	if v.Kind == Real || want.Kind == Real {
		relative = realTolerance
	}
	allowed := relative * math.Abs(want.float())
	if _, fraction, isDecimal := strings.Cut(v.Text, "."); v.Kind == Exact && isDecimal {
		if len(fraction) >= roundedScale {
			slack = max(slack, math.Pow10(-len(fraction)))
		}
		allowed += slack
	}
	return gap <= allowed
}

// canonical returns v in a form that equal values share, whatever their type.
func (v Value) canonical() Value {
	if v.Kind != Exact && !v.floating() {
		return v
	}
	text := v.Text
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	if text == "-0" {
		text = "0"
	}
	return Value{Exact, text}
}

func (v Value) floating() bool { return v.Kind == Double || v.Kind == Real }

// float returns a number's value. Its text came from this file, so it parses.
func (v Value) float() float64 {
	f, _ := strconv.ParseFloat(v.Text, 64)
	return f
}
