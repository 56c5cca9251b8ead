package arrowmap

import (
	"github.com/apache/arrow-go/v18/arrow"

	"shoal/catalog/types"
	"shoal/operators/functions"
)

// MillisecondSchema is like [Schema], with times and timestamps in milliseconds.
func MillisecondSchema(schema types.Schema) *arrow.Schema {
	return schemaOf(schema, InUTC, func(t types.Type) arrow.DataType {
		switch t.Kind {
		case types.KindTimestamp:
			return &arrow.TimestampType{Unit: arrow.Millisecond}
		case types.KindTimestampTZ:
			return arrow.FixedWidthTypes.Timestamp_ms
		case types.KindTime:
			return arrow.FixedWidthTypes.Time32ms
		}
		return Scalar(t)
	})
}

// Parameters is like [Fields] for what a client sends. Drivers echo the metadata of the
// types that were suggested to them whatever the values are, so lengths and precisions are dropped.
func Parameters(schema *arrow.Schema) (types.Schema, error) {
	fields, err := Fields(schema)
	for i, f := range fields {
		fields[i].Type = replaceScalars(f.Type, func(t types.Type) types.Type {
			switch {
			case t.IsText() || t == types.Color:
				return types.Varchar
			case t.HasClock():
				return t.WithPrecision(int(types.Timestamp.Precision))
			}
			return t
		})
	}
	return fields, err
}

// Parameter is like [Value] for a type that [Parameters] gave. It checks sketches and JSON, and brings JSON into its one form.
func Parameter(t types.Type, column arrow.Array, i int) (types.Value, error) {
	v, err := Value(t, column, i)
	if err != nil {
		return v, err
	}
	return checked(t, v)
}

func checked(t types.Type, v types.Value) (_ types.Value, err error) {
	switch {
	case v.Null || !t.Holds(types.KindJSON) && t.Comparable():
		return v, nil
	case t == types.JSON || t.IsSketch():
		return functions.ParseValue(t, v.Bytes)
	}
	elements := t.Unpack(v)
	for i, element := range elements {
		if elements[i], err = checked(t.Child(i), element); err != nil {
			return types.Null, err
		}
	}
	v = t.Pack(elements...)
	return v, checkKeys(t, v.Bytes)
}
