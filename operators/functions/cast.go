package functions

import (
	"math"
	"strconv"

	"shoal/catalog/types"
	"shoal/operators/functions/decimal"
	"shoal/operators/functions/javafmt"
	"shoal/operators/kernels"
	"shoal/operators/vector"
)

// A cast converts one type to another. Its run is nil if there is no such conversion.
type cast struct {
	run      kernel
	safe     bool // it cannot fail
	relabels bool // it changes no value's representation
}

// CanCast reports whether CAST converts between the types.
func CanCast(from, to types.Type) bool { return castOf(from, to).run != nil }

// Relabels reports whether a vector of one type is, as it lies, also its cast to the other.
func Relabels(from, to types.Type) bool { return castOf(from, to).relabels }

func castOf(from, to types.Type) cast {
	relabel := cast{run: identity, safe: true, relabels: true}
	switch {
	case from == to, from == types.Real && to == types.Double, from.IsText() && to == types.Varbinary:
		return relabel
	case from == types.Unknown:
		return cast{run: allNull, safe: true}
	case from == types.Color || to == types.Color:
		return cast{}
	case from.IsSketch() || to.IsSketch():
		return sketchCast(from, to)
	case from == types.JSON || to == types.JSON:
		return jsonCast(from, to)
	case from.IsNested() || to.IsNested():
		return nestedCast(from, to)
	case from == types.UUID || to == types.UUID:
		return uuidCast(from, to)
	case to == types.Unknown, from == types.Varbinary, to == types.Varbinary:
		return cast{}

	case from.IsText() && to.IsText():
		fits := to.Length == 0 || from.Length != 0 && from.Length <= to.Length
		if fits && from.Kind == to.Kind {
			return relabel
		}
		return cast{run: map1(textToText), safe: true}
	case from.IsText():
		return cast{run: parser(to)}
	case to.IsText() && isTemporal(from):
		return cast{run: map1(clockToText), safe: to.Length == 0}
	case to.IsText():
		return cast{run: toText, safe: to.Length == 0}

	case isExact(from) && to == types.Boolean:
		return cast{run: pure1(func(x types.Int128) int64 { return truth(x != types.Int128{}) }), safe: true}
	case from.IsFloat() && to == types.Boolean:
		return cast{run: pure1(func(x float64) int64 { return truth(x != 0) }), safe: true}
	case isExact(from) && isExact(to):
		if from.Scale == to.Scale && holds(to, from) && vector.Widest(from) <= vector.Widest(to) {
			return relabel
		}
		return cast{run: exactToExact, safe: holds(to, from)}
	case isExact(from) && to.IsFloat():
		return cast{run: exactToFloat, safe: true}
	case from.IsFloat() && to.IsFloat():
		return cast{run: pure1(func(x float64) float64 { return x }), safe: true}
	case from.IsFloat() && to.IsInteger():
		return cast{run: map1(floatToInteger)}
	case from.IsFloat() && isExact(to):
		return cast{run: map1(floatToDecimal)}

	case isTemporal(from) && isTemporal(to):
		return timeCast(from, to)
	}
	return cast{}
}

// isExact reports whether t's values are integers, scaled by t.Scale.
func isExact(t types.Type) bool { return t.Kind >= types.KindBoolean && t.Kind <= types.KindDecimal }

// holds reports whether every value of from, rounded if need be, fits to.
func holds(to, from types.Type) bool {
	switch {
	case from == types.Boolean:
		from = types.Decimal(1, 0)
	case from.IsInteger() && to.IsInteger():
		return from.Kind <= to.Kind
	}
	from = from.AsDecimal()
	need, have := from.Precision-from.Scale, to.AsDecimal().Precision-to.Scale
	if to.Scale < from.Scale {
		need++ // 9.9 rounds to 10
	}
	return need < have || need == have && !to.IsInteger()
}

func truth(b bool) int64 { return int64(kernels.Bit(b)) }

func exactToExact(c *Call) (*vector.Vector, error) {
	shift := int(c.result.Scale - c.params[0].Scale)
	if x := c.operand(0, shift); shift >= 0 && x.bits <= capacity(c.result) {
		out, values := vector.Alloc[int64](&c.out, c.result, c.n)
		kernels.Affine(values, x.values, x.factor, 0)
		return c.conform(out), nil
	}
	x := read[types.Int128](c, 0)
	return each(c, func(i int) (types.Int128, error) { return c.checked(decimal.Rescale(x[i], shift)) })
}

// exactToFloat gives the nearest double. One division does, if a double holds both of its operands.
func exactToFloat(c *Call) (*vector.Vector, error) {
	const exactBits, exactPowers = 53, 22
	scale := int(c.params[0].Scale)
	x := c.operand(0, 0)
	if x.bits == unbounded || scale > exactPowers || scale > 0 && x.bits > exactBits {
		return pure1(func(x types.Int128) float64 { return decimal.ToFloat(x, scale) })(c)
	}
	out, values := vector.Alloc[float64](&c.out, c.result, c.n)
	if c.result == types.Real && scale == 0 {
		for i, x := range x.values {
			values[i] = float64(float32(x)) // by way of a double, it would round twice
		}
		return out, nil
	}
	for i, x := range x.values {
		values[i] = float64(x)
	}
	if unit := math.Pow10(scale); unit > 1 {
		for i := range values {
			values[i] /= unit
		}
	}
	return c.conform(out), nil
}

func floatToInteger(c *Call, x float64) (types.Int128, error) {
	if math.IsNaN(x) {
		return types.Int128{}, errMalformed
	}
	x = math.Round(x)
	return c.checked(types.Int128Of(int64(x)), x >= -1<<63 && x < 1<<63)
}

func floatToDecimal(c *Call, x float64) (types.Int128, error) {
	if math.IsNaN(x) {
		return types.Int128{}, errMalformed
	}
	return c.checked(decimal.FromFloat(x, bitSize(c.params[0]), int(c.result.Scale)))
}

func bitSize(float types.Type) int {
	if float == types.Real {
		return 32
	}
	return 64
}

func toText(c *Call) (*vector.Vector, error) {
	switch from := c.params[0]; {
	case from.IsInteger():
		return spell(c, func(to []byte, x int64) []byte { return strconv.AppendInt(to, x, 10) })
	case from.IsFloat():
		return spell(c, func(to []byte, x float64) []byte { return javafmt.AppendScientific(to, x, bitSize(from)) })
	case from.Kind == types.KindDecimal:
		return spell(c, func(to []byte, x types.Int128) []byte { return types.AppendDecimal(to, x, int(from.Scale)) })
	case from == types.UUID:
		return spell(c, types.AppendUUID)
	default:
		return spell(c, func(to []byte, x int64) []byte { return append(to, from.Format(types.IntValue(x))...) })
	}
}

// spell casts to text with a function that appends a value in ASCII.
func spell[T scalar](c *Call, appendValue func([]byte, T) []byte) (*vector.Vector, error) {
	values := read[T](c, 0)
	return buildEach(c, func(out []byte, row int) ([]byte, error) {
		longer := appendValue(out, values[row])
		if c.result.Length > 0 && len(longer)-len(out) > int(c.result.Length) {
			return nil, errMalformed
		}
		return longer, nil
	})
}
