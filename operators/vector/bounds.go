package vector

import "math"

// Bounds returns the least and greatest values of v, a flat integer vector of
// up to 64 bits. If it has only NULLs, least is greater than most.
func Bounds(v *Vector) (least, most int64) {
	switch v.Layout {
	case Int8:
		return bounds(Values[int8](v), v.Nulls)
	case Int16:
		return bounds(Values[int16](v), v.Nulls)
	case Int32:
		return bounds(Values[int32](v), v.Nulls)
	}
	return bounds(Values[int64](v), v.Nulls)
}

func bounds[T Integer](values []T, nulls []bool) (least, most int64) {
	least, most = math.MaxInt64, math.MinInt64
	for i, x := range values {
		if nulls == nil || !nulls[i] {
			least, most = min(least, int64(x)), max(most, int64(x))
		}
	}
	return least, most
}
