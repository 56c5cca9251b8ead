package vector

import "shoal/catalog/types"

// Value returns row i. It is for single values and for display, not for loops that matter.
func (v *Vector) Value(i int) types.Value {
	v, i = v.Resolve(i)
	if v.Nulls != nil && v.Nulls[i] {
		return types.Null
	}
	switch v.Layout {
	case Int8:
		return types.IntValue(int64(Values[int8](v)[i]))
	case Int16:
		return types.IntValue(int64(Values[int16](v)[i]))
	case Int32:
		return types.IntValue(int64(Values[int32](v)[i]))
	case Int64:
		return types.IntValue(Values[int64](v)[i])
	case Int128:
		return types.Value{Int: Values[types.Int128](v)[i]}
	case Float64:
		return types.FloatValue(Values[float64](v)[i])
	}
	return types.StringValue(string(v.Bytes(i)))
}

// FromValues returns a new flat vector, in the narrowest layout that holds the values.
func FromValues(t types.Type, values ...types.Value) *Vector {
	b := new(Buffer)
	switch Widest(t) {
	case Bytes:
		b.AllocBytes(t, 0, 0)
		for _, value := range values {
			b.AppendBytes([]byte(value.Bytes))
		}
	case Float64:
		_, floats := Alloc[float64](b, t, len(values))
		for i, value := range values {
			floats[i] = value.Float
		}
	default:
		wide, layout := make([]types.Int128, len(values)), Int8
		for i, value := range values {
			wide[i], layout = value.Int, max(layout, Narrowest(value.Int.Int64(), 0))
			if !value.Int.IsInt64() {
				layout = Int128
			}
		}
		convert(b.Alloc(t, layout, len(values)).Data, layout, Of(t, wide, nil), nil)
	}
	for i, value := range values {
		if value.Null && b.nulls == nil {
			b.AllocNulls()
		}
		if value.Null {
			b.nulls[i] = true
		}
	}
	return &b.vec
}

// Repeat returns a new constant vector of n rows.
func Repeat(t types.Type, value types.Value, n int) *Vector {
	v := FromValues(t, value)
	v.Encoding, v.Len = Constant, n
	return v
}

// FromRows returns the columns of a table that is given by its rows.
func FromRows(schema types.Schema, rows [][]types.Value) []*Vector {
	columns, values := make([]*Vector, len(schema)), make([]types.Value, len(rows))
	for c, field := range schema {
		for r, row := range rows {
			values[r] = row[c]
		}
		columns[c] = FromValues(field.Type, values...)
	}
	return columns
}
