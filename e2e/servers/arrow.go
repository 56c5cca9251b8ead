package servers

import (
	"bytes"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"shoal/e2e/compare"
)

// ReadArrow decodes a result from an IPC stream.
func ReadArrow(stream []byte) (compare.Result, error) {
	reader, err := ipc.NewReader(bytes.NewReader(stream))
	if err != nil {
		return compare.Result{}, fmt.Errorf("the output is not an Arrow stream: %w", err)
	}
	defer reader.Release()
	return readResult(reader)
}

func readResult(reader array.RecordReader) (compare.Result, error) {
	var result compare.Result
	for _, field := range reader.Schema().Fields() {
		result.Columns = append(result.Columns, field.Name)
	}
	for reader.Next() {
		batch := reader.RecordBatch()
		for i := range int(batch.NumRows()) {
			row := make(compare.Row, batch.NumCols())
			for c, column := range batch.Columns() {
				var ok bool
				if row[c], ok = value(column, i); !ok {
					return result, fmt.Errorf("cannot compare column %s of type %s", result.Columns[c], column.DataType())
				}
			}
			result.Rows = append(result.Rows, row)
		}
	}
	return result, reader.Err()
}

func value(column arrow.Array, i int) (compare.Value, bool) {
	if column.IsNull(i) || column.DataType().ID() == arrow.NULL {
		return compare.Value{}, true
	}
	switch column := column.(type) {
	case *array.Int8:
		return compare.Of(column.Value(i))
	case *array.Int16:
		return compare.Of(column.Value(i))
	case *array.Int32:
		return compare.Of(column.Value(i))
	case *array.Int64:
		return compare.Of(column.Value(i))
	case *array.Uint32:
		return compare.Of(column.Value(i))
	case *array.Uint64:
		return compare.Of(column.Value(i))
	case *array.Float32:
		return compare.Of(column.Value(i))
	case *array.Float64:
		return compare.Of(column.Value(i))
	case *array.Boolean:
		return compare.Of(column.Value(i))
	case *array.String:
		return compare.Of(column.Value(i))
	case *array.StringView:
		return compare.Of(column.Value(i))
	case *array.Binary:
		return compare.Of(column.ValueString(i))
	case *array.Decimal128:
		return compare.Decimal(column.Value(i).BigInt(), int(column.DataType().(*arrow.Decimal128Type).Scale)), true
	case *array.Date32:
		return compare.Day(column.Value(i).ToTime()), true
	case *array.Timestamp:
		return compare.Of(column.Value(i).ToTime(column.DataType().(*arrow.TimestampType).Unit))
	case *array.DenseUnion:
		return value(column.Field(column.ChildID(i)), int(column.ValueOffset(i)))
	case *array.List, *array.Map, *array.Duration, *array.MonthInterval, *array.MonthDayNanoInterval:
		return compare.Of(column.ValueStr(i)) // met only in metadata and system tables
	}
	return compare.Value{}, false
}
