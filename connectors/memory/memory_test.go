package memory

import (
	"bytes"
	"errors"
	"math"
	"runtime"
	"strconv"
	"sync"
	"testing"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/connectors/connector"
	"shoal/connectors/connector/connectortest"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

var (
	name   = connector.Name{Schema: Schema, Table: "t"}
	schema = types.Schema{{Name: "n", Type: types.BigInt}, {Name: "s", Type: types.Varchar}}
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, pool *memory.Pool) *catalog {
	c, err := Open(nil, pool)
	check(t, err)
	return c.(*catalog)
}

// push writes the numbers from up to but not including to, each beside its last digit or, for 0, a NULL.
func push(w connector.Write, from, to int) error {
	var rows [][]types.Value
	for n := from; n < to; n++ {
		rows = append(rows, []types.Value{types.IntValue(int64(n)), {Null: n%10 == 0, Bytes: strconv.Itoa(n % 10)}})
	}
	return pipeline.PushRows(vector.FromRows(schema, rows), 0, len(rows), w)
}

func create(t *testing.T, c *catalog, rows int) *table {
	w, err := c.CreateTable(t.Context(), name, schema, true)
	check(t, err)
	check(t, push(w, 0, rows))
	check(t, w.Commit(t.Context()))
	return latest(t, c)
}

func latest(t *testing.T, c *catalog) *table {
	found, err := c.Table(t.Context(), name)
	check(t, err)
	return found.(*table)
}

func TestConformance(t *testing.T) {
	connectortest.Run(t, connectortest.Fixture{
		Open: func(properties map[string]string) (connector.Connector, error) {
			return Open(properties, memory.NewPool(1<<30))
		},
	})
}

func TestConcurrentSmallInsertsStayCompact(t *testing.T) {
	const writers, each = 4, 500
	pool := memory.NewPool(1 << 30)
	c := open(t, pool)
	first := create(t, c, 0)
	var wg sync.WaitGroup
	for writer := range writers {
		wg.Go(func() {
			for n := writer * each; n < (writer+1)*each; n++ {
				w, _ := first.Insert(t.Context())
				if err := errors.Join(push(w, n, n+1), w.Commit(t.Context())); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	if n := len(latest(t, c).segments); n > 11 || pool.Used() > 16*writers*each {
		t.Errorf("%d rows take %d segments and %d bytes", writers*each, n, pool.Used())
	}
	seen := map[types.Value]bool{}
	rows := connectortest.ReadAll(t, c, name)
	for _, row := range rows {
		seen[row[0]] = true
	}
	if len(rows) != writers*each || len(seen) != len(rows) {
		t.Errorf("got %d rows, %d of them distinct", len(rows), len(seen))
	}
	check(t, c.DropTable(t.Context(), name))
	if pool.Used() != 0 {
		t.Errorf("%d bytes are still charged", pool.Used())
	}
}

func TestMemoryComesBack(t *testing.T) {
	pool := memory.NewPool(8 << 20)
	c := open(t, pool)
	create(t, c, 100_000)
	held := pool.Used()
	if held < 100_000 {
		t.Fatalf("only %d bytes are charged", held)
	}
	w, err := create(t, c, 100_000).Insert(t.Context())
	for i := 0; err == nil && i < 1000; i++ {
		err = push(w, 0, 50_000)
	}
	if !sqlerr.Is(err, sqlerr.OutOfMemory) {
		t.Errorf("writing more than the pool holds: %v", err)
	}
	if w.Abort(); pool.Used() != held {
		t.Errorf("%d bytes are charged after a replacement and an abort, want %d", pool.Used(), held)
	}
	if rows := connectortest.ReadAll(t, c, name); len(rows) != 100_000 {
		t.Errorf("got %d rows", len(rows))
	}
}

func TestSplitKeepsDroppedRowsAndNothingElseDoes(t *testing.T) {
	c := open(t, memory.NewPool(1<<30))
	splits, err := create(t, c, 10).Splits(t.Context(), nil)
	check(t, err)
	check(t, c.DropTable(t.Context(), name))
	copied := connector.Split{Data: bytes.Clone(splits[0].Data)}
	runtime.GC()
	if s, err := c.lent.find(copied); err != nil || s.rows != 10 {
		t.Fatalf("while the split is held: %v", err)
	}
	runtime.KeepAlive(splits)
	runtime.GC()
	if _, err := c.lent.find(copied); !sqlerr.Is(err, sqlerr.SourceChanged) {
		t.Errorf("once the split is gone: %v", err)
	}
}

func TestInsertIntoReplacedTableFails(t *testing.T) {
	c := open(t, memory.NewPool(1<<30))
	w, err := create(t, c, 1).Insert(t.Context())
	check(t, errors.Join(err, push(w, 0, 5)))
	create(t, c, 2)
	if err := w.Commit(t.Context()); !sqlerr.Is(err, sqlerr.SourceChanged) || countRows(latest(t, c).segments) != 2 {
		t.Errorf("got %v", err)
	}
}

func TestStatistics(t *testing.T) {
	c := open(t, memory.NewPool(1<<30))
	w, err := create(t, c, 150_000).Insert(t.Context())
	check(t, errors.Join(err, push(w, 100_000, 200_000), w.Commit(t.Context())))
	stats, err := latest(t, c).Statistics(t.Context(), []string{"n", "s"})
	check(t, err)
	n, s := stats.Columns["n"], stats.Columns["s"]
	if stats.Rows != 250_000 || math.Abs(n.Distinct/200_000-1) > 0.1 || n.Min != types.IntValue(0) || n.Max != types.IntValue(199_999) {
		t.Errorf("%v rows, n: %+v", stats.Rows, n)
	}
	if s.Distinct != 9 || s.NullFraction != 0.1 || s.Min.Bytes != "1" || s.Max.Bytes != "9" {
		t.Errorf("s: %+v", s)
	}
}
