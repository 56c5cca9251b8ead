package parquet

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/connectors/sieve"
)

func corpus(t *testing.T) string {
	root := os.Getenv("SHOAL_CORPUS")
	if root == "" {
		t.Skip("SHOAL_CORPUS does not name the folder of public test files")
	}
	return filepath.Join(root, "parquet")
}

func mustLoad(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestCorpus(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(corpus(t), "*.parquet"))
	if len(paths) == 0 {
		t.Fatal("the corpus has no Parquet files")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data := mustLoad(t, path)
			file, footer := mustOpen(t, data)
			for i := range footer.Columns {
				c := &footer.Columns[i]
				if err := c.CheckReadable(path); err != nil {
					if !sqlerr.Is(err, sqlerr.NotSupported) || !strings.Contains(err.Error(), c.Name) {
						t.Errorf("column %s: %v", c.Name, err)
					}
					continue
				}
				got := mustReadColumn(t, file, footer, i)
				checkZones(t, file, footer, i, got)
				if want := expected(t, path, data, c); !slices.Equal(formatted(c.Type, got), want) {
					t.Errorf("column %s: got %.300v, want %.300v", c.Name, strings.Join(formatted(c.Type, got), ","), strings.Join(want, ","))
				}
			}
		})
	}
}

func checkZones(t *testing.T, file *File, footer *Footer, column int, values []types.Value) {
	for _, group := range footer.Groups {
		pages, err := file.Pages(&footer.Columns[column], &group.Chunks[column], group.Rows)
		for _, page := range append(pages, sieve.Page{End: group.Rows, Zone: group.Chunks[column].Zone}) {
			err = errors.Join(err, checkZone(page.Zone, values[page.Start:page.End]))
		}
		if values = values[group.Rows:]; err != nil {
			t.Errorf("column %s: %v", footer.Columns[column].Name, err)
		}
	}
}

func formatted(t types.Type, values []types.Value) (texts []string) {
	for _, v := range values {
		texts = append(texts, t.Format(v))
	}
	return texts
}

// expected returns a column as text: from the CSV file beside it, from a twin
// that parquet-go can read, or from what parquet-go makes of it.
func expected(t *testing.T, path string, data []byte, c *Column) (texts []string) {
	if text, err := os.ReadFile(strings.TrimSuffix(path, ".parquet") + "_expect.csv"); err == nil {
		records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for _, record := range records[1:] {
			if texts = append(texts, record[c.leaf]); record[c.leaf] == "" {
				texts[len(texts)-1] = "NULL"
			}
		}
		return texts
	}
	switch filepath.Base(path) {
	case "hadoop_lz4_compressed.parquet", "non_hadoop_lz4_compressed.parquet":
		data = mustLoad(t, filepath.Join(filepath.Dir(path), "lz4_raw_compressed.parquet"))
	case "datapage_v2_empty_datapage.snappy.parquet":
		return []string{"NULL"} // as DuckDB reads it; parquet-go cannot
	case "int96_from_spark.parquet":
		// These are the microseconds that Spark was given, in the years 2024, 9999 and 290000.
		return formatted(c.Type, []types.Value{
			types.IntValue(1704141296123456), types.IntValue(1704070800000000), types.IntValue(253402225200000000),
			types.IntValue(1735599600000000), types.Null, types.IntValue(9089380393200000000),
		})
	}
	file, err := pq.OpenFile(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	for _, group := range file.RowGroups() {
		reader, values := pq.NewColumnChunkValueReader(group.ColumnChunks()[c.leaf]), make([]pq.Value, 100)
		for err = nil; err == nil; {
			var n int
			n, err = reader.ReadValues(values)
			for _, v := range values[:n] {
				texts = append(texts, c.Type.Format(meaning(c.Type, v)))
			}
		}
		if !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
	}
	return texts
}

func meaning(t types.Type, v pq.Value) types.Value {
	switch {
	case v.IsNull():
		return types.Null
	case v.Kind() == pq.Boolean:
		return types.BoolValue(v.Boolean())
	case v.Kind() == pq.Int32:
		return types.IntValue(int64(v.Int32()))
	case v.Kind() == pq.Int64:
		return types.IntValue(v.Int64())
	case v.Kind() == pq.Int96:
		words := v.Int96()
		return types.IntValue((int64(words[2])-2440588)*86400e6 + (int64(words[1])<<32|int64(words[0]))/1000)
	case v.Kind() == pq.Float:
		return types.FloatValue(float64(v.Float()))
	case v.Kind() == pq.Double:
		return types.FloatValue(v.Double())
	case t == types.Real:
		return types.FloatValue(halfFloat(binary.LittleEndian.Uint16(v.ByteArray())))
	case t.Kind == types.KindDecimal:
		raw := v.ByteArray()
		x := new(big.Int).SetBytes(raw)
		narrow, _ := types.Int128FromBig(x.Sub(x, new(big.Int).Lsh(big.NewInt(int64(raw[0]>>7)), uint(8*len(raw)))))
		return types.Value{Int: narrow}
	}
	return types.StringValue(string(v.ByteArray()))
}

func halfFloat(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 31 && fraction > 0:
		return math.NaN()
	case exponent == 31:
		return math.Inf(int(sign))
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	}
	return sign * math.Ldexp(1024+fraction, exponent-25)
}
