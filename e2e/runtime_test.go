package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/flight"

	"shoal/e2e/compare"
	"shoal/e2e/oracle"
	"shoal/e2e/servers"
)

func TestRuntimeTables(t *testing.T) {
	mesh := startLake(t, shop(t))
	for _, p := range mesh.Peers {
		must(t, p.Probe(bounded(t), "/healthz"))
		wantCells(t, answer(t, connect(t, p), "SELECT * FROM system.runtime.nodes"), "peer1", "peer2", "peer3")
	}
	client := connect(t, mesh.Peers[0], servers.UseLake)
	wantRows(t, client, sumNumbers, numbersSum)
	awaitQuery(t, client, sumNumbers, func(state string) bool { return state == "finished" })
}

func TestCancellation(t *testing.T) {
	mesh := startLake(t, shop(t))
	client := connect(t, mesh.Peers[0], servers.UseLake, "SET SESSION distribute = 'always'")
	observer := connect(t, mesh.Peers[1])

	type running struct {
		id     string
		info   *flight.FlightInfo
		hangUp func()
	}
	for name, cancel := range map[string]func(*testing.T, running){
		"hanging_up": func(_ *testing.T, q running) { q.hangUp() },
		"KILL_QUERY": func(t *testing.T, q running) { answer(t, observer, "KILL QUERY "+oracle.Quote(q.id)) },
		"CancelFlightInfo": func(t *testing.T, q running) {
			_, err := client.CancelFlightInfo(bounded(t), &flight.CancelFlightInfoRequest{Info: q.info})
			must(t, err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			endless := endless(name)
			ctx, hangUp := context.WithCancel(bounded(t))
			defer hangUp()
			info, err := client.Execute(ctx, endless)
			must(t, err)
			outcome := make(chan error, 1)
			go func() {
				_, err := client.Fetch(ctx, info)
				outcome <- err
			}()

			id := awaitQuery(t, observer, endless, func(state string) bool { return state == "running" })
			must(t, servers.Eventually(ctx, func(ctx context.Context) error {
				tasks, err := client.Answer(ctx, "SELECT * FROM system.runtime.tasks WHERE query_id = "+oracle.Quote(id))
				if err == nil && len(tasks.Rows) == 0 {
					return fmt.Errorf("query %s has no tasks", id)
				}
				return err
			}))
			cancel(t, running{id, info, hangUp})
			awaitQuery(t, observer, endless, func(state string) bool { return state != "running" && state != "finished" })
			wantText(t, fmt.Sprint(<-outcome), "cancel|kill")
			wantRows(t, client, sumNumbers, numbersSum)
		})
	}
	for _, p := range mesh.Peers {
		awaitMetric(t, p, "shoal_tasks_running", 0)
		must(t, p.Stop())
	}
}

// awaitQuery waits until the query with the given text is in an accepted state, and returns its id.
func awaitQuery(t *testing.T, client compare.Engine, text string, accept func(state string) bool) (id string) {
	t.Helper()
	must(t, servers.Eventually(t.Context(), func(ctx context.Context) error {
		found, err := client.Answer(ctx, "SELECT query_id, state FROM system.runtime.queries WHERE query = "+oracle.Quote(text))
		if err != nil {
			return err
		}
		if len(found.Rows) != 1 || !accept(strings.ToLower(found.Rows[0][1].Text)) {
			return fmt.Errorf("system.runtime.queries has %v for %s", found.Rows, text)
		}
		id = found.Rows[0][0].Text
		return nil
	}))
	return id
}
