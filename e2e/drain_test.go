package e2e

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"shoal/e2e/oracle"
	"shoal/e2e/servers"
)

func awaitExit(t *testing.T, p *servers.Peer) {
	t.Helper()
	must(t, servers.Eventually(t.Context(), func(context.Context) error {
		if p.Running() {
			return fmt.Errorf("%s is running", p.Name)
		}
		return nil
	}))
}

func drain(server, name string) call {
	return call{args: []string{"drain", name, "--server", server}, env: []string{"SHOAL_PASSWORD=" + servers.Password}}
}

func TestARollingRestartFailsNoQuery(t *testing.T) {
	mesh := startMesh(t, 3, "--memory", "1GiB")
	connect(t, mesh.Peers[0], servers.CreateLake(shop(t)))
	ctx, stop := context.WithCancel(bounded(t))
	var load sync.WaitGroup
	defer load.Wait()
	defer stop()

	// Each shell prefers another peer, and has reads, a change to its session and writes to do.
	answered := make([]atomic.Int64, len(mesh.Peers))
	for i, p := range mesh.Peers {
		round := fmt.Sprintf("SET SESSION distribute = 'always'; %s; CREATE OR REPLACE VIEW v%d AS SELECT n FROM numbers; SELECT sum(n) AS total FROM v%[2]d;", countPairs, i)
		const rounds = 2
		load.Go(func() {
			for ctx.Err() == nil {
				cmd := shoal(t).Command(bounded(t), csv("--server", p.Address()+","+mesh.Addresses(), "--catalog", "lake", strings.Repeat(round, rounds))...)
				var log strings.Builder
				cmd.Env, cmd.Stderr = append(cmd.Env, "SHOAL_PASSWORD="+servers.Password), &log
				if out, err := cmd.Output(); err != nil || string(out) != strings.Repeat("pairs\n100000\ntotal\n4999950000\n", rounds) {
					t.Errorf("a shell on %s: %v\n%s%s", p.Name, err, out, &log)
				}
				answered[i].Add(1)
			}
		})
	}
	awaitLoad := func() {
		for i := range answered {
			before := answered[i].Load()
			must(t, servers.Eventually(ctx, func(context.Context) error {
				if answered[i].Load() == before {
					return io.ErrNoProgress
				}
				return nil
			}))
		}
	}

	for i, halt := range []func(*servers.Peer){
		func(p *servers.Peer) { must(t, p.Stop()) },
		func(p *servers.Peer) { drain(mesh.Peers[0].Address(), p.Name).run(t) },
		func(p *servers.Peer) { drain(p.Address(), p.Name).run(t) },
	} {
		awaitLoad()
		p := mesh.Peers[i]
		halt(p)
		awaitExit(t, p)
		must(t, p.Start())
		must(t, mesh.Wait(ctx))
	}
	awaitLoad()
	// Nor did any need its failover.
	wantRows(t, connect(t, mesh.Peers[0]), "SELECT state, error FROM system.runtime.queries WHERE error_code IS NOT NULL", "[]")
}

func TestADrainWaitsForItsQueries(t *testing.T) {
	mesh := startMesh(t, 2, "--memory", "1GiB", "--drain-timeout", "1h")
	first, second := mesh.Peers[0], mesh.Peers[1]
	client, observer := connect(t, first, servers.CreateLake(shop(t)), servers.UseLake), connect(t, second)
	wrong := drain(second.Address(), "nobody")
	wrong.status = 1
	_, log := wrong.run(t)
	wantText(t, log, `no live peer is named "nobody"`)

	outcome := begin(bounded(t), client, endless("hog"))
	id := awaitQuery(t, observer, endless("hog"), is("running"))
	must(t, first.Terminate())
	awaitRows(t, observer, "SELECT state FROM system.runtime.members ORDER BY name", `[["draining"] ["alive"]]`)
	wantText(t, fmt.Sprint(first.Probe(bounded(t), "/readyz")), "503")
	wantRows(t, client, sumNumbers, numbersSum) // it can go nowhere else
	wantRows(t, remote(t, first.Address()), countPairs, pairsCount)
	wantRows(t, observer, attempts(countPairs), `[["peer2" "FINISHED" NULL]]`)

	answer(t, observer, "KILL QUERY "+oracle.Quote(id))
	wantText(t, <-outcome, "killed")
	awaitExit(t, first)
	awaitRows(t, observer, "SELECT state FROM system.runtime.members ORDER BY name", `[["left"] ["alive"]]`)

	begin(bounded(t), connect(t, second, servers.UseLake), endless("last"))
	awaitQuery(t, observer, endless("last"), is("running"))
	must(t, second.Terminate())
	awaitRows(t, observer, "SELECT state FROM system.runtime.members ORDER BY name", `[["left"] ["draining"]]`)
	must(t, second.Terminate())
	awaitExit(t, second)
}

func TestHistoryOutlivesCoordinators(t *testing.T) {
	mesh := startMesh(t, 3, "--memory", "1GiB", "--drain-timeout", "1s")
	first := mesh.Peers[0]
	client := connect(t, first, servers.CreateLake(shop(t)), servers.UseLake, "SET SESSION distribute = 'never'")
	wantRows(t, client, sumNumbers, numbersSum)

	// A query that outlasts a drain goes on elsewhere.
	ctx, hangUp := context.WithCancel(bounded(t))
	defer hangUp()
	begin(ctx, remote(t, first.Address()), endless("moved"))
	awaitQuery(t, client, endless("moved"), is("running"))
	must(t, first.Stop())
	observer := connect(t, mesh.Peers[1])
	awaitRows(t, observer, "SELECT a.state, b.state FROM system.runtime.queries a JOIN system.runtime.queries b "+
		"ON a.query_id = b.query_id AND a.continued_on = b.peer AND a.attempt = 1 AND b.attempt = 2", `[["LOST" "RUNNING"]]`)
	wantRows(t, observer, attempts(sumNumbers), `[["peer1" "FINISHED" NULL]]`)
	hangUp()

	// Nothing shows when a batch has been saved, except by then being there after a crash.
	orphan := 0
	must(t, servers.Eventually(t.Context(), func(ctx context.Context) error {
		orphan++
		query := endless(fmt.Sprint("orphan", orphan))
		must(t, first.Start())
		must(t, mesh.Wait(ctx))
		begin(ctx, connect(t, first, servers.UseLake), query)
		awaitQuery(t, observer, query, is("running"))
		time.Sleep(time.Duration(orphan) * time.Second)
		first.Kill()
		awaitRows(t, observer, "SELECT state FROM system.runtime.members WHERE name = 'peer1'", `[["failed"]]`)
		if got := <-begin(ctx, observer, attempts(query)); got != `[["peer1" "LOST" NULL]]` {
			return fmt.Errorf("the history of %s is %s", query, got)
		}
		return nil
	}))

	mesh.Peers[1].Kill()
	mesh.Peers[2].Kill()
	must(t, first.Start())
	awaitMetric(t, first, "shoal_peers", 1)
	wantRows(t, connect(t, first), attempts(sumNumbers), `[["peer1" "FINISHED" NULL]]`)
}
