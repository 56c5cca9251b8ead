package parquet

import (
	"encoding/binary"
	"math"
	"testing"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"shoal/catalog/types"
	"shoal/connectors/formats/parquet/parquettest"
	"shoal/connectors/sieve"
)

func TestStatisticsProveOnlyWhatTheyCan(t *testing.T) {
	double := func(x float64) []byte { return binary.LittleEndian.AppendUint64(nil, math.Float64bits(x)) }
	one, two, zero := []byte{1, 0, 0, 0}, []byte{2, 0, 0, 0}, thrift.New[int64](0)
	var (
		integer  = Column{Type: types.Integer, physical: format.Int32, width: 4, optional: true}
		unsigned = Column{Type: types.BigInt, physical: format.Int32, width: 4, optional: true, form: asUnsigned, ordered: true}
		text     = Column{Type: types.Varchar, physical: format.ByteArray, optional: true, ordered: true}
		oldText  = Column{Type: types.Varchar, physical: format.ByteArray, optional: true}
		decimal  = Column{Type: types.Decimal(9, 0), physical: format.FixedLenByteArray, width: 4, optional: true, form: asBigEndian, ordered: true}
		float    = Column{Type: types.Double, physical: format.Double, width: 8, optional: true, ordered: true}
		int96    = Column{Type: types.Timestamp, physical: format.Int96, width: 12, optional: true, form: asInt96, ordered: true}
		oneToTwo = sieve.Zone{Bounded: true, Min: types.IntValue(1), Max: types.IntValue(2)}
	)
	for name, c := range map[string]struct {
		column Column
		given  statistics
		want   sieve.Zone
	}{
		"an absent null count":       {integer, statistics{}, sieve.Zone{}},
		"a null count of zero":       {integer, statistics{Nulls: zero}, sieve.Zone{NoNulls: true}},
		"only NULLs":                 {integer, statistics{Nulls: thrift.New[int64](10)}, sieve.Zone{AllNulls: true}},
		"old bounds of integers":     {integer, statistics{SignedMin: one, SignedMax: two}, oneToTwo},
		"crossed bounds":             {integer, statistics{Min: two, Max: one}, sieve.Zone{}},
		"bounds of another size":     {integer, statistics{Min: one[:2], Max: two}, sieve.Zone{}},
		"new bounds of unsigned":     {unsigned, statistics{Min: one, Max: two}, oneToTwo},
		"old bounds of unsigned":     {unsigned, statistics{SignedMin: one, SignedMax: two}, sieve.Zone{}},
		"old bounds of text":         {text, statistics{SignedMin: one, SignedMax: two}, sieve.Zone{}},
		"old bounds of decimals":     {decimal, statistics{SignedMin: one, SignedMax: two}, sieve.Zone{}},
		"text of undeclared order":   {oldText, statistics{Min: one, Max: two}, sieve.Zone{}},
		"bounds of INT96":            {int96, statistics{Min: make([]byte, 12), Max: make([]byte, 12)}, sieve.Zone{}},
		"a bound that is NaN":        {float, statistics{Min: double(1), Max: double(math.NaN())}, sieve.Zone{}},
		"a NaN count of zero":        {float, statistics{NaNs: zero}, sieve.Zone{NoNaN: true}},
		"floats without a NaN count": {float, statistics{Min: double(3), Max: double(3)}, sieve.Zone{Bounded: true, Min: types.FloatValue(3), Max: types.FloatValue(3)}},
	} {
		got := c.column.zone(&c.given, 10, new(valueDecoder))
		if !got.Bounded {
			got.Min, got.Max = types.Value{}, types.Value{}
		}
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestSparksLegacyCalendarIsFollowed(t *testing.T) {
	day := func(year int, month time.Month, day int) int64 {
		return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / 86400
	}
	// Each Julian date, and the day that it fell on by the Gregorian calendar.
	meant := []int64{day(1, 1, 1), day(1000, 1, 1), day(1500, 3, 1), day(1582, 10, 4), day(1582, 10, 15), day(2020, 2, 29)}
	stored := []int64{day(0, 12, 30), day(1000, 1, 6), day(1500, 3, 11), day(1582, 10, 14), day(1582, 10, 15), day(2020, 2, 29)}
	dates, stamps := parquettest.Ints("a", stored...), parquettest.Ints("b")
	dates.Node, stamps.Node = pq.Date(), pq.Timestamp(pq.Millisecond)
	for _, x := range stored {
		stamps.Values = append(stamps.Values, types.IntValue(x*86_400_000+7))
	}
	for _, c := range []struct {
		key, value string
		want       []int64
	}{
		{"org.apache.spark.legacyDateTime", "", meant},
		{"org.apache.spark.version", "2.4.8", meant},
		{"org.apache.spark.version", "3.0.0-preview", stored},
		{"org.apache.spark.legacyINT96", "", stored},
	} {
		file, footer := mustOpen(t, parquettest.Encode(t, []parquettest.Column{dates, stamps}, pq.KeyValueMetadata(c.key, c.value)))
		gotDates, gotStamps := mustReadColumn(t, file, footer, 0), mustReadColumn(t, file, footer, 1)
		for i, want := range c.want {
			if gotDates[i] != types.IntValue(want) || gotStamps[i] != types.IntValue(want*types.MicrosPerDay+7000) {
				t.Errorf("%s=%s: row %d is %s and %s", c.key, c.value, i, types.Date.Format(gotDates[i]), types.Timestamp.Format(gotStamps[i]))
			}
		}
		if err := checkZone(footer.Groups[0].Chunks[0].Zone, gotDates); err != nil {
			t.Error(err)
		}
	}
}

func TestLevelsInTheDeprecatedEncoding(t *testing.T) {
	var v validity
	v.loadBitPacked([]byte{0b1010_0000, 0b0111_1111}, 10)
	if v.values != 3 || v.rank(2) != 1 || v.rank(9) != 2 {
		t.Errorf("rows 0, 2 and 9 have values, but got %d with the bits %b", v.values, v.words[0])
	}
}
