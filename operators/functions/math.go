package functions

import (
	"math"
	"math/rand/v2"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/functions/decimal"
	"shoal/operators/vector"
)

func mathFunctions() []function {
	return []function{
		{is: "abs(int) int", run: map1(absExact), fails: always},
		{is: "abs(decimal) decimal", run: map1(absExact)},
		{is: "abs(float) float", run: pure1(math.Abs)},
		{is: "sign(int) int", run: pure1(signExact)},
		{is: "sign(decimal) decimal", run: pure1(signExact), refine: signType},
		{is: "sign(float) float", run: pure1(signFloat)},

		{is: "round or floor or ceil or ceiling or truncate(int) int", run: identity},
		{is: "round(decimal) decimal", run: map1(roundDecimal), refine: roundedType},
		{is: "floor(decimal) decimal", run: toward(-1), refine: roundedType},
		{is: "ceil or ceiling(decimal) decimal", run: toward(+1), refine: roundedType},
		{is: "truncate(decimal) decimal", run: toward(0), refine: truncatedType},
		{is: "round(float) float", run: pure1(math.Round)},
		{is: "floor(float) float", run: pure1(math.Floor)},
		{is: "ceil or ceiling(float) float", run: pure1(math.Ceil)},
		{is: "truncate(float) float", run: pure1(math.Trunc)},
		{is: "round(int, bigint) int", run: map2(roundExactAt), fails: always},
		{is: "round(decimal, bigint) decimal", run: map2(roundExactAt), refine: carriedType, fails: always},
		{is: "round(float, bigint) float", run: pure2(roundFloatAt)},
		{is: "truncate(decimal, bigint) decimal", run: map2(truncateAt)},

		{is: "sqrt(double) double", run: pure1(math.Sqrt)},
		{is: "power or pow(double, double) double", run: pure2(math.Pow)},
		{is: "exp(double) double", run: pure1(math.Exp)},
		{is: "ln(double) double", run: pure1(math.Log)},
		{is: "log10(double) double", run: pure1(log10)},
		{is: "nan() double", run: generate(math.NaN)},
		{is: "infinity() double", run: generate(func() float64 { return math.Inf(1) })},
		{is: "is_nan(double) boolean", run: pure1(func(x float64) int64 { return truth(math.IsNaN(x)) })},
		{is: "random or rand() double", run: generate(rand.Float64), volatile: true},
		{is: "random or rand(int) int", run: map1(randomBelow), volatile: true, fails: always},
	}
}

func generate(f func() float64) kernel {
	return func(c *Call) (*vector.Vector, error) {
		return each(c, func(int) (float64, error) { return f(), nil })
	}
}

func signType(s *Signature, _ []types.Type) error {
	s.Result = types.Decimal(1, 0)
	return nil
}

func roundedType(s *Signature, _ []types.Type) error {
	s.Result = decimalOf(wholeDigits(s.Result)+min(int(s.Result.Scale), 1), 0)
	return nil
}

func truncatedType(s *Signature, _ []types.Type) error {
	s.Result = decimalOf(wholeDigits(s.Result), 0)
	return nil
}

func carriedType(s *Signature, _ []types.Type) error {
	s.Result = decimalOf(wholeDigits(s.Result)+1, s.Result.Scale)
	return nil
}

func absExact(c *Call, x types.Int128) (types.Int128, error) { return c.checked(x.Abs(), true) }

func signExact(x types.Int128) int64 { return int64(x.Cmp(types.Int128{})) }

func signFloat(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

func roundDecimal(c *Call, x types.Int128) (types.Int128, error) {
	return c.checked(decimal.Rescale(x, c.shift(0)))
}

// toward returns the kernel that drops a decimal's fraction by going down (-1), up (+1) or to zero.
func toward(direction int64) kernel {
	return map1(func(c *Call, x types.Int128) (types.Int128, error) {
		whole, fraction := decimal.Truncate(x, int(c.params[0].Scale))
		if signExact(fraction) == direction {
			whole = whole.Add(types.Int128Of(direction))
		}
		return whole, nil
	})
}

// dropped returns how many of the first argument's digits lie beyond the given place, up to 39.
func (c *Call) dropped(place int64) int {
	scale := int64(c.params[0].Scale)
	return int(scale - min(max(place, scale-types.MaxPrecision-1), scale))
}

func roundExactAt(c *Call, x types.Int128, place int64) (types.Int128, error) {
	digits := c.dropped(place)
	if digits > types.MaxPrecision {
		return types.Int128{}, nil
	}
	x, _ = decimal.Rescale(x, -digits)
	return c.checked(decimal.Rescale(x, digits))
}

func truncateAt(c *Call, x types.Int128, place int64) (types.Int128, error) {
	_, rest := decimal.Truncate(x, min(c.dropped(place), types.MaxPrecision))
	return x.Sub(rest), nil
}

func roundFloatAt(x float64, place int64) float64 {
	place = min(max(place, -308), 308)
	if place < 0 {
		unit := math.Pow10(int(-place))
		return math.Round(x/unit) * unit
	}
	factor := math.Pow10(int(place))
	if math.Abs(x*factor) >= 1<<53 {
		return x
	}
	return math.Round(x*factor) / factor
}

// log10 is exact for powers of ten, which math.Log10 is not.
func log10(x float64) float64 {
	y := math.Log10(x)
	if whole := math.Round(y); math.Abs(whole) < 309 && math.Pow10(int(whole)) == x {
		return whole
	}
	return y
}

func randomBelow(_ *Call, bound int64) (int64, error) {
	if bound <= 0 {
		return 0, sqlerr.New(sqlerr.InvalidArgument, "the bound of random must be positive, not %d", bound)
	}
	return rand.Int64N(bound), nil
}
