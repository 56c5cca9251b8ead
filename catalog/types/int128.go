package types

import (
	"cmp"
	"math/big"
	"math/bits"
)

// An Int128 is a two's complement integer, laid out like Arrow's decimal128.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Int128Of widens x.
func Int128Of(x int64) Int128 { return Int128{Lo: uint64(x), Hi: x >> 63} }

// Int64 returns the low 64 bits of x.
func (x Int128) Int64() int64 { return int64(x.Lo) }

// IsInt64 reports whether [Int128.Int64] loses nothing.
func (x Int128) IsInt64() bool { return x.Hi == int64(x.Lo)>>63 }

// Add returns x + y, wrapping around.
func (x Int128) Add(y Int128) Int128 {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	return Int128{Lo: lo, Hi: x.Hi + y.Hi + int64(carry)}
}

// Sub returns x - y, wrapping around.
func (x Int128) Sub(y Int128) Int128 {
	lo, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	return Int128{Lo: lo, Hi: x.Hi - y.Hi - int64(borrow)}
}

// Neg returns -x.
func (x Int128) Neg() Int128 { return Int128{}.Sub(x) }

// Abs returns the magnitude of x.
func (x Int128) Abs() Int128 {
	if x.Hi < 0 {
		return x.Neg()
	}
	return x
}

// Mul returns x * y and whether its magnitude is below 2^127.
func (x Int128) Mul(y Int128) (Int128, bool) {
	a, b := x.Abs(), y.Abs()
	if a.Hi == 0 {
		a, b = b, a
	}
	hi, lo := bits.Mul64(a.Lo, b.Lo)
	over, middle := bits.Mul64(uint64(a.Hi), b.Lo)
	hi, carry := bits.Add64(hi, middle, 0)
	product := Int128{Lo: lo, Hi: int64(hi)}
	ok := b.Hi == 0 && over|carry == 0 && product.Hi >= 0
	if x.Hi^y.Hi < 0 {
		product = product.Neg()
	}
	return product, ok
}

// Cmp returns -1, 0 or +1 as x is less than, equal to or greater than y.
func (x Int128) Cmp(y Int128) int {
	if x.Hi != y.Hi {
		return cmp.Compare(x.Hi, y.Hi)
	}
	return cmp.Compare(x.Lo, y.Lo)
}

// Fits reports whether x has at most the given number of decimal digits.
func (x Int128) Fits(digits int) bool {
	return x.Cmp(Pow10(digits)) < 0 && x.Cmp(Pow10(digits).Neg()) > 0
}

// Float64 returns x to within one unit in the last place.
func (x Int128) Float64() float64 {
	if x.IsInt64() {
		return float64(x.Int64())
	}
	return float64(x.Hi)*(1<<64) + float64(x.Lo)
}

// Big returns x as a big integer.
func (x Int128) Big() *big.Int {
	b := big.NewInt(x.Hi)
	return b.Lsh(b, 64).Add(b, new(big.Int).SetUint64(x.Lo))
}

// Int128FromBig narrows b and reports whether its magnitude is below 2^127.
func Int128FromBig(b *big.Int) (Int128, bool) {
	magnitude := new(big.Int).Abs(b)
	lo := magnitude.Uint64()
	x := Int128{Lo: lo, Hi: magnitude.Rsh(magnitude, 64).Int64()}
	if b.Sign() < 0 {
		x = x.Neg()
	}
	return x, b.BitLen() < 128
}

var powersOfTen = func() (powers [MaxPrecision + 1]Int128) {
	powers[0] = Int128Of(1)
	for i := 1; i < len(powers); i++ {
		powers[i], _ = powers[i-1].Mul(Int128Of(10))
	}
	return powers
}()

// Pow10 returns 10^n, for n from 0 to [MaxPrecision].
func Pow10(n int) Int128 { return powersOfTen[n] }
