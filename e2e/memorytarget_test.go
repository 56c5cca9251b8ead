package e2e

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"shoal/e2e/oracle"
	"shoal/e2e/servers"
	"shoal/e2e/tpc"
)

// The target at scale 10. At another scale the limit is in proportion, and the process may exceed it by as much.
const (
	targetScale    = 10
	targetMemory   = 512 << 20
	targetResident = 700_000_000
)

func TestMemoryTarget(t *testing.T) {
	scale, err := strconv.ParseFloat(os.Getenv("SHOAL_MEMORY_SCALE"), 64)
	if err != nil {
		t.Skip("this is the long run of `task memory`")
	}
	w, err := tpc.DS.Open(t.Context(), scale, oracle.Config{Memory: "3GiB"})
	must(t, err)
	t.Cleanup(func() { must(t, w.Close()) })
	limit := int64(targetMemory * scale / targetScale)
	peer := startMesh(t, 1, "--memory", fmt.Sprint(limit, "B")).Peers[0]
	client := connect(t, peer, servers.CreateLake(w.Dir), servers.UseLake)

	bounded := func(name string, test func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			test(t)
			peak, err := peer.PeakResident()
			must(t, err)
			if t.Logf("peak resident memory: %d MB", peak/1e6); peak >= limit+targetResident-targetMemory {
				t.Error("that is too much")
			}
		})
	}
	check := func(t *testing.T, client *servers.Client, q tpc.Query) {
		want, err := w.Expect(t.Context(), q)
		must(t, err)
		got, err := client.Answer(t.Context(), q.Text)
		must(t, err)
		must(t, want.Check(got))
	}
	for _, q := range w.Queries {
		bounded(q.Name, func(t *testing.T) { check(t, client, q) })
	}
	bounded("together", func(t *testing.T) {
		var running sync.WaitGroup
		for _, number := range []int{4, 23, 51, 67, 78, 97} { // the hungriest
			q, client := w.Queries[number-1], connect(t, peer, servers.UseLake)
			running.Go(func() { t.Run(q.Name, func(t *testing.T) { check(t, client, q) }) })
		}
		running.Wait()
	})

	// Every sale gets a key of its own, so long that the keys alone are ten times the limit.
	var rows, tickets int64
	must(t, w.DuckDB.QueryRowContext(t.Context(), "SELECT count(*), sum(ss_ticket_number)::bigint FROM store_sales").Scan(&rows, &tickets))
	const key = "CAST(ss_item_sk AS varchar) || '/' || CAST(ss_ticket_number AS varchar)"
	width := 10*limit/rows + 1
	sales := fmt.Sprintf("(SELECT substr(%s || '%s', 1, %d) AS key, ss_ticket_number AS ticket FROM store_sales)", key, strings.Repeat(".", int(width)), width)
	bounded("aggregation", func(t *testing.T) {
		query := "SELECT count(*), max(n), sum(length(key)), sum(total) FROM (SELECT key, count(*) AS n, sum(ticket) AS total FROM " + sales + " GROUP BY key)"
		got, err := client.Answer(t.Context(), query)
		must(t, err)
		wantEqual(t, got.Rows, fmt.Sprint([][]int64{{rows, 1, rows * width, tickets}}))
	})
	bounded("sort", func(t *testing.T) {
		count, sum := readAscending(t, client, "SELECT key, ticket FROM "+sales+" ORDER BY key")
		wantEqual(t, []int64{count, sum}, fmt.Sprint([]int64{rows, tickets}))
	})
}

// readAscending streams a result whose first column, a text, must ascend strictly.
// It returns the number of rows and the sum of the second column, a bigint.
func readAscending(t *testing.T, client *servers.Client, query string) (rows, sum int64) {
	t.Helper()
	info, err := client.Execute(t.Context(), query)
	must(t, err)
	reader, err := client.DoGet(t.Context(), info.Endpoint[0].Ticket)
	must(t, err)
	defer reader.Release()
	var last []byte
	for reader.Next() {
		keys, numbers := reader.RecordBatch().Column(0).(*array.String), reader.RecordBatch().Column(1).(*array.Int64)
		for i := range keys.Len() {
			if keys.Value(i) <= string(last) {
				t.Fatalf("row %d is %q, after %q", rows, keys.Value(i), last)
			}
			last, rows, sum = append(last[:0], keys.Value(i)...), rows+1, sum+numbers.Value(i)
		}
	}
	must(t, reader.Err())
	return rows, sum
}
