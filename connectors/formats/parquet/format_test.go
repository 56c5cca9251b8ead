package parquet

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/connectors/formats/parquet/parquettest"
)

func words(values ...uint32) (plain []byte) {
	for _, x := range values {
		plain = binary.LittleEndian.AppendUint32(plain, x)
	}
	return plain
}

func TestOlderAnnotations(t *testing.T) {
	for field, c := range map[string]struct {
		plain []byte
		want  string
	}{
		"fixed(12) x (INTERVAL)":     {words(14, 3, 1<<32-1), "row(months bigint, days bigint, milliseconds bigint)) [{months=14, days=3, milliseconds=4294967295}]"},
		"int32 x (TIME_MILLIS)":      {words(3_600_001), "time(3) with time zone) [01:00:00.001+00:00]"},
		"int64 x (TIMESTAMP_MICROS)": {words(1, 0), "timestamp(6) with time zone) [1970-01-01 00:00:00.000001 UTC]"},
		"binary x (BSON)":            {append(words(5, 5), 0), "varbinary) [05 00 00 00 00]"},
		// The last day of 9999 is beyond what 64 bits of nanoseconds hold.
		"int96 x": {words(1999, 0, 5373484), "timestamp(6)) [9999-12-31 00:00:00.000001]"},
	} {
		raw := parquettest.Raw{Schema: "repeated " + field + ";", Rows: 1, Leaves: [][]slot{{{Definition: 1, Plain: c.plain}}}}
		if got, err := text(t, raw); err != nil || got != "array("+c.want {
			t.Errorf("%s: got %s, %v", field, got, err)
		}
	}
	_, err := text(t, parquettest.Raw{Schema: "required int32 x (TIME_MILLIS);", Rows: 1, Leaves: [][]slot{{{Plain: words(86_400_000)}}}})
	wantError(t, err, sqlerr.OutOfRange, "time of day")
}

func TestTimestampsOf96Bits(t *testing.T) {
	// These many nanoseconds are the last second of 9999, and one before 1970.
	far, _ := types.Int128Of(253402300799).Mul(types.Pow10(9))
	slots := []slot{{Plain: words(uint32(far.Lo), uint32(far.Lo>>32), uint32(far.Hi))}, {Plain: words(1<<32-1, 1<<32-1, 1<<32-1)}}
	data := parquettest.Raw{Schema: "required fixed(12) x;", Rows: 2, Leaves: [][]slot{slots}}.Encode(t)
	read := func(unit format.TimeUnitValue) ([]types.Value, error) {
		file, footer := mustOpen(t, parquettest.EditFooter(t, data, func(m *format.FileMetaData) {
			m.Schema[1].LogicalType.Value = &format.TimestampType{Unit: format.TimeUnit{Value: unit}}
		}))
		return readColumn(newDecoder(), file, footer, 0)
	}
	values, err := read(&format.NanoSeconds{})
	if got := strings.Join(formatted(types.Timestamp, values), ", "); got != "9999-12-31 23:59:59.000000, 1969-12-31 23:59:59.999999" {
		t.Errorf("got %s, %v", got, err)
	}
	_, err = read(&format.MicroSeconds{})
	wantError(t, err, sqlerr.OutOfRange, "timestamp")
}

func TestEveryFramingOfACodec(t *testing.T) {
	lz4 := func(data []byte) []byte {
		block, _ := pq.Lz4Raw.Encode(nil, data)
		return block
	}
	inPieces := func(compress func([]byte) []byte) func([]byte) []byte {
		return func(data []byte) []byte { return slices.Concat(compress(data[:300]), compress(data[300:])) }
	}
	member := func(data []byte) []byte {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		_, _ = w.Write(data)
		w.Close()
		return out.Bytes()
	}
	hadoop := func(data []byte) []byte {
		sized := func(piece []byte) []byte {
			return append(binary.BigEndian.AppendUint32(nil, uint32(len(piece))), piece...)
		}
		return slices.Concat(sized(data)[:4], sized(lz4(data[:100])), sized(lz4(data[100:])))
	}
	slots := slices.Repeat([]slot{parquettest.Int64(0, 0, 7)}, 100)
	for name, raw := range map[string]parquettest.Raw{
		"gzip members": {Codec: format.Gzip, Compress: inPieces(member)},
		"Hadoop's LZ4": {Codec: format.Lz4, Compress: inPieces(hadoop)},
		"bare LZ4":     {Codec: format.Lz4, Compress: lz4},
	} {
		raw.Schema, raw.Rows, raw.Leaves = "required int64 x;", len(slots), [][]slot{slots}
		if got, err := text(t, raw); err != nil || got != "bigint"+strings.Repeat(" 7", len(slots)) {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestAChunkThatCannotBeReadSparesTheOthers(t *testing.T) {
	sound := parquettest.Encode(t, []parquettest.Column{parquettest.Ints("a", 1), parquettest.Ints("b", 2)}, pq.DataPageVersion(1))
	for word, edit := range map[string]func(*format.ColumnChunk){
		"codec":        func(c *format.ColumnChunk) { c.MetaData.Codec = 99 },
		"another file": func(c *format.ColumnChunk) { c.FilePath = "elsewhere" },
		"encryption":   func(c *format.ColumnChunk) { c.CryptoMetadata.Value = &format.EncryptionWithFooterKey{} },
	} {
		file, footer := mustOpen(t, parquettest.EditFooter(t, sound, func(m *format.FileMetaData) { edit(&m.RowGroups[0].Columns[0]) }))
		_, err := readColumn(newDecoder(), file, footer, 0)
		if wantError(t, err, sqlerr.NotSupported, word, `"a"`); mustReadColumn(t, file, footer, 1)[0] != types.IntValue(2) {
			t.Errorf("%s: the other column is wrong", word)
		}
	}
	_, _, err := open(append(sound[:len(sound)-4:len(sound)-4], encryptedMagic...))
	wantError(t, err, sqlerr.NotSupported, "encryption")
}

func TestAHeaderCannotClaimMoreThanItsDataHolds(t *testing.T) {
	for _, codec := range []format.CompressionCodec{format.Uncompressed, format.Snappy, format.Gzip, format.Lz4Raw, format.LZO, format.Zstd} {
		slots := slices.Repeat([]slot{parquettest.Int64(0, 0, 7)}, 1<<15)
		raw := parquettest.Raw{Schema: "required int64 x;", Rows: len(slots), Leaves: [][]slot{slots}, Codec: codec, Compress: func(data []byte) []byte { return data[:4] }}
		file, footer := mustOpen(t, raw.Encode(t))
		d := newDecoder()
		_, err := readColumn(d, file, footer, 0)
		if _, peak := d.Account.Usage(); !sqlerr.Is(err, sqlerr.CorruptData) || peak > 0 {
			t.Errorf("%v: got %v after reserving %d bytes", codec, err, peak)
		}
	}
}
