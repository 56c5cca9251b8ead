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

// Sink returns a sink that passes its rows to write as records of [Schema](schema, z).
// The records are on the Go heap: they may be kept, and need no release.
func Sink(schema types.Schema, z Zones, write func(arrow.RecordBatch) error) pipeline.Sink {
	mapped := Schema(schema, z)
	return pipeline.SinkFunc(func(b *vector.Batch) error {
		for rest := b.Selection(); len(rest) > 0; {
			rows := rest[:fitting(schema, b, rest)]
			columns := make([]arrow.Array, len(schema))
			for i, field := range schema {
				columns[i] = array.MakeFromData(column(field.Type, mapped.Field(i).Type, b.Columns[i], rows))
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
			} else if field.Type.IsNested() {
				size += 8 * len(values.Bytes(at)) // an element of one byte may take sixteen
			}
		}
		if size > recordBytes {
			return max(1, n)
		}
	}
	return len(rows)
}

// column copies the given rows of v, which is of type t.
func column(t types.Type, as arrow.DataType, v *vector.Vector, rows []int32) arrow.ArrayData {
	if t.Kind == types.KindUnknown {
		return array.NewNull(len(rows)).Data()
	}
	flat := new(vector.Buffer).Widen(v, rows, layout(t))
	buffers, nulls := []*memory.Buffer{nil}, 0
	if flat.Nulls != nil {
		valid := bitmap(flat.Nulls, false)
		buffers[0], nulls = memory.NewBufferBytes(valid), len(rows)-bitutil.CountSetBits(valid, 0, len(rows))
	}
	var (
		parts    [][]byte
		children []arrow.ArrayData
	)
	switch {
	case t.IsNested():
		parts, children = contents(t, as, flat)
	case t.Kind == types.KindChar || t.HasZone() && as.ID() == arrow.STRING:
		parts = spelled(t, flat)
	default:
		parts = values(t, flat)
	}
	for _, part := range parts {
		buffers = append(buffers, memory.NewBufferBytes(part))
	}
	return array.NewData(as, len(rows), buffers, children, nulls, 0)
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
	case types.KindTimestampTZ:
		return convert(vector.Values[types.Int128](flat), func(x types.Int128) int64 {
			instant, _ := types.Unzoned(x)
			return instant
		})
	case types.KindUUID:
		const size = 16
		data := make([]byte, size*flat.Len)
		for i := range flat.Len {
			copy(data[size*i:size*(i+1)], flat.Bytes(i))
		}
		return [][]byte{data}
	}
	if t.IsBytes() {
		return [][]byte{arrow.GetBytes(flat.Offsets), flat.Data}
	}
	return [][]byte{flat.Data}
}

// spelled returns the buffers of the values as text.
func spelled(t types.Type, flat *vector.Vector) [][]byte {
	var b vector.Buffer
	out := b.AllocBytes(types.Varchar, 0, 0)
	for i := range flat.Len {
		b.Extended(append(out.Data, t.Format(flat.Value(i))...))
	}
	return values(types.Varchar, out)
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
