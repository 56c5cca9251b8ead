package eval_test

import (
	"math"
	"math/rand/v2"
	"slices"

	"shoal/catalog/calendar"
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/vector"
)

var (
	allTypes = []types.Type{
		types.Boolean, types.TinyInt, types.SmallInt, types.Integer, types.BigInt, types.Real, types.Double,
		types.Decimal(2, 0), types.Decimal(3, 3), types.Decimal(7, 2), types.Decimal(18, 6), types.Decimal(19, 0), types.Decimal(38, 10), types.Decimal(38, 38),
		types.Char(3), types.VarcharOf(2), types.Varchar, types.Varbinary,
		types.Date, types.TimestampOf(0), types.Timestamp, types.IntervalDay, types.IntervalYear,
		types.TimestampTZ.WithPrecision(3), types.Time.WithPrecision(0), types.TimeTZ,
	}
	comparisons = []string{expr.Equal, expr.NotEqual, expr.Less, expr.LessEqual, expr.Greater, expr.GreaterEqual, expr.NotDistinct}
	callable    = slices.Concat(comparisons, functions.Names(), []string{expr.IsNull, expr.Not, expr.Like, expr.Negate},
		slices.Repeat([]string{expr.Add, expr.Subtract, expr.Multiply, expr.Divide, expr.Modulo}, 6))
)

// A generator makes random expressions, and the columns that they read.
type generator struct {
	*rand.Rand
	columns []expr.Column
	made    []*expr.Expr
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// value returns a value of t that is mostly small, and otherwise anywhere up to t's limits.
func (g *generator) value(t types.Type) types.Value {
	x, tame := g.Int64N(9)-3, g.IntN(8) > 0
	switch {
	case g.IntN(8) == 0:
		return types.Null
	case t.IsBytes():
		texts := []string{"", "a", "ab", "1", "%", "a_", "é", "-7", "day", "month", "%ab%", "a b ", "2024-02-29", "1.5e1", "true"}
		return types.StringValue(pick(g, slices.DeleteFunc(texts, func(s string) bool { return t.Length > 0 && len(s) > int(t.Length) })...))
	case t.IsFloat() && tame:
		return types.FloatValue(float64(x) / 2)
	case t.IsFloat():
		return types.FloatValue(pick(g, math.NaN(), math.Inf(1), math.Inf(-1), 1<<63, -1<<100, 1.0/(1<<40)))
	case t == types.Boolean:
		return types.IntValue(x & 1)
	case t.Kind == types.KindTime:
		return types.IntValue(calendar.TimeOf(x * calendar.Hour))
	case t.Kind == types.KindTimeTZ:
		zone, _ := calendar.FixedZone(pick[int64](g, 0, 330, -840))
		return types.Value{Int: types.Zoned(calendar.TimeOf(x*calendar.Hour), zone)}
	case t.Kind == types.KindTimestampTZ:
		zone, _ := calendar.ZoneNamed(pick(g, "UTC", "+14:00", "America/Havana"))
		return types.Value{Int: types.Zoned(x*pick[int64](g, 1, 86_400, 1e9, 1e12)*calendar.Second, zone)}
	case t.Kind == types.KindTimestamp:
		return types.IntValue(x * pick[int64](g, 1, 86_400, 1e9, 1e12) * types.MicrosPerSecond)
	case tame:
		return types.IntValue(x)
	case t.Kind == types.KindDecimal:
		nines := types.Pow10(pick(g, int(t.Precision), g.IntN(int(t.Precision)))).Sub(types.Int128Of(1))
		return types.Value{Int: pick(g, nines, nines.Neg())}
	}
	bits := map[types.Type]int{types.TinyInt: 7, types.SmallInt: 15, types.Integer: 31, types.Date: 31, types.IntervalYear: 31}[t]
	if bits == 0 {
		bits = 63
	}
	most := int64(1)<<pick(g, bits, g.IntN(min(bits, 12))) - 1
	return types.IntValue(pick(g, most, ^most))
}

func (g *generator) literal(t types.Type) *expr.Expr { return expr.Literal(t, g.value(t)) }

func (g *generator) leaf(t types.Type) *expr.Expr {
	if g.IntN(4) == 0 {
		return g.literal(t)
	}
	for _, c := range g.columns {
		if c.Type == t && g.IntN(3) > 0 {
			return c.Ref()
		}
	}
	g.columns = append(g.columns, expr.Column{ID: expr.ColumnID(len(g.columns) + 1), Name: t.String(), Type: t})
	return g.columns[len(g.columns)-1].Ref()
}

// typed returns an expression of type t, which may be one that was made before.
func (g *generator) typed(t types.Type, depth int) *expr.Expr {
	if i := slices.IndexFunc(g.made, func(e *expr.Expr) bool { return e.Type == t }); i >= 0 && g.IntN(6) == 0 {
		return g.made[i]
	}
	if depth <= 0 {
		return g.leaf(t)
	}
	e := &expr.Expr{Type: t}
	switch form := g.IntN(7); {
	case form == 6:
		e = g.higherOrder(t, depth-1)
	case t == types.Boolean && form > 1:
		e = g.condition(depth - 1)
	case form == 0:
		result := pick(g, g.literal, func(t types.Type) *expr.Expr { return g.typed(t, g.IntN(depth)) })
		for e.Op = expr.OpCase; e.Args == nil || g.IntN(3) == 0; {
			e.Args = append(e.Args, g.typed(types.Boolean, depth-1), result(t))
		}
		e.Args = append(e.Args, result(t))
	case form == 1:
		e.Op, e.Args = expr.OpCoalesce, g.several(t, depth-1)
	default:
		if e = g.call(depth - 1); !functions.CanCast(e.Type, t) {
			e = g.leaf(pick(g, allTypes...))
		}
		if !functions.CanCast(e.Type, t) {
			return g.leaf(t)
		}
		if e.Type != t {
			e = &expr.Expr{Op: pick(g, expr.OpCast, expr.OpTryCast), Type: t, Args: []*expr.Expr{e}}
		}
	}
	g.made = append(g.made, e)
	return e
}

func (g *generator) several(t types.Type, depth int) (exprs []*expr.Expr) {
	for range 2 + g.IntN(2) {
		exprs = append(exprs, g.typed(t, g.IntN(depth+1)))
	}
	return exprs
}

func (g *generator) condition(depth int) *expr.Expr {
	t := pick(g, allTypes...)
	subject := g.typed(t, g.IntN(depth+1))
	bound := func() *expr.Expr { return expr.Test(pick(g, comparisons...), subject, g.literal(t)) }
	switch g.IntN(7) {
	case 0:
		return &expr.Expr{Op: pick(g, expr.OpAnd, expr.OpOr), Type: types.Boolean, Args: g.several(types.Boolean, depth+1)}
	case 1:
		return &expr.Expr{Op: pick(g, expr.OpAnd, expr.OpOr), Type: types.Boolean, Args: []*expr.Expr{bound(), bound()}}
	case 2:
		return expr.Test(expr.Not, g.condition(depth))
	case 3:
		in := &expr.Expr{Op: expr.OpIn, Type: types.Boolean, Args: []*expr.Expr{subject, g.leaf(t)}}
		for range g.IntN(8) {
			in.Args = append(in.Args, g.literal(t))
		}
		return in
	case 4:
		return expr.Test(expr.IsNull, subject)
	}
	return expr.Test(pick(g, comparisons...), g.leaf(t), subject)
}

// call returns a call of any function that is deterministic, or at least claims to be.
func (g *generator) call(depth int) *expr.Expr {
	for {
		name := pick(g, callable...)
		for range 200 {
			given := make([]types.Type, g.IntN(4))
			for i := range given {
				given[i] = pick(g, pick(g, allTypes...), types.Varchar, types.Integer)
			}
			// Padding is left to short lengths by the types of its arguments.
			if name == "lpad" || name == "rpad" {
				given = []types.Type{types.Varchar, types.TinyInt, types.Varchar}
			}
			s, err := functions.Resolve(name, given)
			if err != nil || !functions.Deterministic(expr.Call(name, s.Result)) {
				continue
			}
			call := expr.Call(name, s.Result)
			for i, t := range given {
				call.Args = append(call.Args, expr.Cast(g.typed(t, g.IntN(depth+1)), s.Params[i]))
			}
			return call
		}
	}
}

// fits reports whether v keeps the promises of its type.
func fits(v *vector.Vector, t types.Type) bool { return v.Type == t && v.Layout <= vector.Widest(t) }
