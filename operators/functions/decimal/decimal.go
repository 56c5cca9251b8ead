// Package decimal computes on the unscaled 128-bit integers of decimal values.
//
// Rounding is half away from zero. A false result means that the magnitude
// reached 2^127; checking a type's precision is left to the caller.
package decimal

import (
	"math/big"
	"math/bits"

	"shoal/catalog/types"
)

// Rescale returns x * 10^shift, rounded, for a shift of up to 38 either way.
func Rescale(x types.Int128, shift int) (types.Int128, bool) {
	switch {
	case shift == 0:
		return x, true
	case shift > 0:
		return x.Mul(types.Pow10(shift))
	}
	return Divide(x, 0, types.Pow10(-shift))
}

// Add returns x * 10^xShift + y * 10^yShift.
func Add(x types.Int128, xShift int, y types.Int128, yShift int) (types.Int128, bool) {
	a, aFits := Rescale(x, xShift)
	b, bFits := Rescale(y, yShift)
	if !aFits || !bFits { // the sum may still fit
		sum := shifted(x, xShift)
		return types.Int128FromBig(sum.Add(sum, shifted(y, yShift)))
	}
	sum := a.Add(b)
	return sum, (a.Hi^sum.Hi)&(b.Hi^sum.Hi) >= 0
}

// Divide returns x * 10^shift / y, rounded. The shift is not negative, and y is not zero.
func Divide(x types.Int128, shift int, y types.Int128) (types.Int128, bool) {
	quotient, remainder, ok := divide(x.Abs(), shift, y.Abs())
	if remainder.Cmp(y.Abs().Sub(remainder)) >= 0 {
		quotient = quotient.Add(types.Int128Of(1))
	}
	if x.Hi^y.Hi < 0 {
		return quotient.Neg(), ok && quotient.Hi >= 0
	}
	return quotient, ok && quotient.Hi >= 0
}

// Truncate returns x / 10^digits, rounded toward zero, and what remains, with x's sign.
func Truncate(x types.Int128, digits int) (quotient, remainder types.Int128) {
	quotient, remainder, _ = divide(x.Abs(), 0, types.Pow10(digits))
	if x.Hi < 0 {
		return quotient.Neg(), remainder.Neg()
	}
	return quotient, remainder
}

// Remainder returns x * 10^xShift modulo y * 10^yShift, with x's sign. One shift is zero, and y is not.
func Remainder(x types.Int128, xShift int, y types.Int128, yShift int) types.Int128 {
	divisor, ok := Rescale(y.Abs(), yShift)
	if !ok {
		return x
	}
	_, remainder, _ := divide(x.Abs(), xShift, divisor)
	if x.Hi < 0 {
		return remainder.Neg()
	}
	return remainder
}

// divide divides magnitudes.
func divide(x types.Int128, shift int, y types.Int128) (quotient, remainder types.Int128, ok bool) {
	if y.Hi == 0 && shift <= types.MaxPrecision {
		if x, ok := Rescale(x, shift); ok {
			hi, carry := uint64(0), uint64(x.Hi)
			if carry >= y.Lo {
				hi, carry = bits.Div64(0, carry, y.Lo)
			}
			lo, rest := bits.Div64(carry, x.Lo, y.Lo)
			return types.Int128{Lo: lo, Hi: int64(hi)}, types.Int128{Lo: rest}, true
		}
	}
	q, r := new(big.Int).QuoRem(shifted(x, shift), y.Big(), new(big.Int))
	quotient, ok = types.Int128FromBig(q)
	remainder, _ = types.Int128FromBig(r)
	return quotient, remainder, ok
}

func shifted(x types.Int128, shift int) *big.Int {
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(shift)), nil)
	return power.Mul(power, x.Big())
}
