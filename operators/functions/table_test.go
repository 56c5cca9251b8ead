package functions

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"shoal/catalog/calendar"
	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/nested"
	"shoal/operators/vector"
	"shoal/operators/vector/vectortest"
)

// TestOverloads holds every overload to its declaration. Package eval tests those that take lambdas, and the planner's own.
func TestOverloads(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(overloads())) {
		for _, f := range overloads()[name] {
			if f.form.lambdas != nil || name[0] == '$' && name != expr.Subscript {
				continue
			}
			s := sampler{rand.New(rand.NewPCG(1, uint64(len(f.is)))), name == "sequence"}
			for range 12 {
				call := s.call(name, f)
				if call == nil {
					t.Errorf("no arguments reach %s", f.is)
					break
				}
				s.check(t, call)
			}
		}
	}
}

func TestCasts(t *testing.T) {
	s := sampler{Rand: rand.New(rand.NewPCG(2, 2))}
	for _, from := range sampleTypes {
		for _, to := range sampleTypes {
			if CanCast(from, to) {
				s.check(t, &expr.Expr{Op: expr.OpCast, Type: to, Args: []*expr.Expr{expr.Column{Type: from}.Ref()}})
			}
		}
	}
}

// check runs one Call on several batches, and compares each row with a new Call on constants.
func (s sampler) check(t *testing.T, e *expr.Expr) {
	e.Now.Zone, _ = calendar.ZoneNamed("Europe/Paris")
	var rows [][]types.Value
	describe := func(rows ...[]types.Value) (text string) {
		for _, row := range rows {
			text += fmt.Sprintf("\n\t%s to %s of", e.Name, e.Type)
			for i, v := range row {
				text += fmt.Sprintf(" %s %q", e.Args[i].Type, e.Args[i].Type.Format(v))
			}
		}
		return text
	}
	defer func() {
		if r := recover(); r != nil {
			t.Errorf("panic: %v in%s", r, describe(rows...))
		}
	}()
	call, _ := Bind(e)
	for range 3 {
		rows = vectortest.Arguments(s.Rand, e.Args, 8, 3, s.value)
		var want []types.Value
		var failing []types.Value
		rows = slices.DeleteFunc(rows, func(row []types.Value) bool {
			value, err := runAlone(e, row)
			switch {
			case err == nil:
				want = append(want, value)
			case !CanFail(e) || sqlerr.From(err).Code == sqlerr.Internal:
				t.Errorf("an undeclared error, %v, in%s", err, describe(row))
			default:
				failing = row
			}
			if err == nil && !isValid(e.Type, value) {
				t.Errorf("%+v is no %s in%s", value, e.Type, describe(row))
			}
			return err != nil
		})
		if len(rows) == 0 {
			continue
		}
		args := s.columns(e, rows, failing)
		out, err := call.Run(args, len(rows))
		if err != nil {
			t.Errorf("only a batch fails, with %v, in%s", err, describe(rows...))
			return
		}
		for i, row := range rows {
			if got := out.Value(i); Deterministic(e) && types.Compare(got, want[i]) != 0 {
				t.Errorf("%+v in a batch and %+v alone in%s", got, want[i], describe(row))
			}
		}
		for i, arg := range args {
			for j, row := range rows {
				if types.Compare(arg.Value(j), row[i]) != 0 {
					t.Errorf("argument %d was changed in%s", i, describe(row))
				}
			}
			clear(arg.Data) // which the call may not read again
		}
	}
}

func runAlone(e *expr.Expr, row []types.Value) (types.Value, error) {
	var args []*vector.Vector
	for i, v := range row {
		args = append(args, vector.Repeat(e.Args[i].Type, v, 1))
	}
	call, err := Bind(e)
	if err != nil {
		return types.Null, err
	}
	out, err := call.Run(args, 1)
	if err != nil {
		return types.Null, err
	}
	return out.Value(0), nil
}

// isValid reports whether v keeps the promises of its type.
func isValid(t types.Type, v types.Value) bool {
	switch {
	case v.Null:
		return true
	case t.IsNested():
		for i, child := range t.Unpack(v) {
			if !isValid(t.Child(i), child) {
				return false
			}
		}
	case t.IsText():
		return held(t, v.Bytes) == v.Bytes && (t.Length == 0 || length(v.Bytes) <= int64(t.Length))
	case t == types.Real:
		return float64(float32(v.Float)) == v.Float || math.IsNaN(v.Float)
	case t == types.Boolean:
		return v.Int.Hi == 0 && v.Int.Lo <= 1
	case t.IsInteger():
		return v.Int.IsInt64() && v.Int.Int64()>>integerBits(t) == v.Int.Hi
	case t.Kind == types.KindDecimal:
		return v.Int.Abs().Cmp(types.Pow10(int(t.Precision))) < 0
	}
	return t != types.Unknown
}

var sampleTypes = func() (all []types.Type) {
	for _, name := range types.SplitList(`boolean, tinyint, smallint, integer, bigint, real, double,
		decimal(2,0), decimal(3,3), decimal(9,2), decimal(18,6), decimal(19,0), decimal(38,0), decimal(38,10), decimal(38,38),
		char(3), varchar(2), varchar, varbinary, uuid, json, date, timestamp(0), timestamp(6), timestamp(3) with time zone,
		time(0), time(6), time(3) with time zone, interval day to second, interval year to month,
		color, HyperLogLog, P4HyperLogLog, SetDigest, tdigest, qdigest(bigint), qdigest(real), qdigest(double),
		array(bigint), array(double), array(varchar), array(char(2)), array(json), array(decimal(38,10)), array(timestamp(3) with time zone),
		array(array(double)), array(row(varchar, bigint)), array(map(bigint, real)), row(a bigint, b varchar), row(double, json),
		map(varchar, bigint), map(varchar, double), map(double, array(bigint)), map(timestamp(3) with time zone, uuid)`) {
		all = append(all, mustParse(strings.TrimSpace(name)))
	}
	return all
}()

var (
	sampleJSON  = []string{`1`, `-2.5e0`, `"a"`, `"2024-02-29"`, `null`, `true`, `[]`, `[1,"2"]`, `[[1.5],null]`, `{}`, `{"a":1,"b":"x"}`, `{"a":{"b":[1,2]}}`}
	sampleTexts = slices.Concat(sampleJSON, []string{"", "", "a", "a", "ab", " a b ", ",", "=", "a=1,b=2", "é", "😀ß", "\x00\x01", "\xff\xc3", "%", "a_", `\`,
		"-7", "1.5e1", "NaN", "99999999999999999999", "day", "month", "hour", "millisecond", "2024-02-29", "2024-03-31 02:30:00.9999", "23:59:59.9999+14:00",
		"2024-02-29T01:02:03Z", "Asia/Tokyo", "-03:30", "%Y-%m-%d", "yyyy-MM-dd", "%s", "%5.2f", "(a)|b*", "(", "$1", "$", "$.a", "$[0]", "1.5kB", "3h", "en", "NFD", "YQ==",
		"http://u@h:80/p%20?a=%zz&ab=%25#f", "http://h:99999999999999999999/?a=%", "x:?a=%", "12151fd2-7586-11e9-8f9e-2a86e4085a59", "12345678", "1234"})
)

// A sampler makes random calls and values.
type sampler struct {
	*rand.Rand
	near bool // dates lie close together, which keeps their sequences short
}

func oneOf[T any](s sampler, choices ...T) T { return choices[s.IntN(len(choices))] }

// call returns a call of f on columns, or nil if it finds no types that pick f.
func (s sampler) call(name string, f *function) *expr.Expr {
	for range 1000 {
		given := make([]types.Type, len(f.form.params)+s.IntN(3)*int(truth(f.form.variadic)))
		for i := range given {
			for given[i] = oneOf(s, sampleTypes...); !(bindings{}).match(f.form.param(i), given[i]); {
				given[i] = oneOf(s, sampleTypes...)
			}
		}
		if picked, signature, err := resolve(name, given); picked == f && err == nil {
			call := expr.Call(name, signature.Result)
			for _, param := range signature.Params {
				call.Args = append(call.Args, expr.Column{Type: param}.Ref())
			}
			return call
		}
	}
	return nil
}

// columns lays rows out in any encoding and width. Under their NULLs it puts the failing row, if there is one.
func (s sampler) columns(e *expr.Expr, rows [][]types.Value, failing []types.Value) (args []*vector.Vector) {
	for i, arg := range e.Args {
		values, nulls := make([]types.Value, len(rows)), make([]bool, len(rows))
		for j, row := range rows {
			if values[j], nulls[j] = row[i], row[i].Null; nulls[j] && failing != nil {
				values[j] = failing[i]
			} else if nulls[j] {
				values[j] = s.value(arg.Type)
			}
		}
		v := vector.FromValues(arg.Type, values...)
		if v.Layout <= vector.Int64 {
			v = new(vector.Buffer).Widen(v, vector.All(v.Len), min(v.Layout, vector.Narrowest(vector.Bounds(v))))
		}
		if slices.Contains(nulls, true) {
			v.Nulls = nulls
		}
		if !slices.ContainsFunc(rows, func(row []types.Value) bool { return row[i] != rows[0][i] }) {
			v = vector.Repeat(arg.Type, rows[0][i], len(rows))
		} else if s.IntN(4) == 0 {
			v = new(vector.Encoded(v, vector.All(v.Len)))
		}
		args = append(args, v)
	}
	return args
}

// value returns a value of t that is mostly small, and otherwise at t's limits.
func (s sampler) value(t types.Type) types.Value {
	x, tame := s.Int64N(9)-3, s.IntN(4) > 0
	switch {
	case s.IntN(8) == 0 || t == types.Unknown:
		return types.Null
	case t.IsNested():
		return s.nested(t)
	case t == types.UUID:
		return types.StringValue(strings.Repeat(oneOf(s, "\x00", "a", "\xff"), uuidSize))
	case t == types.JSON:
		return types.StringValue(oneOf(s, sampleJSON...))
	case t == types.Color:
		return types.StringValue(oneOf(s, "red", "#000000", "#ff0010", "#0a80ff"))
	case t.IsSketch():
		return types.StringValue(string(sampleSketch(t, oneOf(s, 1, 5, 40))))
	case t.IsBytes():
		text := oneOf(s, sampleTexts...)
		if t.Length > 0 {
			text = prefix(text, int64(t.Length))
		}
		return types.StringValue(held(t, text))
	case t.IsFloat() && tame:
		return types.FloatValue(float64(x) / 2)
	case t.IsFloat():
		return types.FloatValue(oneOf(s, math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 1<<63, -math.MaxFloat32, 0x1p-140))
	case t == types.Boolean:
		return types.IntValue(x & 1)
	case isTemporal(t):
		return s.moment(t, x)
	case tame && t == types.IntervalDay:
		return types.IntValue(x * oneOf[int64](s, calendar.Hour, calendar.Day))
	case tame:
		return types.IntValue(x)
	case t.Kind == types.KindDecimal:
		nines := types.Pow10(oneOf(s, int(t.Precision), s.IntN(int(t.Precision)))).Sub(types.Int128Of(1))
		return types.Value{Int: oneOf(s, nines, nines.Neg())}
	}
	bits := 63
	if t.IsInteger() {
		bits = integerBits(t)
	} else if t == types.IntervalYear {
		bits = 31
	}
	most := int64(1)<<oneOf(s, bits, s.IntN(8)) - 1
	return types.IntValue(oneOf(s, most, ^most))
}

func (s sampler) moment(t types.Type, x int64) types.Value {
	date := oneOf(s, x, x, 19813, calendar.MinDate, calendar.MaxDate)
	if s.near {
		date = x
	}
	if t == types.Date {
		return types.IntValue(date)
	}
	micros := oneOf(s, 0, calendar.Hour, calendar.Day-calendar.Tick(int(t.Precision)))
	zone, _ := calendar.ZoneNamed(oneOf(s, "UTC", "+14:00", "America/Havana"))
	if isTimeOfDay(t) {
		zone = zone.FixedAt(0)
	} else {
		micros += date * calendar.Day
	}
	if t.HasZone() {
		return types.Value{Int: types.Zoned(micros, zone)}
	}
	return types.IntValue(micros)
}

func (s sampler) nested(t types.Type) types.Value {
	var children []types.Value
	var keys nested.Index
	keys.Reset(t.Child(0))
	n := s.IntN(5)
	if t.Kind == types.KindRow {
		n = 1
	}
	for range n {
		var entry []types.Value
		for _, field := range t.Fields() {
			entry = append(entry, s.value(field.Type))
		}
		if _, isNew := keys.Add(types.Element(t.Child(0).AppendElement(nil, entry[0]))); t.Kind != types.KindMap || isNew && !entry[0].Null {
			children = append(children, entry...)
		}
	}
	return t.Pack(children...)
}
