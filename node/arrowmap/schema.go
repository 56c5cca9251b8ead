// Package arrowmap maps Shoal's types and values to Arrow's, and back.
//
// Whatever layout or encoding a vector has, its type decides its one Arrow type,
// which is plain and nullable so that every client can read it. Start at [Schema] and [Sink].
package arrowmap

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"

	"shoal/catalog/types"
)

// sqlTypeKey names the metadata that holds a field's full SQL type, such as char(5).
const sqlTypeKey = "shoal:type"

// Zones says what becomes of timestamps with a time zone. Arrow has one zone for a whole column.
type Zones bool

// The choices.
const (
	InUTC  Zones = false // each keeps its instant, and loses its zone
	AsText Zones = true  // each is spelled out, with its zone
)

// sent returns the type that Arrow can hold in place of t.
func (z Zones) sent(t types.Type) types.Type {
	return replaceScalars(t, func(t types.Type) types.Type {
		if t.Kind == types.KindTimeTZ || t.Kind == types.KindTimestampTZ && z == AsText {
			return types.Varchar
		}
		return t
	})
}

func replaceScalars(t types.Type, replace func(types.Type) types.Type) types.Type {
	if !t.IsNested() {
		return replace(t)
	}
	return t.MapChildren(func(_ int, child types.Type) types.Type { return replaceScalars(child, replace) })
}

// Schema returns the Arrow schema of a result or a table.
func Schema(schema types.Schema, z Zones) *arrow.Schema { return schemaOf(schema, z, Scalar) }

func schemaOf(schema types.Schema, z Zones, scalar func(types.Type) arrow.DataType) *arrow.Schema {
	fields := make([]arrow.Field, len(schema))
	for i, f := range schema {
		fields[i] = arrow.Field{Name: f.Name, Type: Type(z.sent(f.Type), scalar), Nullable: true, Metadata: metadata(f.Type)}
	}
	return arrow.NewSchema(fields, nil)
}

// Type returns the Arrow type of t, given those of the scalars in it.
func Type(t types.Type, scalar func(types.Type) arrow.DataType) arrow.DataType {
	switch t.Kind {
	case types.KindArray:
		return arrow.ListOf(Type(t.Child(0), scalar))
	case types.KindMap:
		return arrow.MapOf(Type(t.Child(0), scalar), Type(t.Child(1), scalar))
	case types.KindRow:
		named, fields := slices.Clone(t.Fields()), make([]arrow.Field, len(t.Fields()))
		for i := range named {
			named[i].Name = cmp.Or(named[i].Name, fmt.Sprint("field", i))
		}
		for i, name := range DistinctNames(named) {
			fields[i] = arrow.Field{Name: name, Type: Type(named[i].Type, scalar), Nullable: true}
		}
		return arrow.StructOf(fields...)
	}
	return scalar(t)
}

// DistinctNames numbers repeated names, since a reader would keep only one of their values, or fail.
func DistinctNames(fields []types.Field) []string {
	names, taken, given := make([]string, len(fields)), map[string]bool{}, map[string]int{}
	for _, f := range fields {
		taken[f.Name] = true
	}
	for i, f := range fields {
		names[i] = f.Name
		for given[f.Name]++; given[f.Name] > 1; given[f.Name]++ {
			if names[i] = fmt.Sprint(f.Name, "_", given[f.Name]); !taken[names[i]] {
				break
			}
		}
		taken[names[i]] = true
	}
	return names
}

// Scalar returns the Arrow type of a type that is not nested.
func Scalar(t types.Type) arrow.DataType {
	if t.IsBinary() {
		return arrow.BinaryTypes.Binary
	}
	switch t.Kind {
	case types.KindBoolean:
		return arrow.FixedWidthTypes.Boolean
	case types.KindTinyInt:
		return arrow.PrimitiveTypes.Int8
	case types.KindSmallInt:
		return arrow.PrimitiveTypes.Int16
	case types.KindInteger:
		return arrow.PrimitiveTypes.Int32
	case types.KindBigInt:
		return arrow.PrimitiveTypes.Int64
	case types.KindDecimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case types.KindReal:
		return arrow.PrimitiveTypes.Float32
	case types.KindDouble:
		return arrow.PrimitiveTypes.Float64
	case types.KindChar, types.KindVarchar, types.KindJSON, types.KindColor:
		return arrow.BinaryTypes.String
	case types.KindDate:
		return arrow.FixedWidthTypes.Date32
	case types.KindTimestamp:
		return &arrow.TimestampType{Unit: arrow.Microsecond}
	case types.KindTimestampTZ:
		return arrow.FixedWidthTypes.Timestamp_us
	case types.KindTime:
		return arrow.FixedWidthTypes.Time64us
	case types.KindUUID:
		return &arrow.FixedSizeBinaryType{ByteWidth: 16}
	case types.KindIntervalDay:
		return arrow.FixedWidthTypes.Duration_us
	case types.KindIntervalYear:
		return arrow.FixedWidthTypes.MonthDayNanoInterval // Python cannot read the interval of months alone
	}
	return arrow.Null
}

func metadata(t types.Type) arrow.Metadata {
	column := flightsql.NewColumnMetadataBuilder().TypeName(t.Kind.String())
	if t.Kind == types.KindDecimal {
		column.Precision(int32(t.Precision)).Scale(int32(t.Scale))
	} else if t.Length > 0 {
		column.Precision(t.Length)
	}
	standard := column.Metadata()
	return arrow.NewMetadata(append(standard.Keys(), sqlTypeKey), append(standard.Values(), t.String()))
}
