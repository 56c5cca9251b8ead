package e2e

import (
	"context"
	"fmt"
	"testing"

	"shoal/e2e/compare"
	"shoal/e2e/oracle"
	"shoal/e2e/servers"
)

// The planner takes both for large queries. The second returns 10^10 rows.
const (
	countPairs, pairsCount = "SELECT count(*) AS pairs FROM numbers a, numbers b WHERE b.n < 100 AND (a.n + b.n) % 100 = 0", "[[100000]]"
	allPairs               = "SELECT a.n, b.n FROM numbers a, numbers b"
)

// endless returns a query that visits 10^15 rows.
func endless(name string) string {
	return fmt.Sprintf("SELECT count(*) AS %s FROM numbers a, numbers b, numbers c WHERE (a.n * b.n + c.n) %% 7 = 3", name)
}

// begin runs a query in the background, and returns the channel of its rows or its error.
func begin(ctx context.Context, e compare.Engine, query string) <-chan string {
	outcome := make(chan string, 1)
	go func() {
		if result, err := e.Answer(ctx, query); err != nil {
			outcome <- err.Error()
		} else {
			outcome <- fmt.Sprint(result.Rows)
		}
	}()
	return outcome
}

func is(state string) func(string) bool { return func(s string) bool { return s == state } }

func awaitMetric(t *testing.T, p *servers.Peer, name string, want float64) {
	t.Helper()
	must(t, servers.Eventually(t.Context(), func(ctx context.Context) error {
		samples, err := p.Metrics(ctx)
		if got, ok := samples[name]; err == nil && (!ok || got != want) {
			return fmt.Errorf("%s of %s is %v, want %v", name, p.Name, got, want)
		}
		return err
	}))
}

func awaitRows(t *testing.T, e compare.Engine, query, want string) {
	t.Helper()
	must(t, servers.Eventually(t.Context(), func(ctx context.Context) error {
		if got := <-begin(ctx, e, query); got != want {
			return fmt.Errorf("%s\n got %s\nwant %s", query, got, want)
		}
		return nil
	}))
}

// attempts returns the query that lists the runs of the statements with a text.
func attempts(text string) string {
	return "SELECT peer, state, continued_on FROM system.runtime.queries WHERE query = " + oracle.Quote(text) + " ORDER BY query_id, attempt"
}

func TestAFullPeerQueues(t *testing.T) {
	peer := startMesh(t, 1, "--memory", "1GiB", "--max-running", "1", "--max-queued", "2").Peers[0]
	ctx, client := bounded(t), connect(t, peer, servers.CreateLake(shop(t)), servers.UseLake)
	kill := func(id string) { answer(t, client, "KILL QUERY "+oracle.Quote(id)) }

	first := begin(ctx, client, endless("hog"))
	hog := awaitQuery(t, client, endless("hog"), is("running"))
	second := begin(ctx, client, endless("waiter"))
	waiter := awaitQuery(t, client, endless("waiter"), is("queued"))
	third := begin(ctx, client, countPairs)
	awaitMetric(t, peer, `shoal_queries_queued{size="large"}`, 2)
	wantError(t, client, endless("refused"), "queue is full", "--max-queued")

	wantRows(t, client, "SELECT count(*) FROM orders", "[[3]]")
	wantRows(t, client, "SELECT count(*) FROM information_schema.tables WHERE table_schema = 'main'", "[[2]]")
	answer(t, client, "EXPLAIN "+countPairs)

	kill(waiter)
	wantText(t, <-second, "killed")
	wantError(t, connect(t, peer, servers.UseLake, "SET SESSION query_max_run_time = '1s'"), endless("late"), "longer than 1s")
	kill(hog)
	wantText(t, <-first, "killed")
	wantEqual(t, <-third, pairsCount)
}

// stall asks for a large result and reads none of it.
func stall(ctx context.Context, client *servers.Client, query string) error {
	info, err := client.Execute(ctx, query)
	if err == nil {
		_, err = client.Client.Client.DoGet(ctx, info.Endpoint[0].Ticket)
	}
	return err
}

func TestAClientThatStopsReading(t *testing.T) {
	for name, timeout := range map[string]string{"is_killed": "0", "times_out": "2s"} {
		t.Run(name, func(t *testing.T) {
			peer := startMesh(t, 1, "--memory", "1GiB", "--max-running", "1", "--client-timeout", timeout).Peers[0]
			client := connect(t, peer, servers.CreateLake(shop(t)), servers.UseLake, "SET SESSION column_cache = false")
			must(t, stall(bounded(t), client, allPairs))
			if timeout == "0" {
				id := awaitQuery(t, client, allPairs, is("running"))
				wantRows(t, client, countPairs, pairsCount) // in the slot that it lends
				answer(t, client, "KILL QUERY "+oracle.Quote(id))
			}
			awaitQuery(t, client, allPairs, is("canceled"))
			reason := answer(t, client, "SELECT error FROM system.runtime.queries WHERE query = "+oracle.Quote(allPairs))
			wantText(t, fmt.Sprint(reason.Rows), map[string]string{"0": "killed", "2s": "read none of the result for 2s"}[timeout])
			awaitMetric(t, peer, "shoal_memory_used_bytes", 0)
		})
	}
}

func TestAFullPeerPassesCoordinationOn(t *testing.T) {
	mesh := startMesh(t, 2, "--memory", "1GiB", "--max-running", "1")
	client := connect(t, mesh.Peers[0], servers.CreateLake(shop(t)), servers.UseLake, "SET SESSION distribute = 'never'")
	shell := remote(t, mesh.Peers[0].Address())
	wantRows(t, shell, countPairs+" -- calm", pairsCount)
	awaitRows(t, client, "SELECT load FROM system.runtime.nodes", "[[0] [0]]")
	begin(bounded(t), client, endless("hog"))
	awaitQuery(t, client, endless("hog"), is("running"))
	wantRows(t, shell, countPairs, pairsCount)
	wantRows(t, client, "SELECT peer, state FROM system.runtime.queries WHERE query LIKE '%AS pairs%' AND query NOT LIKE '%runtime%' ORDER BY created",
		`[["peer1" "FINISHED"] ["peer2" "FINISHED"]]`)
	awaitRows(t, connect(t, mesh.Peers[1]), "SELECT load FROM system.runtime.nodes ORDER BY name", "[[1] [0]]")
}
