package coordinator

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"shoal/catalog/sqlerr"
	"shoal/gossip"
	"shoal/node/link"
	"shoal/planner/plan"
	"shoal/planner/stages"
)

func joinOnLoopback(t testing.TB, names ...string) (*cluster, []*gossip.Mesh) {
	c, secret := &cluster{TB: t}, gossip.NewSecret()
	var (
		meshes []*gossip.Mesh
		seeds  []string
	)
	for _, name := range names {
		port, err := gossip.FreePort()
		if err != nil {
			t.Fatal(err)
		}
		mesh, err := gossip.Join(t.Context(), gossip.Config{Name: name, Secret: secret, Bind: "127.0.0.1", Port: port, Join: seeds})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = mesh.Close() })
		meshes, seeds = append(meshes, mesh), append(seeds, fmt.Sprint("127.0.0.1:", port))
		c.add(link.Gossip(mesh))
	}
	return c, meshes
}

func TestOverRealPeers(t *testing.T) {
	c, meshes := joinOnLoopback(t, "a", "b", "c")
	if peers := c.peers[0].Peers(); len(peers) != 3 || peers[1].Host != "127.0.0.1" {
		t.Fatalf("the peers are %v", peers)
	}

	big := &table{splits: 150, rows: 20_000, reading: pause(time.Millisecond)}
	probe := c.stage(c.scan(big, 1), spread, stages.Shuffle)
	build := c.stage(c.scan(&table{splits: 20, rows: 100_000}), spread, stages.Shuffle)
	c.requireCount(c.gather(c.join(c.receive(probe), c.receive(build), 1), stages.RuntimeFilter{ID: 1}), 2_000_000)
	c.requireFilter(big, 3, 2_000_000)
	t.Log("splits by peer:", big.read)

	c.requireCount(c.node(&plan.Limit{Count: 10}, c.gather(c.scan(&table{splits: 100_000, rows: 20_000}))), 10)

	kill := sync.OnceValue(meshes[2].Close)
	doomed := &table{splits: 60, reading: func(ctx context.Context, peer string, split int) error {
		if peer == "c" {
			_ = kill()
		}
		return block(ctx, peer, split)
	}}
	c.requireFailure(c.start(c.gather(c.scan(doomed)), Options{}), sqlerr.PeerLost, "lost peer c")

	for _, peer := range c.peers {
		peer.Close()
	}
	c.requireIdle()
}

func BenchmarkShuffleOverRealPeers(b *testing.B) {
	c, _ := joinOnLoopback(b, "a", "b", "c")
	for _, splits := range []int{3, 300} {
		b.Run(fmt.Sprint(splits, " splits"), func(b *testing.B) {
			big := &table{splits: splits, rows: splits * 100}
			query := c.query(c.gather(c.count(c.receive(c.stage(c.scan(big), spread, stages.Shuffle)))), Options{})
			for b.Loop() {
				e, err := c.peers[0].Start(b.Context(), query)
				if err != nil {
					b.Fatal(err)
				}
				c.values(e)
			}
			b.ReportMetric(float64(big.read["a"])/float64(big.splitsRead()), "coordinator's-share")
		})
	}
}
