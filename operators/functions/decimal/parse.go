package decimal

import (
	"math"
	"strconv"
	"strings"

	"shoal/catalog/types"
)

// Parse returns the number that text spells, perhaps with an exponent, times
// 10^scale and rounded. It fails with [strconv.ErrSyntax] or [strconv.ErrRange].
func Parse(text string, scale int) (types.Int128, error) {
	negative := strings.HasPrefix(text, "-")
	if negative || strings.HasPrefix(text, "+") {
		text = text[1:]
	}
	if e := strings.IndexAny(text, "eE"); e >= 0 {
		exponent, err := strconv.ParseInt(text[e+1:], 10, 32)
		if err != nil {
			return types.Int128{}, strconv.ErrSyntax
		}
		text, scale = text[:e], scale+int(exponent)
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if len(whole)+len(fraction) == 0 || !isDigits(whole) || !isDigits(fraction) {
		return types.Int128{}, strconv.ErrSyntax
	}

	var x types.Int128
	keep := len(whole) + scale // digits, after which one more decides the rounding
	for i := 0; i <= keep; i++ {
		var digit int64
		switch {
		case i < len(whole):
			digit = int64(whole[i] - '0')
		case i < len(whole)+len(fraction):
			digit = int64(fraction[i-len(whole)] - '0')
		case x == types.Int128{}:
			return x, nil
		}
		if i == keep {
			x = x.Add(types.Int128Of(digit / 5))
			break
		}
		if !x.Fits(types.MaxPrecision - 1) {
			return types.Int128{}, strconv.ErrRange
		}
		x, _ = x.Mul(types.Int128Of(10))
		x = x.Add(types.Int128Of(digit))
	}
	if negative {
		return x.Neg(), nil
	}
	return x, nil
}

func isDigits(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

// ToFloat returns the double nearest to x / 10^scale.
func ToFloat(x types.Int128, scale int) float64 {
	nearest, _ := strconv.ParseFloat(types.Decimal(types.MaxPrecision, scale).Format(types.Value{Int: x}), 64)
	return nearest
}

// FromFloat returns x * 10^scale, rounded. It takes x to be the shortest
// decimal that reads back as x in the given number of bits, so 0.285 rounds up.
func FromFloat(x float64, bitSize, scale int) (types.Int128, bool) {
	scaled := x * math.Pow10(scale)
	if nearest := math.Round(scaled); bitSize == 64 && math.Abs(scaled) < 1e12 && math.Abs(scaled-nearest) < 0.49 {
		return types.Int128Of(int64(nearest)), true
	}
	parsed, err := Parse(strconv.FormatFloat(x, 'e', -1, bitSize), scale)
	return parsed, err == nil
}
