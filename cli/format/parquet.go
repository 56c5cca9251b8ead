package format

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"shoal/catalog/types"
	"shoal/node/arrowmap"
)

const parquetGroupRows = 128 << 10

type parquetWriter struct {
	*pqarrow.FileWriter
	schema *arrow.Schema
}

// newParquet returns a writer that leaves out open.
func newParquet(out io.Writer, fields types.Schema) (Writer, error) {
	seen, stored := map[string]bool{}, make([]arrow.Field, len(fields))
	for i, f := range fields {
		if f.Type.Holds(types.KindIntervalDay, types.KindIntervalYear) {
			return nil, fmt.Errorf("column %q has an interval, which Parquet cannot hold; cast it to varchar", f.Name)
		}
		if seen[strings.ToLower(f.Name)] {
			return nil, fmt.Errorf("two columns are named %q, which Parquet cannot hold; give one an alias", f.Name)
		}
		seen[strings.ToLower(f.Name)] = true
		stored[i] = arrow.Field{Name: f.Name, Type: arrowmap.Type(withTypedKeys(f.Type), annotated), Nullable: true}
	}
	schema := arrow.NewSchema(stored, nil)
	properties := parquet.NewWriterProperties(
		parquet.WithCompression(compress.Codecs.Snappy), parquet.WithMaxRowGroupLength(parquetGroupRows), parquet.WithStoreDecimalAsInteger(true))
	file, err := pqarrow.NewFileWriter(schema, struct{ io.Writer }{out}, properties, pqarrow.DefaultWriterProps())
	return parquetWriter{file, schema}, err
}

// annotated returns the Arrow type that has t written with its own logical type.
func annotated(t types.Type) arrow.DataType {
	switch t.Kind {
	case types.KindUUID:
		return extensions.NewUUIDType()
	case types.KindJSON:
		return &extensions.JSONType{Storage: arrowmap.Scalar(t)}
	}
	return arrowmap.Scalar(t)
}

// withTypedKeys gives integer keys to maps like map(), since Parquet's type for only NULLs cannot be that of a key.
func withTypedKeys(t types.Type) types.Type {
	return t.MapChildren(func(i int, child types.Type) types.Type {
		if t.Kind == types.KindMap && i == 0 && child == types.Unknown {
			return types.Integer
		}
		return withTypedKeys(child)
	})
}

func (w parquetWriter) Write(record arrow.RecordBatch) error {
	columns := make([]arrow.Array, record.NumCols())
	for i, column := range record.Columns() {
		columns[i] = array.MakeFromData(relabelled(column.Data(), w.schema.Field(i).Type))
	}
	return w.WriteBuffered(array.NewRecordBatch(w.schema, columns, record.NumRows()))
}

// relabelled returns the same values as another type, which must be laid out alike unless there are none.
func relabelled(data arrow.ArrayData, as arrow.DataType) arrow.ArrayData {
	if data.Len() == 0 {
		return array.MakeArrayOfNull(memory.DefaultAllocator, as, 0).Data()
	}
	children := slices.Clone(data.Children())
	for i := range children {
		children[i] = relabelled(children[i], as.(arrow.NestedType).Fields()[i].Type)
	}
	return array.NewData(as, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}
