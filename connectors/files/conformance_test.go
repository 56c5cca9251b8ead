package files_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/parquet-go/parquet-go"

	"shoal/catalog/types"
	"shoal/connectors/cache"
	"shoal/connectors/connector"
	"shoal/connectors/connector/connectortest"
	"shoal/connectors/files"
	"shoal/operators/memory"
	"shoal/operators/vector/vectortest"
)

func TestConformance(t *testing.T) {
	type record struct {
		ID    int64    `parquet:"id"`
		Count *int32   `parquet:"count"`
		Ratio *float64 `parquet:"ratio"`
		Kind  *string  `parquet:"kind,dict"`
		Note  *string  `parquet:"note"`
	}
	rows := vectortest.Table(rand.New(rand.NewPCG(1, 2)), []types.Type{types.BigInt, types.Integer, types.Double, types.Varchar, types.Varchar}, 30_000, 300)
	records := make([]record, len(rows))
	for i, row := range rows {
		row[0] = types.IntValue(int64(i))
		records[i] = record{
			int64(i), unlessNull(row[1], int32(row[1].Int.Int64())), unlessNull(row[2], row[2].Float),
			unlessNull(row[3], row[3].Bytes), unlessNull(row[4], row[4].Bytes),
		}
	}
	location := t.TempDir()
	if err := os.Mkdir(filepath.Join(location, "events"), 0o700); err != nil {
		t.Fatal(err)
	}
	for i := range 3 {
		path := filepath.Join(location, "events", strconv.Itoa(i)+".parquet")
		if err := parquet.WriteFile(path, records[i*10_000:][:10_000], parquet.MaxRowsPerRowGroup(6000), parquet.PageBufferSize(4096)); err != nil {
			t.Fatal(err)
		}
	}
	connectortest.Run(t, connectortest.Fixture{
		Open: func(properties map[string]string) (connector.Connector, error) {
			return files.Open(properties, cache.New(memory.NewPool(1<<30)))
		},
		Properties: map[string]string{"location": location},
		Table:      connector.Name{Schema: files.Schema, Table: "events"},
		Rows:       rows,
	})
}

func unlessNull[T any](value types.Value, held T) *T {
	if value.Null {
		return nil
	}
	return &held
}
