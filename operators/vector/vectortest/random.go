// Package vectortest makes vectors in every form that an operator may meet, for property tests.
package vectortest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/vector"
)

// Values returns n random values of type t, about a tenth of them NULL, drawn
// from about distinct different ones.
func Values(r *rand.Rand, t types.Type, n, distinct int) []types.Value {
	values := make([]types.Value, n)
	for i := range values {
		values[i] = nth(t, int64(r.IntN(distinct)-distinct/3))
		if r.IntN(10) == 0 {
			values[i] = types.Null
		}
	}
	return values
}

func nth(t types.Type, k int64) types.Value {
	switch {
	case t.Kind == types.KindBoolean:
		return types.IntValue(k & 1)
	case t.Kind == types.KindTinyInt:
		return types.IntValue(int64(int8(k)))
	case t.IsFloat() && k == 3:
		return types.FloatValue(math.NaN())
	case t.IsFloat():
		return types.FloatValue(float64(k) / 4)
	case t.IsNested():
		return nthNested(t, k)
	case t == types.UUID:
		return types.StringValue(fmt.Sprintf("%016x", uint64(k)))
	case t == types.JSON:
		return types.StringValue(strconv.FormatInt(k, 10))
	case t.HasClock():
		if t.Kind >= types.KindTime {
			k &= 1<<16 - 1
		}
		if t.HasZone() {
			k <<= types.ZoneBits
		}
		return types.IntValue(k * types.MicrosPerSecond)
	case t.IsBytes() && k != 0:
		return types.StringValue(strings.Repeat("é", int(k&7)*3) + strconv.FormatInt(k, 10))
	case t.IsBytes():
		return types.StringValue("")
	case vector.Widest(t) == vector.Int128 && k%7 == 2:
		return types.Value{Int: types.Pow10(int(t.Precision) - 4).Add(types.Int128Of(k))}
	}
	return types.IntValue(k)
}

func nthNested(t types.Type, k int64) types.Value {
	entries := k & 3
	if t.Kind == types.KindRow {
		entries = 1
	}
	var items []types.Value
	for entry := range entries {
		for i, field := range t.Fields() {
			isKey := t.Kind == types.KindMap && i == 0
			if n := k + entry + int64(i); n%5 == 1 && !isKey {
				items = append(items, types.Null)
			} else {
				items = append(items, nth(field.Type, n))
			}
		}
	}
	return t.Pack(items...)
}

// Disguise returns a vector of the values in a random encoding and layout, with junk under its NULLs.
func Disguise(r *rand.Rand, t types.Type, values []types.Value) *vector.Vector {
	if len(values) > 0 && r.IntN(2) == 0 && !slices.ContainsFunc(values, func(v types.Value) bool { return v != values[0] }) {
		return vector.Repeat(t, values[0], len(values))
	}
	if r.IntN(2) == 0 {
		view := flat(r, t, append([]types.Value{nth(t, 1)}, values...)).Slice(1, len(values)+1)
		return &view
	}
	entries, codes, codeOf := []types.Value{nth(t, 1)}, make([]int32, len(values)), map[types.Value]int32{}
	for i, value := range values {
		if _, ok := codeOf[value]; ok && r.IntN(16) > 0 {
			codes[i] = codeOf[value]
			continue
		}
		codes[i], codeOf[value] = int32(len(entries)), int32(len(entries))
		entries = append(entries, value)
	}
	encoded := vector.Encoded(flat(r, t, entries), codes)
	return &encoded
}

func flat(r *rand.Rand, t types.Type, values []types.Value) *vector.Vector {
	nulls := vector.FromValues(t, values...).Nulls
	values = slices.Clone(values)
	for i := range values {
		if values[i].Null {
			values[i] = nth(t, r.Int64N(100)-50)
		}
	}
	v := vector.FromValues(t, values...)
	v.Nulls = nulls
	if widest := vector.Widest(t); v.Layout < widest {
		v = new(vector.Buffer).Widen(v, nil, v.Layout+vector.Layout(r.IntN(int(widest-v.Layout)+1)))
	}
	return v
}

// Batches cuts rows into batches of random sizes, forms and selections.
func Batches(r *rand.Rand, columns []types.Type, rows [][]types.Value) []*vector.Batch {
	var batches []*vector.Batch
	for len(rows) > 0 {
		n := min(len(rows), 1+r.IntN(1<<r.IntN(11)))
		physical, b := rows[:n], &vector.Batch{}
		if r.IntN(2) == 0 {
			physical = nil
			for _, row := range rows[:n] {
				if r.IntN(2) == 0 {
					physical = append(physical, rows[r.IntN(len(rows))])
				}
				b.Sel, physical = append(b.Sel, int32(len(physical))), append(physical, row)
			}
		}
		b.Len = len(physical)
		for c, t := range columns {
			values := make([]types.Value, b.Len)
			for i, row := range physical {
				values[i] = row[c]
			}
			b.Columns = append(b.Columns, Disguise(r, t, values))
		}
		batches, rows = append(batches, b), rows[n:]
	}
	return batches
}

// Table returns n random rows; see [Values].
func Table(r *rand.Rand, columns []types.Type, n, distinct int) [][]types.Value {
	rows := make([][]types.Value, n)
	for _, t := range columns {
		for i, value := range Values(r, t, n, distinct) {
			rows[i] = append(rows[i], value)
		}
	}
	return rows
}

// Arguments returns n rows of values for args, drawn by value. About one column in every so many is constant.
func Arguments(r *rand.Rand, args []*expr.Expr, n, constantEvery int, value func(types.Type) types.Value) [][]types.Value {
	rows := make([][]types.Value, n)
	for _, arg := range args {
		v, constant := value(arg.Type), r.IntN(constantEvery) == 0
		for i := range rows {
			if rows[i] = append(rows[i], v); !constant {
				v = value(arg.Type)
			}
		}
	}
	return rows
}

// Rows returns the selected rows of b.
func Rows(b *vector.Batch) [][]types.Value {
	rows := make([][]types.Value, b.Rows())
	for i, row := range b.Selection() {
		rows[i] = slices.Grow(rows[i], len(b.Columns))
		for _, column := range b.Columns {
			rows[i] = append(rows[i], column.Value(int(row)))
		}
	}
	return rows
}

// CompareRows orders rows by their values in turn.
func CompareRows(a, b []types.Value) int { return slices.CompareFunc(a, b, types.Compare) }

// SameRows reports whether a and b hold the same rows, in any order.
func SameRows(a, b [][]types.Value) bool {
	sorted := func(rows [][]types.Value) [][]types.Value { return slices.SortedFunc(slices.Values(rows), CompareRows) }
	return slices.CompareFunc(sorted(a), sorted(b), CompareRows) == 0
}
