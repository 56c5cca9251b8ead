package coordinator

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"shoal/connectors/connector"
	"shoal/node/link"
)

func numbered(n int) []connector.Split {
	splits, _ := (&table{splits: n}).Splits(context.Background(), nil)
	return splits
}

func named(names ...string) (peers []link.Peer) {
	for _, name := range names {
		peers = append(peers, link.Peer{Name: name, Host: "host-" + name})
	}
	return peers
}

func ownersOf(splits []connector.Split, peers []link.Peer) map[string]string {
	owners := map[string]string{}
	for i, own := range place(splits, peers) {
		for _, split := range own {
			owners[split.Key] = peers[i].Name
		}
	}
	return owners
}

func TestPlacementIsEvenAndStable(t *testing.T) {
	splits := numbered(3000)
	before, after := ownersOf(splits, named("a", "b", "c")), ownersOf(splits, named("c", "d", "b", "a"))
	counts := map[string]int{}
	for key, owner := range after {
		if counts[owner]++; owner != "d" && owner != before[key] {
			t.Fatalf("split %s moved from %s to %s", key, before[key], owner)
		}
	}
	for _, peer := range named("a", "b", "c", "d") {
		if n := counts[peer.Name]; n < 650 || n > 850 {
			t.Errorf("peer %s has %d splits of 3000", peer.Name, n)
		}
	}
}

func TestPlacementPrefersHosts(t *testing.T) {
	splits := numbered(100)
	for i := range splits {
		splits[i].Hosts = []string{"elsewhere", "host-b", "host-c"}
	}
	if shares := place(splits, named("a", "b", "c")); len(shares[0]) > 0 || len(shares[1]) < 30 || len(shares[2]) < 30 {
		t.Errorf("the peers have %d, %d and %d splits", len(shares[0]), len(shares[1]), len(shares[2]))
	}
}

func TestDealGrantsEachSplitOnceInAnyOrderOfEvents(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		peers, splits := named("a", "b", "c", "d")[:1+r.IntN(4)], numbered(r.IntN(60))
		d, times := newDeal(len(peers)), map[string]int{}
		asking, done := make([]bool, len(peers)), make([]bool, len(peers))
		for step := 0; slices.Contains(done, false); step++ {
			switch peer := r.IntN(len(peers)); {
			case step > 10_000:
				t.Fatalf("seed %d: the deal does not end", seed)
			case !d.begun && r.IntN(4) == 0:
				d.begin(place(splits, peers))
			case r.IntN(20) == 0:
				d.expose(peer)
			case !asking[peer] && !done[peer]:
				asking[peer] = true
				d.want(peer, 1+r.IntN(8))
			}
			for _, g := range d.settle() {
				if !asking[g.peer] || len(g.splits) == 0 && !g.last {
					t.Fatalf("seed %d: needless grant %+v", seed, g)
				}
				asking[g.peer], done[g.peer] = false, g.last
				for _, split := range g.splits {
					times[split.Key]++
				}
			}
		}
		for _, split := range splits {
			if times[split.Key] != 1 {
				t.Fatalf("seed %d: split %s was granted %d times", seed, split.Key, times[split.Key])
			}
		}
	}
}

func TestSplitsAreRecordedBeforeTheyAreReadAndMostlyStayHome(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		var (
			e       *Execution
			started = make(chan struct{})
			strays  atomic.Int64
			owners  = ownersOf(numbered(300), c.peers[0].Peers())
		)
		scan := c.scan(&table{splits: 300, rows: 1, reading: func(_ context.Context, peer string, split int) error {
			<-started
			key := strconv.Itoa(split)
			if !slices.ContainsFunc(e.Splits(1, int(peer[0]-'a')), func(s connector.Split) bool { return s.Key == key }) {
				c.Errorf("peer %s reads split %d, which is not on record", peer, split)
			}
			if owners[key] != peer {
				strays.Add(1)
			}
			time.Sleep(time.Millisecond)
			return nil
		}})
		e = c.start(c.gather(scan), Options{})
		close(started)
		if c.values(e); strays.Load() > 30 {
			c.Errorf("%d splits of 300 were read away from home", strays.Load())
		}
	})
}

func TestInstantSplitsAreNotAllTakenByTheCoordinator(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		small := &table{splits: 30, rows: 1}
		if c.requireCount(c.gather(c.scan(small)), 30); len(small.read) != 3 {
			c.Errorf("splits by peer: %v", small.read)
		}
	})
}

func TestIdlePeersTakeWhatASlowOneHasNotBegun(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		big, began := &table{splits: 600, rows: 1}, time.Now()
		big.reading = func(_ context.Context, peer string, _ int) error {
			if time.Sleep(time.Millisecond); peer == "c" {
				time.Sleep(9 * time.Millisecond)
			}
			return nil
		}
		// The two healthy peers, with two cores each, would take 150 ms on their own.
		if c.requireCount(c.gather(c.scan(big)), 600); time.Since(began) > 170*time.Millisecond {
			c.Errorf("it took %v on the simulated clock, with splits by peer %v", time.Since(began), big.read)
		}
	})
}

func TestPeerThatIsLateToAScanLosesItsSplitsAfterAHeadStart(t *testing.T) {
	simulate(t, 2, func(c *cluster) {
		// Each peer builds from its own splits, so b comes late to the probe.
		build := c.scan(&table{splits: 20, rows: 1, reading: func(_ context.Context, peer string, _ int) error {
			if time.Sleep(time.Millisecond); peer == "b" {
				time.Sleep(time.Minute)
			}
			return nil
		}})
		probe := &table{splits: 40, rows: 1}
		if c.values(c.start(c.gather(c.join(c.scan(probe), build, 0)), Options{})); probe.read["a"] != 40 {
			c.Errorf("splits by peer: %v", probe.read)
		}
	})
}
