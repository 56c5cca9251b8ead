package coordinator

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"shoal/catalog/sqlerr"
	"shoal/node/link"
	"shoal/planner/plan"
	"shoal/planner/stages"
)

func (c *cluster) requireFailure(e *Execution, code sqlerr.Code, text string) {
	c.Helper()
	_, err := drain(e)
	if failure, ok := errors.AsType[*sqlerr.Error](err); !ok || failure.Code != code || !strings.Contains(failure.Msg, text) {
		c.Errorf("got %#v, want code %s and %q", err, code, text)
	}
}

// stuck starts a query whose scans never end, and waits until all have begun.
func (c *cluster) stuck() *Execution {
	shuffled := c.stage(c.scan(&table{splits: 50, reading: block}), spread, stages.Shuffle)
	e := c.start(c.gather(c.receive(shuffled)), Options{})
	synctest.Wait()
	return e
}

func TestFirstFailureIsTheQuerysError(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		for _, culprit := range []string{"a", "c"} {
			for _, failure := range []struct {
				fail func() error
				code sqlerr.Code
				text string
			}{
				{func() error { return sqlerr.New(sqlerr.DivisionByZero, "by zero \xff") }, sqlerr.DivisionByZero, "by zero \xff"},
				{func() error { return sqlerr.New(sqlerr.CorruptData, "damaged") }, sqlerr.CorruptData, "damaged (on peer " + culprit},
				{func() error { panic("boom") }, sqlerr.Internal, "boom (on peer " + culprit},
			} {
				shuffled := c.stage(c.scan(&table{splits: 50, reading: func(ctx context.Context, peer string, split int) error {
					if peer != culprit {
						return block(ctx, peer, split)
					}
					return failure.fail()
				}}), spread, stages.Shuffle)
				c.requireFailure(c.start(c.gather(c.receive(shuffled)), Options{}), failure.code, failure.text)
			}
		}
		c.requireCount(c.gather(c.scan(&table{splits: 9, rows: 10})), 90)
	})
}

func TestListingMayFailOrPanic(t *testing.T) {
	eachSize(t, func(c *cluster) {
		missing := &table{splits: 3, listing: func(context.Context) error { return sqlerr.New(sqlerr.FileNotFound, "gone") }}
		c.requireFailure(c.start(c.gather(c.scan(missing)), Options{}), sqlerr.FileNotFound, "gone")
		broken := &table{listing: func(context.Context) error { panic("boom") }}
		c.requireFailure(c.start(c.gather(c.scan(broken)), Options{}), sqlerr.Internal, "boom")
	})
}

func TestMemoryLimitFailsOnlyItsQuery(t *testing.T) {
	eachSize(t, func(c *cluster) {
		build := c.stage(c.scan(&table{splits: 40, rows: 50_000}), spread, stages.Broadcast)
		e := c.start(c.gather(c.join(c.scan(&table{splits: 1, rows: 1}), c.receive(build), 0)), Options{MemoryLimit: 4 << 20})
		c.requireFailure(e, sqlerr.OutOfMemory, "out of memory")
	})
}

func TestPlanThatWouldLoseRowsIsRefused(t *testing.T) {
	simulate(t, 2, func(c *cluster) {
		for _, routing := range []stages.Routing{stages.Shuffle, stages.Stay} {
			query := c.query(c.receive(c.stage(c.scan(&table{}), spread, routing)), Options{})
			if _, err := c.peers[0].Start(c.Context(), query); !sqlerr.Is(err, sqlerr.Internal) {
				c.Errorf("%s: %v", routing, err)
			}
		}
	})
}

func TestCancellationReachesEveryPeer(t *testing.T) {
	eachSize(t, func(c *cluster) {
		e := c.stuck()
		time.AfterFunc(time.Second, func() { e.Cancel(nil) })
		c.requireFailure(e, sqlerr.QueryCanceled, "canceled")

		e = c.stuck()
		e.Cancel(sqlerr.New(sqlerr.LimitExceeded, "too slow"))
		c.requireFailure(e, sqlerr.LimitExceeded, "too slow")

		e = c.stuck()
		e.Close()
		c.requireFailure(e, sqlerr.QueryCanceled, "canceled")

		ctx, cancel := context.WithTimeout(c.Context(), time.Second)
		defer cancel()
		e, _ = c.peers[0].Start(ctx, c.query(c.gather(c.scan(&table{splits: 9, reading: block})), Options{}))
		c.requireFailure(e, sqlerr.QueryCanceled, "canceled")
	})
}

func TestWithoutFailoverALostPeerFailsTheQueryAtOnce(t *testing.T) {
	for name, lose := range map[string]func(c *cluster){
		"crashed":        func(c *cluster) { c.network.Crash("b") },
		"silent":         func(c *cluster) { c.network.DeclareDead("b") },
		"closed":         func(c *cluster) { c.peers[1].Close() },
		"pages broken":   func(c *cluster) { c.network.Break("b", link.PageProtocol) },
		"control broken": func(c *cluster) { c.network.Break("b", link.ControlProtocol) },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, 3, func(c *cluster) {
				e, began := c.stuck(), time.Now()
				lose(c)
				if c.requireFailure(e, sqlerr.PeerLost, "lost peer"); time.Since(began) > 0 {
					c.Errorf("it took %v", time.Since(began))
				}
			})
		})
	}
}

func TestUnreachablePeerIsLostAndDeadOneIsLeftOut(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		c.network.Crash("c")
		c.requireFailure(c.start(c.gather(c.scan(&table{splits: 9})), Options{}), sqlerr.PeerLost, "lost peer c")
		c.network.DeclareDead("c")
		c.requireCount(c.gather(c.scan(&table{splits: 9, rows: 10})), 90)
	})
}

func TestLostCoordinatorEndsItsTasks(t *testing.T) {
	for name, lose := range map[string]func(c *cluster){
		"crashed": func(c *cluster) { c.network.Crash("a") },
		"silent":  func(c *cluster) { c.network.DeclareDead("a") },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, 3, func(c *cluster) {
				e := c.stuck()
				defer e.Close()
				lose(c)
				synctest.Wait()
				(&cluster{TB: c, peers: c.peers[1:], pools: c.pools[1:]}).requireIdle()
			})
		})
	}
}

func TestWithoutFailoverAFaultAtAnyMomentGivesTheRightRowsOrAnError(t *testing.T) {
	succeeded := 0
	for seed := range uint64(150) {
		simulate(t, 3, func(c *cluster) {
			r := rand.New(rand.NewPCG(seed, 0))
			slow := func(splits int, filters ...plan.FilterID) *plan.Node {
				scan := c.scan(&table{splits: splits, rows: 900, reading: pause(time.Millisecond)}, filters...)
				return c.receive(c.stage(scan, spread, stages.Shuffle))
			}
			e := c.start(c.count(c.gather(c.join(slow(40, 1), slow(20), 1), stages.RuntimeFilter{ID: 1})), Options{})
			victim, protocol := string(rune('a'+r.IntN(3))), []string{link.ControlProtocol, link.PageProtocol, ""}[r.IntN(3)]
			fault := time.AfterFunc(time.Duration(r.IntN(14))*time.Millisecond, func() { c.network.Break(victim, protocol) })
			defer fault.Stop()
			if values, err := drain(e); err == nil && len(values) == 1 && values[0] == 18_000 {
				succeeded++
			} else if !sqlerr.Is(err, sqlerr.PeerLost) {
				c.Errorf("seed %d: got %v, %v", seed, values, err)
			}
			time.Sleep(time.Millisecond) // for the splits that were being read
		})
	}
	if succeeded == 0 || succeeded > 100 {
		t.Errorf("%d queries succeeded: the faults do not cover a query's life", succeeded)
	}
}
