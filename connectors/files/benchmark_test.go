package files

import (
	"fmt"
	"math/rand/v2"
	"testing"

	pq "github.com/parquet-go/parquet-go"

	"shoal/catalog/types"
	"shoal/connectors/connector"
	"shoal/connectors/formats/parquet/parquettest"
	"shoal/operators/vector"
)

// BenchmarkScan reads a dictionary column and a plain one, of which a runtime filter keeps some per cent.
func BenchmarkScan(b *testing.B) {
	const rows, keys = 1 << 20, 1000
	r, l := rand.New(rand.NewPCG(1, 1)), newLake(b, b.TempDir())
	key := parquettest.Ints("key", sequence(rows, func(int64) int64 { return r.Int64N(keys) })...)
	key.Node = pq.Encoded(key.Node, &pq.RLEDictionary)
	for range rows / 20 {
		key.Values[r.IntN(rows)] = types.Null
	}
	amount := parquettest.Ints("payment", sequence(rows, func(int64) int64 { return r.Int64N(1e6) })...)
	l.write("t.parquet", []parquettest.Column{key, amount}, pq.Compression(&pq.Snappy))
	table, columns := l.mustLookUp("t")
	for _, percent := range []int{100, 20, 1} {
		var kept []types.Value
		for _, k := range r.Perm(keys)[:keys*percent/100] {
			kept = append(kept, types.IntValue(int64(k)))
		}
		scan := connector.Scan{Request: connector.Request{Columns: columns}, Keys: []connector.KeyFilter{keysOf(b, columns[0], kept...)}}
		splits := l.splits(table, scan.Request)
		for _, scan.Cache = range []bool{false, true} {
			b.Run(fmt.Sprintf("kept=%d/cache=%v", percent, scan.Cache), func(b *testing.B) {
				for b.Loop() {
					if err := l.push(splits, scan, func(*vector.Batch) error { return nil }); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
			})
		}
	}
}
