// Package gossiptest helps tests run real peers on loopback.
package gossiptest

import (
	"context"
	"net"
	"strconv"
	"testing"
	"time"

	"shoal/gossip"
)

// Secret is the cluster secret of every [Config].
const Secret = "a cluster secret for tests, and long enough"

// patience only ends a test that would hang; nothing is timed against it.
const patience = time.Minute

// Config returns the config of a new peer, with ports and a data folder of its own.
func Config(t testing.TB, name string, join ...string) gossip.Config {
	t.Helper()
	port, err := gossip.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	return gossip.Config{Name: name, DataDir: t.TempDir(), Secret: Secret, Version: "test", Port: port, Join: join}
}

// Addr returns the HOST:PORT that names the peer.
func Addr(c gossip.Config) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(c.Port)) }

// Context ends with the test, or when the test is taken to have hung.
func Context(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

// AwaitState waits until mesh sees the named member in a state; "" means not at all.
func AwaitState(t testing.TB, mesh *gossip.Mesh, name string, state gossip.State) {
	t.Helper()
	Await(t, mesh, func(v *gossip.View) bool {
		member, _ := v.Member(name)
		return member.State == state
	})
}

// Await waits for a view that satisfies ok.
func Await(t testing.TB, mesh *gossip.Mesh, ok func(*gossip.View) bool) {
	t.Helper()
	ctx := Context(t)
	for view := mesh.View(); !ok(view); view = mesh.View() {
		select {
		case <-view.Changed():
		case <-ctx.Done():
			t.Fatalf("peer %s still sees %+v", mesh.Self().Name, view.Members)
		}
	}
}
