package arrowmap

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/vector"
	"shoal/operators/vector/vectortest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Whatever the layout, encoding and selection, rows and types survive Arrow's wire format.
func TestRoundTrip(t *testing.T) {
	columns := []types.Type{
		types.Boolean, types.TinyInt, types.SmallInt, types.Integer, types.BigInt, types.Decimal(9, 2), types.Decimal(38, 10),
		types.Real, types.Double, types.Char(60), types.Varchar, types.Varbinary, types.Date, types.Timestamp, types.IntervalDay, types.IntervalYear,
		types.Time, types.TimestampTZ, types.JSON, types.UUID, types.Color, types.HyperLogLog, types.QDigest(types.Real),
	}
	for _, c := range columns {
		row := types.Row(types.Field{Name: "A", Type: c}, types.Field{Type: types.Array(c)})
		columns = append(columns, types.Array(row), types.Map(types.Integer, c), row)
	}
	var schema types.Schema
	for _, c := range columns {
		schema = append(schema, types.Field{Name: c.String(), Type: c})
	}
	for seed := range uint64(5) {
		r := rand.New(rand.NewPCG(seed, 0))
		want := vectortest.Table(r, columns, 1+r.IntN(3000), 1+r.IntN(100))
		var records []arrow.RecordBatch // kept, to show that they own their memory
		sink := Sink(schema, InUTC, func(record arrow.RecordBatch) error { records = append(records, record); return nil })
		for _, b := range vectortest.Batches(r, columns, want) {
			must(t, sink.Push(b))
			for _, column := range b.Columns {
				clear(column.Data)
			}
		}
		var wire bytes.Buffer
		w := ipc.NewWriter(&wire, ipc.WithSchema(Schema(schema, InUTC)))
		for _, record := range records {
			must(t, w.Write(record))
		}
		must(t, w.Close())

		reader, err := ipc.NewReader(&wire)
		must(t, err)
		if got, err := Fields(reader.Schema()); err != nil || !slices.Equal(got, schema) {
			t.Fatalf("got the columns %v, %v", got, err)
		}
		n := 0
		for reader.Next() {
			for row := range int(reader.RecordBatch().NumRows()) {
				for c, column := range reader.RecordBatch().Columns() {
					if got, err := Value(columns[c], column, row); err != nil || types.Compare(got, want[n][c]) != 0 {
						t.Fatalf("seed %d, row %d, %s: got %v, %v, want %v", seed, n, columns[c], got, err, want[n][c])
					}
				}
				n++
			}
		}
		if n != len(want) {
			t.Fatalf("seed %d: got %d rows, want %d", seed, n, len(want))
		}
	}
}

func TestLongStringsMakeSmallRecords(t *testing.T) {
	const rows, size = 100, 100_000
	long, total := vector.Repeat(types.Varchar, types.StringValue(strings.Repeat("x", size)), rows), 0
	sink := Sink(types.Schema{{Name: "s", Type: types.Varchar}}, InUTC, func(record arrow.RecordBatch) error {
		if total += int(record.NumRows()); record.NumRows()*size > recordBytes {
			t.Errorf("a record has %d rows", record.NumRows())
		}
		return nil
	})
	must(t, sink.Push(&vector.Batch{Columns: []*vector.Vector{long}, Len: rows}))
	if total != rows {
		t.Errorf("got %d rows", total)
	}
}

func TestTypesThatClientsSend(t *testing.T) {
	for _, c := range []struct {
		from       arrow.DataType
		json, want string
	}{
		{arrow.PrimitiveTypes.Uint64, `["18446744073709551615"]`, "18446744073709551615"},
		{arrow.PrimitiveTypes.Uint8, `[255]`, "255"},
		{arrow.BinaryTypes.LargeString, `["é"]`, "é"},
		{arrow.FixedWidthTypes.Date64, `["1969-12-31"]`, "1969-12-31"},
		{arrow.FixedWidthTypes.Timestamp_ms, `["2020-01-02 03:04:05.678Z"]`, "2020-01-02 03:04:05.678000 UTC"},
		{arrow.FixedWidthTypes.Timestamp_ns, `["2020-01-02 03:04:05.678901234Z"]`, "2020-01-02 03:04:05.678901 UTC"},
		{arrow.FixedWidthTypes.Timestamp_ns, `[-1]`, "1969-12-31 23:59:59.999999 UTC"},
		{arrow.FixedWidthTypes.Timestamp_s, `[9000000000000000]`, string(sqlerr.OutOfRange)},
		{arrow.FixedWidthTypes.MonthDayNanoInterval, `[{"months": 1, "days": 1, "nanoseconds": 0}]`, string(sqlerr.OutOfRange)},
		{arrow.Null, `[null]`, "NULL"},
		{arrow.FixedWidthTypes.Time32s, `["01:02:03"]`, "01:02:03.000000"},
		{arrow.FixedWidthTypes.Time32s, `[86400]`, string(sqlerr.OutOfRange)},
		{arrow.LargeListOf(arrow.Null), `[[null]]`, "[NULL]"},
		{arrow.FixedSizeListOf(2, arrow.PrimitiveTypes.Uint8), `[[1, 2]]`, "[1, 2]"},
		{arrow.MapOf(arrow.PrimitiveTypes.Int8, arrow.Null), `[[{"key": 1, "value": null}, {"key": 1, "value": null}]]`, string(sqlerr.InvalidArgument)},
		{arrow.FixedWidthTypes.Float16, `[1]`, string(sqlerr.NotSupported)},
	} {
		column, _, err := array.FromJSON(memory.DefaultAllocator, c.from, strings.NewReader(c.json))
		must(t, err)
		var value types.Value
		as, err := sqlType(c.from)
		if err == nil {
			value, err = Value(as, column, 0)
		}
		got := as.Format(value)
		if err != nil {
			got = string(sqlerr.From(err).Code)
		}
		if got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.from, c.json, got, c.want)
		}
	}
}

func TestAParameterIsNotTakenForWhatItsMetadataClaims(t *testing.T) {
	for _, c := range []struct{ suggested, json, want string }{
		{"varchar(2)", `["abcd"]`, "varchar abcd"},
		{"array(char(2))", `[["abcd"]]`, "array(varchar) [abcd]"},
		{"timestamp(0)", `[1500000]`, "timestamp(6) 1970-01-01 00:00:01.500000"},
		{"uuid", `["AAAAAAAAAAAAAAAAAAAAAQ=="]`, "uuid 00000000-0000-0000-0000-000000000001"},
		{"json", `["{\"b\": 1,\n \"a\": 2}"]`, `json {"a":2,"b":1}`},
		{"json", `["{"]`, string(sqlerr.InvalidArgument)},
		{"HyperLogLog", `["AgwAAA=="]`, "HyperLogLog 02 0c 00 00"},
		{"array(qdigest(real))", `[["AgwAAA=="]]`, string(sqlerr.InvalidCast)},
		{"array(json)", `[[" 1 ", null]]`, "array(json) [1, NULL]"},
		{"row(a array(json))", `[{"a": ["}"]}]`, string(sqlerr.InvalidArgument)},
		{"map(json, integer)", `[[{"key": "1", "value": 1}, {"key": " 1", "value": 2}]]`, string(sqlerr.InvalidArgument)},
	} {
		suggested, err := types.Parse(c.suggested)
		must(t, err)
		schema := Schema(types.Schema{{Type: suggested}}, InUTC)
		column, _, err := array.FromJSON(memory.DefaultAllocator, schema.Field(0).Type, strings.NewReader(c.json))
		must(t, err)
		fields, err := Parameters(schema)
		must(t, err)
		var got string
		if value, err := Parameter(fields[0].Type, column, 0); err != nil {
			got = string(sqlerr.From(err).Code)
		} else {
			got = fields[0].Type.String() + " " + fields[0].Type.Format(value)
		}
		if got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.suggested, c.json, got, c.want)
		}
	}
}

func TestFieldsOfAStructHaveDistinctNames(t *testing.T) {
	row, err := types.Parse("row(a integer, a integer, integer, field2 integer, a_2 integer)")
	must(t, err)
	if got := Type(row, Scalar).String(); strings.ReplaceAll(got, " nullable", "") != "struct<a: int32, a_3: int32, field2: int32, field2_2: int32, a_2: int32>" {
		t.Errorf("got %s", got)
	}
}
