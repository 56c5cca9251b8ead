//go:build unix

package e2e

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"shoal/e2e/compare"
	"shoal/e2e/oracle"
	"shoal/e2e/servers"
)

// slowQuery returns a query that visits 200 million pairs, and is told from others by its name.
func slowQuery(name string) string {
	return "SELECT count(*) AS " + name + " FROM numbers a, numbers b WHERE b.n < 2000 AND (a.n + b.n) % 10 = 3"
}

const slowAnswer = "[[20000000]]"

// wideQuery returns a query with rows of a kilobyte, in order.
func wideQuery(rows int) string {
	return fmt.Sprintf("SELECT n, concat('%s', CAST(n AS varchar)) AS wide FROM numbers WHERE n < %d ORDER BY n", strings.Repeat("x", 1000), rows)
}

func remote(t *testing.T, addresses string, flags ...string) servers.Remote {
	return servers.Remote{Binary: shoal(t), Servers: addresses, Flags: append([]string{"--catalog", "lake"}, flags...)}
}

// later starts a query, and returns a function that waits for its outcome.
func later(t *testing.T, e compare.Engine, query string) func() (compare.Result, error) {
	wait := sync.OnceValues(func() (compare.Result, error) { return e.Answer(bounded(t), query) })
	go func() { _, _ = wait() }()
	return wait
}

func isRunning(state string) bool { return state == "running" }

func awaitRunning(t *testing.T, p *servers.Peer, query string) (id string) {
	t.Helper()
	return awaitQuery(t, connect(t, p), query, isRunning)
}

// runsBesides counts the runs of a query that peers other than p have finished.
func runsBesides(t *testing.T, e compare.Engine, p *servers.Peer, query string) string {
	t.Helper()
	return answer(t, e, fmt.Sprintf("SELECT count(*) FROM system.runtime.queries WHERE state = 'FINISHED' AND query = %s AND peer <> '%s'",
		oracle.Quote(query), p.Name)).Rows[0][0].Text
}

func revive(t *testing.T, mesh *servers.Mesh, p *servers.Peer) {
	t.Helper()
	p.Kill()
	must(t, p.Start())
	must(t, mesh.Wait(bounded(t)))
}

func TestTheCommandOutlivesItsCoordinator(t *testing.T) {
	mesh := startLake(t, shop(t))
	first := mesh.Peers[0]
	kill := func() error { first.Kill(); return nil }
	for name, fault := range map[string]func() error{"killed": kill, "frozen": first.Freeze} {
		t.Run(name, func(t *testing.T) {
			defer revive(t, mesh, first)
			query := slowQuery(name)
			wait := later(t, remote(t, first.Address(), "--set", "distribute=never"), query) // it must learn of the others
			awaitRunning(t, first, query)
			must(t, fault())
			result, err := wait()
			must(t, err)
			wantEqual(t, result.Rows, slowAnswer)
			wantEqual(t, runsBesides(t, remote(t, mesh.Addresses()), first, query), "1") // the login passes the peer over too
		})
	}
	t.Run("not with failover off", func(t *testing.T) {
		defer revive(t, mesh, first)
		query := slowQuery("off")
		wait := later(t, remote(t, mesh.Addresses(), "--set", "failover=false"), query)
		awaitRunning(t, first, query)
		first.Kill()
		_, err := wait()
		wantText(t, fmt.Sprint(err), "does not answer")
	})
}

func TestAResultOutlivesItsCoordinatorUpToALimit(t *testing.T) {
	mesh := startLake(t, shop(t))
	// killAtFirstByte returns the size of the output, and the errors.
	killAtFirstByte := func(p *servers.Peer, query string) (int64, string) {
		var log strings.Builder
		cmd := remote(t, p.Address(), "--set", "distribute=never").Command(bounded(t))
		cmd.Stdin, cmd.Stderr = strings.NewReader(query), &log
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		_, err = out.Read(make([]byte, 1))
		must(t, err)
		p.Kill()
		size, err := io.Copy(io.Discard, out)
		must(t, err)
		if err := cmd.Wait(); (err != nil) != (log.Len() > 0) {
			t.Errorf("ended with %v and the errors %q", err, &log)
		}
		return size, log.String()
	}
	if size, log := killAtFirstByte(mesh.Peers[0], wideQuery(50_000)); size < 50_000_000 || log != "" {
		t.Errorf("got %d bytes and %q", size, log)
	}
	_, log := killAtFirstByte(mesh.Peers[1], "SELECT * FROM ("+wideQuery(100_000)+"), (VALUES 1, 2, 3)")
	wantText(t, log, "the result is lost")
}

// startEncryptedLake is startLake with TLS. It also returns the command as a client of the first peer.
func startEncryptedLake(t *testing.T, dir string) (*servers.Mesh, servers.Remote) {
	mesh, err := shoal(t).StartMesh(t.Context(), 0, "--memory", "1GiB", "--tls")
	must(t, err)
	t.Cleanup(func() { must(t, mesh.Close()) })
	var client servers.Remote
	for range 3 {
		p, err := mesh.NewPeer()
		must(t, err)
		must(t, p.Start())
		client = servers.Remote{Binary: shoal(t), Servers: p.Address(), Flags: []string{"--ca", p.Authority()}}
		must(t, servers.Eventually(t.Context(), func(ctx context.Context) error {
			_, err := client.Answer(ctx, "SELECT 1")
			return err
		}))
	}
	answer(t, client, servers.CreateLake(dir)+"; SELECT 1")
	return mesh, remote(t, mesh.Peers[0].Address(), client.Flags...)
}

func TestFailoverUnderTLS(t *testing.T) {
	mesh, client := startEncryptedLake(t, shop(t))
	query := slowQuery("encrypted")
	wait := later(t, client, query)
	awaitQuery(t, client, query, isRunning)
	mesh.Peers[0].Kill()
	result, err := wait()
	must(t, err)
	wantEqual(t, result.Rows, slowAnswer)
}
