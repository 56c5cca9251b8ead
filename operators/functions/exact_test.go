package functions_test

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/vector"
	"shoal/operators/vector/vectortest"
)

func randomExactType(r *rand.Rand) types.Type {
	if integers := []types.Type{types.TinyInt, types.SmallInt, types.Integer, types.BigInt}; r.IntN(3) == 0 {
		return integers[r.IntN(len(integers))]
	}
	precision := min(1+r.IntN(44), types.MaxPrecision)
	return types.Decimal(precision, r.IntN(precision+1)>>r.IntN(3))
}

// limits returns the least and greatest unscaled values of t.
func limits(t types.Type) (least, most *big.Int) {
	if t.IsInteger() {
		least = big.NewInt(-1 << (8<<(t.Kind-types.KindTinyInt) - 1))
		return least, new(big.Int).Not(least)
	}
	most = types.Pow10(int(t.Precision)).Sub(types.Int128Of(1)).Big()
	return new(big.Int).Neg(most), most
}

// randomExact returns a value that is often next to a power of two or ten, a half or a limit.
func randomExact(r *rand.Rand, t types.Type) types.Value {
	x := types.Int128{Lo: r.Uint64(), Hi: r.Int64()}.Big()
	x.Rsh(x, uint(r.IntN(128)))
	switch power := types.Pow10(r.IntN(int(t.AsDecimal().Precision) + 1)).Big(); r.IntN(5) {
	case 0:
		x.Lsh(big.NewInt(1), uint(r.IntN(power.BitLen())))
	case 1:
		x.Rsh(power, uint(r.IntN(2)))
	case 2, 3:
		x.Mod(x, power)
	}
	if x.Add(x, big.NewInt(r.Int64N(3)-1)); r.IntN(2) == 0 {
		x.Neg(x)
	}
	if least, most := limits(t); x.Cmp(least) < 0 {
		x = least
	} else if x.Cmp(most) > 0 {
		x = most
	}
	value, _ := types.Int128FromBig(x)
	return types.Value{Int: value}
}

func rational(t types.Type, v types.Value) *big.Rat {
	return new(big.Rat).SetFrac(v.Int.Big(), types.Pow10(int(t.Scale)).Big())
}

// rounded returns x as a t, rounded half away from zero, or NULL if it has no such value.
func rounded(t types.Type, x *big.Rat) types.Value {
	if x == nil {
		return types.Null
	}
	unscaled, _ := new(big.Int).SetString(new(big.Rat).Mul(x, rational(types.BigInt, types.Value{Int: types.Pow10(int(t.Scale))})).FloatString(0), 10)
	if least, most := limits(t); unscaled.Cmp(least) < 0 || unscaled.Cmp(most) > 0 {
		return types.Null
	}
	value, _ := types.Int128FromBig(unscaled)
	return types.Value{Int: value}
}

func truncated(x *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Quo(x.Num(), x.Denom())) }

// wantResult checks e for two rows of its literals' values. A NULL for want means that e must fail.
func wantResult(t *testing.T, r *rand.Rand, e *expr.Expr, want types.Value) {
	t.Helper()
	call, err := functions.Bind(e)
	if err != nil {
		t.Fatal(err)
	}
	var args []*vector.Vector
	for _, arg := range e.Args {
		args = append(args, vectortest.Disguise(r, arg.Type, []types.Value{arg.Value, arg.Value}))
	}
	got := types.Null
	if v, err := call.Run(args, 2); err == nil {
		got = v.Value(1)
	} else if !functions.CanFail(e) {
		t.Fatalf("%s claims that it cannot fail, but: %v", e, err)
	}
	if got != want {
		t.Fatalf("%s, a %s from a %s, is %s; want %s", e, e.Type, e.Args[0].Type, e.Type.Format(got), e.Type.Format(want))
	}
}

func TestExactArithmeticMatchesRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		a, b := randomExactType(r), randomExactType(r)
		x, y := randomExact(r, a), randomExact(r, b)
		p, q := rational(a, x), rational(b, y)
		var quotient, remainder *big.Rat
		if q.Sign() != 0 {
			quotient = new(big.Rat).Quo(p, q)
			remainder = new(big.Rat).Sub(p, new(big.Rat).Mul(q, truncated(quotient)))
			if a.IsInteger() && b.IsInteger() {
				quotient = truncated(quotient)
			}
		}
		check := func(name string, want *big.Rat, args ...types.Value) {
			s, err := functions.Resolve(name, []types.Type{a, b}[:len(args)])
			if err != nil && name == expr.Multiply && a.Scale+b.Scale > types.MaxPrecision {
				return
			}
			e := expr.Call(name, s.Result)
			for i, arg := range args {
				e.Args = append(e.Args, expr.Literal(s.Params[i], arg))
			}
			wantResult(t, r, e, rounded(s.Result, want))
		}
		check(expr.Add, new(big.Rat).Add(p, q), x, y)
		check(expr.Subtract, new(big.Rat).Sub(p, q), x, y)
		check(expr.Multiply, new(big.Rat).Mul(p, q), x, y)
		check(expr.Divide, quotient, x, y)
		check(expr.Modulo, remainder, x, y)
		check(expr.Negate, new(big.Rat).Neg(p), x)
		check("abs", new(big.Rat).Abs(p), x)
		check("round", p, x)
		check("truncate", truncated(p), x)
		check("floor", new(big.Rat).SetInt(new(big.Int).Div(p.Num(), p.Denom())), x)
	}
}

func TestExactCastsMatchRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 10_000 {
		from, to := randomExactType(r), randomExactType(r)
		x := expr.Literal(from, randomExact(r, from))
		exact := rational(from, x.Value)
		cast := func(e *expr.Expr, to types.Type, want types.Value) {
			wantResult(t, r, &expr.Expr{Op: expr.OpCast, Type: to, Args: []*expr.Expr{e}}, want)
		}
		cast(x, to, rounded(to, exact))

		text := expr.Literal(types.Varchar, types.StringValue(exact.FloatString(int(from.Scale))))
		cast(x, types.Varchar, text.Value)
		if !to.IsInteger() || from.Scale == 0 {
			cast(text, to, rounded(to, exact))
		}

		nearest, _ := exact.Float64()
		cast(x, types.Double, types.FloatValue(nearest))
		// A double stands for its shortest digits, except on the way to an integer.
		double := expr.Literal(types.Double, types.FloatValue(nearest))
		if exact.SetFloat64(nearest); !to.IsInteger() {
			exact.SetString(types.Double.Format(double.Value))
		}
		cast(double, to, rounded(to, exact))
	}
}
