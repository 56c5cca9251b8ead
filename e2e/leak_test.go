package e2e

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"

	"shoal/e2e/servers"
)

// A visit is one query by a client with a connection of its own, which is then closed without a word.
// It may pause to vary the moment of what it does next.
type visit func(ctx context.Context, c *servers.Client, pause func()) error

// spillingSort needs more than the test's --spill-above, and returns a megabyte.
const spillingSort = "SELECT a.n * 7919 % 5003 AS k, a.n, b.n FROM numbers a, numbers b WHERE b.n < 8 ORDER BY k"

const shuffledJoin = "SELECT count(*) FROM (SELECT a.n FROM numbers a JOIN numbers b ON a.n = b.n GROUP BY a.n)"

func answering(query, pattern string) visit {
	return func(ctx context.Context, c *servers.Client, _ func()) error {
		if got := <-begin(ctx, c, query); !strings.Contains(got, pattern) {
			return fmt.Errorf("%s: got %s, want %s", query, got, pattern)
		}
		return nil
	}
}

func vanishing(query string) visit {
	return func(ctx context.Context, c *servers.Client, pause func()) error {
		defer pause()
		return stall(ctx, c, query)
	}
}

func visits() []visit {
	return []visit{
		answering(sumNumbers, "[[12497500]]"),
		answering(shuffledJoin, "[[5000]]"),
		answering("SELECT sum(1 / (n - 4000)) FROM numbers", "division by zero"),
		answering("SELECT count(*) > 0 FROM (SELECT * FROM numbers a, numbers b LIMIT 5)", "[[true]]"),
		vanishing(allPairs),
		vanishing(shuffledJoin),
		vanishing(endless("vanished")),
		func(ctx context.Context, c *servers.Client, _ func()) error { // never asks for its result
			_, err := c.Execute(ctx, shuffledJoin)
			return err
		},
		func(ctx context.Context, c *servers.Client, _ func()) error { // vanishes in mid-result
			info, err := c.Execute(ctx, spillingSort)
			if err == nil {
				_, err = c.DoGet(ctx, info.Endpoint[0].Ticket)
			}
			return err
		},
		func(ctx context.Context, c *servers.Client, pause func()) error { // cancels
			info, err := c.Execute(ctx, endless("canceled"))
			if err != nil {
				return err
			}
			fetched := make(chan error, 1)
			go func() {
				_, err := c.Fetch(ctx, info)
				fetched <- err
			}()
			pause()
			if _, err := c.CancelFlightInfo(ctx, &flight.CancelFlightInfoRequest{Info: info}); err != nil {
				return err
			}
			if err := <-fetched; !strings.Contains(fmt.Sprint(err), "canceled by its client") {
				return fmt.Errorf("a canceled query ended with: %w", err)
			}
			return nil
		},
	}
}

// visitAll makes some visits, of all kinds and to all peers, several at a time.
func visitAll(t *testing.T, sessions []*servers.Client, mesh *servers.Mesh, count int) {
	const clients = 6
	var (
		made     atomic.Int64
		visiting sync.WaitGroup
	)
	kinds := visits()
	for range clients {
		visiting.Go(func() {
			for n := int(made.Add(1)); n <= count && !t.Failed(); n = int(made.Add(1)) {
				peer, random := n%len(sessions), rand.New(rand.NewPCG(uint64(n), 0))
				ctx, cancel := context.WithTimeout(t.Context(), hang)
				c, err := sessions[peer].Redial(mesh.Peers[peer].Address())
				if err == nil {
					err = errors.Join(kinds[n%len(kinds)](ctx, c, func() { time.Sleep(time.Duration(random.IntN(40)) * time.Millisecond) }), c.Close())
				}
				if cancel(); err != nil {
					t.Errorf("visit %d: %v", n, err)
				}
			}
		})
	}
	visiting.Wait()
}

// The metrics that are zero on an idle peer, and by how much others may grow.
// The heap holds the histories of queries and tasks, which fill up to their bounds.
var (
	idleAtZero = []string{
		"shoal_memory_used_bytes", "shoal_spill_bytes", "shoal_tasks_running", "shoal_queries_running", "shoal_peer_streams",
		`shoal_queries_admitted{size="large"}`, `shoal_queries_paused{size="large"}`, `shoal_queries_queued{size="large"}`,
		`shoal_queries_admitted{size="small"}`, `shoal_queries_paused{size="small"}`, `shoal_queries_queued{size="small"}`,
	}
	allowedGrowth = map[string]float64{"go_goroutines": 0, "process_open_fds": 0, "go_gc_heap_live_bytes": 8 << 20}
)

// awaitIdle returns a peer's metrics once it is idle, and within the allowed growth of any that came before.
func awaitIdle(t *testing.T, p *servers.Peer, before map[string]float64) (now map[string]float64) {
	t.Helper()
	must(t, servers.Eventually(t.Context(), func(context.Context) (err error) {
		if now, err = p.Metrics(t.Context()); err != nil {
			return err
		}
		check := func(name string, most float64) {
			if got, ok := now[name]; !ok || got > most {
				err = errors.Join(err, fmt.Errorf("%s of %s is %v (present: %t), want at most %v", name, p.Name, got, ok, most))
			}
		}
		for _, name := range idleAtZero {
			check(name, 0)
		}
		for name, growth := range allowedGrowth {
			if before != nil {
				check(name, before[name]+growth)
			}
		}
		return err
	}))
	return now
}

func TestNothingLeaks(t *testing.T) {
	count, err := strconv.Atoi(cmp.Or(os.Getenv("SHOAL_TEST_QUERIES"), "300"))
	must(t, err)
	t.Setenv("GOGC", "25") // the live heap is known only after a collection, which reading the metrics must then bring on
	mesh := startMesh(t, 3, "--memory", "1GiB", "--max-running", "2", "--client-timeout", "10s", "--spill-above", "65536")
	connect(t, mesh.Peers[0], servers.CreateLake(writeFiles(t, openDuckDB(t, "CREATE TABLE numbers AS SELECT n FROM range(5000) t(n)"))))
	var sessions []*servers.Client
	for _, p := range mesh.Peers {
		c := connect(t, p, servers.UseLake, "SET SESSION distribute = 'always'", "SET SESSION broadcast_limit = '1KiB'", "SET SESSION column_cache = false")
		wantRows(t, c, shuffledJoin, "[[5000]]") // so that all peers are connected
		sessions = append(sessions, c)
	}
	var before []map[string]float64
	for _, p := range mesh.Peers {
		// Collections fall within the login for the metrics, whose password hash is most of the live heap.
		for range 3 {
			awaitIdle(t, p, nil)
		}
		before = append(before, awaitIdle(t, p, nil))
	}

	visitAll(t, sessions, mesh, count)
	must(t, stall(bounded(t), sessions[0], "SELECT * FROM numbers a, numbers b WHERE b.n < 1000")) // and one that stays connected
	sorting, hangUp := context.WithCancel(bounded(t))
	defer hangUp()
	must(t, stall(sorting, sessions[1], "SELECT a.n + b.n + c.n FROM numbers a, numbers b, numbers c ORDER BY 1"))
	must(t, servers.Eventually(t.Context(), func(ctx context.Context) error {
		spilled := 0.0
		for _, p := range mesh.Peers {
			samples, _ := p.Metrics(ctx)
			spilled += samples["shoal_spill_bytes"]
		}
		if spilled == 0 {
			return errors.New("the sort does not spill")
		}
		return nil
	}))
	hangUp()

	for i, p := range mesh.Peers {
		after := awaitIdle(t, p, before[i])
		for _, name := range []string{"go_goroutines", "process_open_fds", "go_gc_heap_live_bytes", "process_resident_memory_bytes"} {
			t.Logf("%s: %s went from %.0f to %.0f", p.Name, name, before[i][name], after[name])
		}
	}
}
