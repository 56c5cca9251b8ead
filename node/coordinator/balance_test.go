package coordinator

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"shoal/catalog/sqlerr"
	"shoal/planner/plan"
	"shoal/planner/stages"
)

func TestSplitsMostlyMeetTheSamePeerWhoeverCoordinates(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		var (
			readers sync.Map
			moved   atomic.Int64
		)
		query := c.query(c.gather(c.scan(&table{splits: 300, rows: 1, reading: func(_ context.Context, peer string, split int) error {
			if last, read := readers.Swap(split, peer); read && last != peer {
				moved.Add(1)
			}
			time.Sleep(time.Millisecond)
			return nil
		}})), Options{})
		for _, peer := range c.peers[:2] {
			c.values(c.startOn(peer, query))
		}
		if moved.Load() > 30 {
			c.Errorf("%d splits of 300 moved", moved.Load())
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

func TestPeerThatJoinsTakesWorkFromARunningQuery(t *testing.T) {
	simulate(t, 2, func(c *cluster) {
		big := &table{splits: 400, rows: 10, reading: pause(10 * time.Millisecond)}
		build := c.stage(c.scan(&table{splits: 4, rows: 1000}), spread, stages.Broadcast)
		e := c.start(c.gather(c.join(c.scan(big, 1), c.receive(build), 1), stages.RuntimeFilter{ID: 1, Whole: true}), guarded)
		time.Sleep(100 * time.Millisecond)
		c.add(c.network.Join("c"))
		if c.requireEachOnce(e, 4000); big.read["c"] < 100 || big.splitsRead() != 400 {
			c.Errorf("splits by peer: %v", big.read)
		}
	})
}

func TestDrainingPeerHandsItsSplitsOver(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		big := &table{splits: 600, rows: 10, reading: pause(10 * time.Millisecond)}
		e := c.start(c.gather(c.scan(big)), guarded)
		time.Sleep(100 * time.Millisecond)
		c.network.Drain("c")
		if c.requireEachOnce(e, 6000); big.read["c"] > 30 || big.splitsRead() != 600 {
			c.Errorf("splits by peer: %v", big.read)
		}
	})
}

func TestStragglerIsRaced(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		big := &table{splits: 60, rows: 10, reading: func(ctx context.Context, peer string, split int) error {
			if time.Sleep(time.Millisecond); peer == "c" {
				return block(ctx, peer, split)
			}
			return nil
		}}
		began := time.Now()
		if c.requireEachOnce(c.start(c.gather(c.receive(c.stage(c.scan(big), spread, stages.Shuffle))), guarded), 600); time.Since(began) > time.Second {
			c.Errorf("it took %v on the simulated clock", time.Since(began))
		}
	})
}

func TestNoRivalWinsOnceRowsHaveFlowed(t *testing.T) {
	simulate(t, 2, func(c *cluster) {
		// The straggler has put out rows and has a rival when the client comes, and would then be overtaken.
		var begun [40]atomic.Bool
		big := &table{splits: len(begun), rows: 2000}
		big.reading = func(_ context.Context, _ string, split int) error {
			if time.Sleep(time.Millisecond); begun[split].Swap(true) {
				time.Sleep(time.Second)
			}
			return nil
		}
		big.closing = func(peer string, _ int) error {
			if peer == "b" {
				time.Sleep(time.Minute)
			}
			return nil
		}
		e := c.start(c.gather(c.scan(big)), Options{Failover: true, HoldBack: 1 << 10})
		time.Sleep(500 * time.Millisecond)
		if c.requireEachOnce(e, big.splits*big.rows); big.splitsRead() == big.splits {
			c.Error("there was no rival")
		}
	})
}

func TestAReadThatALimitCutsShortIsNotDeclined(t *testing.T) {
	simulate(t, 1, func(c *cluster) {
		// As a driver does whose connection is closed under it.
		cut := &table{splits: 2, rows: 10, reading: func(ctx context.Context, _ string, split int) error {
			if split == 0 {
				return pause(time.Millisecond)(ctx, "", 0)
			}
			<-ctx.Done()
			return sqlerr.New(sqlerr.SourceFailed, "the connection is closed")
		}}
		c.requireCount(c.gather(c.node(&plan.Limit{Count: 5}, c.scan(cut))), 5)
	})
}

func TestSplitsThatAPeerCannotReadGoToOthers(t *testing.T) {
	unreadable := func(lacks func(peer string, split int) bool) func(string, int) error {
		return func(peer string, split int) error {
			if lacks(peer, split) {
				return sqlerr.New(sqlerr.SourceChanged, "split %d differs", split)
			}
			return nil
		}
	}
	for name, check := range map[string]func(string, int) error{
		"only one has the source": unreadable(func(peer string, _ int) bool { return peer != "b" }),
		"each has some splits":    unreadable(func(peer string, split int) bool { return int(peer[0]-'a') != split%3 }),
	} {
		for _, routing := range []stages.Routing{stages.Shuffle, stages.Stay} {
			t.Run(name+", "+routing.String(), func(t *testing.T) {
				simulate(t, 3, func(c *cluster) {
					atOnce := &table{splits: 30, rows: 10, reading: func(_ context.Context, peer string, split int) error { return check(peer, split) }}
					partWay := &table{splits: 30, rows: 3000, closing: check}
					for _, scanned := range []*table{atOnce, partWay} {
						c.requireEachOnce(c.start(c.gather(c.receive(c.stage(c.scan(scanned), spread, routing))), guarded), 30*scanned.rows)
					}
				})
			})
		}
	}
	eachSize(t, func(c *cluster) {
		lacking := &table{splits: 30, rows: 10, closing: unreadable(func(_ string, split int) bool { return split == 7 })}
		c.requireFailure(c.start(c.gather(c.scan(lacking)), guarded), sqlerr.SourceChanged, "split 7 differs")
	})
}
