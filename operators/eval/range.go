package eval

import (
	"math"

	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/kernels"
	"shoal/operators/vector"
)

// A valueRange tests whether numbers lie between two inclusive bounds. It may
// be empty, and a NaN is outside every range.
type valueRange struct {
	least, most types.Int128
	low, high   float64
	inside      bool
}

// withLiteral returns e as "subject comparison value", if it has that form and the value is not NULL.
func withLiteral(e *expr.Expr) (subject *expr.Expr, comparison string, value types.Value, ok bool) {
	mirrored, ok := expr.Mirror(e.Name)
	switch {
	case e.Op != expr.OpCall || !ok || e.Name == expr.NotDistinct:
	case e.Args[1].Op == expr.OpLiteral:
		return e.Args[0], e.Name, e.Args[1].Value, !e.Args[1].Value.Null
	case e.Args[0].Op == expr.OpLiteral:
		return e.Args[1], mirrored, e.Args[0].Value, !e.Args[0].Value.Null
	}
	return nil, "", types.Value{}, false
}

// asRange returns the range in which a subject makes e be want.
func asRange(e *expr.Expr, want bool) (*expr.Expr, *valueRange, bool) {
	subject, comparison, value, ok := withLiteral(e)
	if !ok || subject.Type.IsBytes() {
		return nil, nil, false
	}
	r := &valueRange{value.Int, value.Int, value.Float, value.Float, want != (comparison == expr.NotEqual)}
	beyond, one := types.Pow10(types.MaxPrecision), types.Int128Of(1)
	switch comparison {
	case expr.Less:
		r.most, r.high = r.most.Sub(one), next(r.high, -1)
		fallthrough
	case expr.LessEqual:
		r.least, r.low = beyond.Neg(), math.Inf(-1)
	case expr.Greater:
		r.least, r.low = r.least.Add(one), next(r.low, +1)
		fallthrough
	case expr.GreaterEqual:
		r.most, r.high = beyond, math.Inf(+1)
	}
	return subject, r, true
}

// next returns x's neighbor in a direction. Past infinity that is NaN, which makes a range empty.
func next(x float64, direction int) float64 {
	if math.IsInf(x, direction) {
		return math.NaN()
	}
	return math.Nextafter(x, math.Inf(direction))
}

func (r *valueRange) intersect(other *valueRange) {
	r.least, r.most = overlap(r.least, r.most, other.least, other.most)
	r.low, r.high = max(r.low, other.low), min(r.high, other.high)
}

func overlap(least, most, otherLeast, otherMost types.Int128) (_, _ types.Int128) {
	if least.Cmp(otherLeast) < 0 {
		least = otherLeast
	}
	if most.Cmp(otherMost) > 0 {
		most = otherMost
	}
	return least, most
}

func (r *valueRange) pick(out []int32, v *vector.Vector, rows []int32) []int32 {
	n, flip := 0, kernels.Bit(!r.inside)
	switch v.Layout {
	case vector.Int8:
		return pickRange[int8](r, out, v, rows)
	case vector.Int16:
		return pickRange[int16](r, out, v, rows)
	case vector.Int32:
		return pickRange[int32](r, out, v, rows)
	case vector.Int64:
		return pickRange[int64](r, out, v, rows)
	case vector.Int128:
		values := vector.Values[types.Int128](v)
		for _, row := range listed(v.Len, rows) {
			out[n] = row
			n += kernels.Bit(values[row].Cmp(r.least) >= 0)&kernels.Bit(values[row].Cmp(r.most) <= 0) ^ flip
		}
	default:
		values, low, high := vector.Values[float64](v), r.low, r.high
		for _, row := range listed(v.Len, rows) {
			out[n] = row
			n += kernels.Bit(values[row] >= low)&kernels.Bit(values[row] <= high) ^ flip
		}
	}
	return kernels.WithoutNulls(out[:n], v.Nulls)
}

func pickRange[T vector.Integer](r *valueRange, out []int32, v *vector.Vector, rows []int32) []int32 {
	limit := int64(math.MaxInt64) >> (64 - 8*v.Layout.Width())
	least, most := overlap(r.least, r.most, types.Int128Of(^limit), types.Int128Of(limit))
	if least.Cmp(most) > 0 { // nothing is inside the range, as nothing is outside the whole layout
		return kernels.SelectRange(out, vector.Values[T](v), v.Nulls, rows, T(^limit), T(limit), !r.inside)
	}
	return kernels.SelectRange(out, vector.Values[T](v), v.Nulls, rows, T(least.Int64()), T(most.Int64()), r.inside)
}
