package arrowmap

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"shoal/catalog/types"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// recordBytes bounds the strings in a record of several rows, well below the 4 MiB that gRPC clients accept.
const recordBytes = 1 << 20

// Sink returns a sink that passes its rows to write as records of [Schema](schema).
// The records are on the Go heap: they may be kept, and need no release.
func Sink(schema types.Schema, write func(arrow.RecordBatch) error) pipeline.Sink {
	mapped := Schema(schema)
	return pipeline.SinkFunc(func(b *vector.Batch) error {
		for rest := b.Selection(); len(rest) > 0; {
			rows := rest[:fitting(schema, b, rest)]
			columns := make([]arrow.Array, len(schema))
			for i, field := range schema {
				columns[i] = column(field.Type, b.Columns[i], rows)
			}
			if err := write(array.NewRecordBatch(mapped, columns, int64(len(rows)))); err != nil {
				return err
			}
			rest = rest[len(rows):]
		}
		return nil
	})
}

// fitting returns how many of rows go into one record: at least one.
func fitting(schema types.Schema, b *vector.Batch, rows []int32) int {
	size := 0
	for n, row := range rows {
		for i, field := range schema {
			if size += 8; b.Columns[i].Layout != vector.Bytes {
				continue
			}
			values, at := b.Columns[i].Resolve(int(row))
			if size += len(values.Bytes(at)); field.Type.Kind == types.KindChar {
				size += int(field.Type.Length)
			}
		}
		if size > recordBytes {
			return max(1, n)
		}
	}
	return len(rows)
}

// column copies the given rows of v.
func column(t types.Type, v *vector.Vector, rows []int32) arrow.Array {
	if t.Kind == types.KindUnknown {
		return array.NewNull(len(rows))
	}
	flat := new(vector.Buffer).Widen(v, rows, layout(t))
	buffers, nulls := []*memory.Buffer{nil}, 0
	if flat.Nulls != nil {
		valid := bitmap(flat.Nulls, false)
		buffers[0], nulls = memory.NewBufferBytes(valid), len(rows)-bitutil.CountSetBits(valid, 0, len(rows))
	}
	for _, part := range values(t, flat) {
		buffers = append(buffers, memory.NewBufferBytes(part))
	}
	return array.MakeFromData(array.NewData(arrowType(t), len(rows), buffers, nil, nulls, 0))
}

// layout returns the layout that is nearest to t's Arrow type.
func layout(t types.Type) vector.Layout {
	switch t.Kind {
	case types.KindSmallInt:
		return vector.Int16
	case types.KindInteger, types.KindDate, types.KindIntervalYear:
		return vector.Int32
	case types.KindDecimal:
		return vector.Int128
	}
	return vector.Widest(t)
}

// values returns the Arrow buffers that follow the validity bitmap.
func values(t types.Type, flat *vector.Vector) [][]byte {
	switch t.Kind {
	case types.KindBoolean:
		return [][]byte{bitmap(vector.Values[int8](flat), 1)}
	case types.KindReal:
		return convert(vector.Values[float64](flat), func(x float64) float32 { return float32(x) })
	case types.KindIntervalYear:
		return convert(vector.Values[int32](flat), func(x int32) arrow.MonthDayNanoInterval { return arrow.MonthDayNanoInterval{Months: x} })
	case types.KindChar:
		padded := new(vector.Buffer)
		out := padded.AllocBytes(t, 0, 0)
		for i := range flat.Len {
			padded.AppendBytes([]byte(t.Format(types.StringValue(string(flat.Bytes(i))))))
		}
		return values(types.Varchar, out)
	case types.KindVarchar, types.KindVarbinary:
		return [][]byte{arrow.GetBytes(flat.Offsets), flat.Data}
	}
	return [][]byte{flat.Data}
}

func convert[From any, To arrow.FixedWidthType](from []From, f func(From) To) [][]byte {
	to := make([]To, len(from))
	for i, x := range from {
		to[i] = f(x)
	}
	return [][]byte{arrow.GetBytes(to)}
}

// bitmap sets a bit for each value that equals set.
func bitmap[T comparable](values []T, set T) []byte {
	bits := make([]byte, bitutil.BytesForBits(int64(len(values))))
	for i, value := range values {
		if value == set {
			bitutil.SetBit(bits, i)
		}
	}
	return bits
}
