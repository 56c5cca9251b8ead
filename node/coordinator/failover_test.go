package coordinator

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"shoal/catalog/sqlerr"
	"shoal/node/link"
	"shoal/node/worker"
	"shoal/operators/expr"
	"shoal/operators/spill"
	"shoal/planner/plan"
	"shoal/planner/stages"
)

var (
	seeds     = flag.Uint64("seeds", 120, "how many random histories of faults to try")
	firstSeed = flag.Uint64("first-seed", 0, "the first of them")
)

var guarded = Options{Failover: true, HoldBack: 64 << 20}

func (c *cluster) requireEachOnce(e *Execution, n int) {
	c.Helper()
	values := c.values(e)
	slices.Sort(values)
	c.requireAscending(values, n)
}

// starJoin scans a table for a second on three peers, and shuffles it.
func (c *cluster) starJoin() (query Query, facts *table) {
	facts = &table{splits: 600, rows: 10, reading: pause(10 * time.Millisecond)}
	build := c.stage(c.scan(&table{splits: 6, rows: 1000}), spread, stages.Broadcast)
	joined := c.stage(c.join(c.scan(facts, 1), c.receive(build), 1), spread, stages.Shuffle, stages.RuntimeFilter{ID: 1, Whole: true})
	query = c.query(c.gather(c.receive(joined)), guarded)
	query.Basis = "same"
	return query, facts
}

// requireOnlyLostWorkRedone checks a star join that lost a peer when it was nine tenths done.
func (c *cluster) requireOnlyLostWorkRedone(e *Execution, facts *table, lost string) {
	c.Helper()
	began := time.Now()
	c.requireEachOnce(e, 6000)
	facts.mu.Lock()
	defer facts.mu.Unlock()
	read := -facts.read[lost]
	for _, n := range facts.read {
		read += n
	}
	// The two that are left share its 180 splits and the last 60.
	if read != 600 || time.Since(began) > 650*time.Millisecond {
		c.Errorf("the rest took %v on the simulated clock, with splits by peer %v", time.Since(began), facts.read)
	}
}

func TestLostWorkerCostsOnlyItsOwnSplits(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		query, facts := c.starJoin()
		e := c.startOn(c.peers[0], query)
		time.Sleep(900 * time.Millisecond)
		c.network.Crash("c")
		c.requireOnlyLostWorkRedone(e, facts, "c")
	})
}

func TestSurvivorsShareALostSlot(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		probe := c.shuffled(c.scan(&table{splits: 60, rows: 1000, reading: pause(10 * time.Millisecond)}, 1))
		e := c.start(c.gather(c.join(probe, c.shuffled(c.scan(&table{splits: 6, rows: 9000})), 1), stages.RuntimeFilter{ID: 1}), guarded)
		time.Sleep(50 * time.Millisecond)
		c.network.Crash("c")
		c.requireEachOnce(e, 54_000)
		joined := int64(0)
		for _, task := range c.peers[0].Tasks() {
			if task.Stage == 2 && task.State == worker.Finished {
				joined += task.Rows
			}
		}
		if joined < 25_000 || joined > 29_000 {
			c.Errorf("one of two survivors joined %d rows of 54000", joined)
		}
	})
}

// orphanedStarJoin runs a star join on peer a, which crashes when it is nine tenths done.
func (c *cluster) orphanedStarJoin() (Query, *table) {
	query, facts := c.starJoin()
	first := c.startOn(c.peers[0], query)
	time.Sleep(900 * time.Millisecond)
	c.network.Crash("a")
	first.Close()
	return query, facts
}

func TestStandbyAdoptsTheWorkOfALostCoordinator(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		query, facts := c.orphanedStarJoin()
		e := c.startOn(c.peers[1], query)
		if c.requireOnlyLostWorkRedone(e, facts, "a"); !e.Adopted() {
			c.Error("the execution does not say that it adopted")
		}
	})
}

func TestWorkIsNotAdoptedOnAnotherBasis(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		query, facts := c.orphanedStarJoin()
		query.Basis = "changed"
		before := facts.splitsRead()
		if c.requireEachOnce(c.startOn(c.peers[1], query), 6000); facts.splitsRead() < before+600 {
			c.Errorf("only %d splits were read anew", facts.splitsRead()-before)
		}
	})
}

func TestFilterOfRowsThatVaryIsMadeAgainWithThem(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		// The coordinator alone is fast, so its splits come first; after it is lost, others do.
		keys := &table{splits: 60, rows: 2000, reading: func(_ context.Context, peer string, _ int) error {
			if peer != "a" {
				time.Sleep(10 * time.Millisecond)
			}
			return nil
		}}
		first := c.stage(c.node(&plan.Limit{Count: 5000}, c.gather(c.scan(keys))), single, stages.Shuffle)
		probe := c.shuffled(c.scan(&table{splits: 60, rows: 2000, reading: pause(100 * time.Millisecond)}, 1))
		query := c.query(c.count(c.gather(c.join(probe, c.receive(first), 1), stages.RuntimeFilter{ID: 1, Varies: true})), guarded)
		query.Basis = "same"
		lost := c.startOn(c.peers[0], query)
		time.Sleep(500 * time.Millisecond)
		c.network.Crash("a")
		lost.Close()
		if got := c.values(c.startOn(c.peers[1], query)); !slices.Equal(got, []int64{5000}) {
			c.Errorf("counted %v", got)
		}
	})
}

func TestLossAfterRowsHaveFlowedIsAnError(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		e := c.start(c.gather(c.scan(&table{splits: 600, rows: 5000, reading: pause(10 * time.Millisecond)})), Options{Failover: true, HoldBack: 1 << 20})
		if _, err := e.Next(c.Context()); err != nil || e.Whole() {
			c.Fatalf("the first rows did not come before the last: %v", err)
		}
		c.network.Crash("c")
		c.requireFailure(e, sqlerr.ResultLost, "after the first rows")
	})
}

func TestPastTheCapOnRetentionTheQueryStartsOver(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		big := &table{splits: 90, rows: 20_000, reading: pause(10 * time.Millisecond)}
		counts := c.gather(c.count(c.receive(c.stage(c.scan(big), spread, stages.Shuffle))))
		e := c.start(counts, Options{Failover: true, HoldBack: 1 << 20, MemoryLimit: 8 << 20})
		time.Sleep(125 * time.Millisecond)
		c.network.Crash("c")
		rows := int64(0)
		for _, count := range c.values(e) {
			rows += count
		}
		if rows != 90*20_000 || big.read["a"]+big.read["b"] < 120 {
			c.Errorf("counted %d rows, with splits by peer %v", rows, big.read)
		}
	})
}

func TestPagesThatPileUpGoToDisk(t *testing.T) {
	simulate(t, 0, func(c *cluster) {
		c.spill = spill.NewStore(t.TempDir(), 1<<30)
		c.add(c.network.Join("a"))
		c.add(c.network.Join("b"))
		// One reader of the stage waits, for a table that takes a minute, while the other reads it all.
		shared := c.stage(c.scan(&table{splits: 40, rows: 50_000}), spread, stages.Shuffle)
		late := c.stage(c.scan(&table{splits: 1, rows: 10, listing: func(ctx context.Context) error { return pause(time.Minute)(ctx, "", 0) }}), spread, stages.Broadcast)
		joined := c.gather(c.join(c.receive(shared), c.receive(late), 0))
		total := c.gather(c.count(c.receive(shared)))
		e := c.start(c.union(joined, total), Options{MemoryLimit: 4 << 20})
		time.Sleep(time.Minute - time.Second)
		if c.spill.Used() == 0 {
			c.Error("nothing has spilled")
		}
		if values := c.values(e); len(values) != 12 {
			c.Errorf("got %v", values)
		}
		if time.Sleep(time.Second); c.spill.Used() != 0 {
			c.Errorf("%d spilled bytes are left", c.spill.Used())
		}
	})
}

// A shape makes a plan over tables from slow, and says how many rows it has.
// Unless they vary, those count up from 0.
type shape func(c *cluster, slow func(splits int) *table) (root *plan.Node, rows int)

const shapeRows = 1100 // in a split: enough for a page of its own

func (c *cluster) shuffled(root *plan.Node, filters ...stages.RuntimeFilter) *plan.Node {
	return c.receive(c.stage(root, spread, stages.Shuffle, filters...))
}

func selfJoin(live bool) shape {
	return func(c *cluster, slow func(int) *table) (*plan.Node, int) {
		t := slow(20)
		t.live = live
		shared := c.stage(c.scan(t), spread, stages.Stay)
		passed := c.stage(c.receive(shared), spread, stages.Stay)
		build := c.stage(c.receive(passed), spread, stages.Broadcast)
		// The probe waits for a table of its own, so that the build may be long done.
		gate := c.stage(c.count(c.gather(c.scan(slow(10)))), single, stages.Broadcast)
		probe := c.shuffled(c.node(&plan.Join{}, c.receive(shared), c.receive(gate)))
		return c.gather(c.join(probe, c.receive(build), 0)), 20 * shapeRows
	}
}

var shapes = []shape{
	func(c *cluster, slow func(int) *table) (*plan.Node, int) {
		return c.gather(c.scan(slow(30))), 30 * shapeRows
	},
	func(c *cluster, slow func(int) *table) (*plan.Node, int) {
		build := c.stage(c.scan(slow(10)), spread, stages.Broadcast)
		return c.gather(c.shuffled(c.join(c.scan(slow(30), 1), c.receive(build), 1), stages.RuntimeFilter{ID: 1, Whole: true})), 10 * shapeRows
	},
	func(c *cluster, slow func(int) *table) (*plan.Node, int) {
		return c.gather(c.join(c.shuffled(c.scan(slow(30), 1)), c.shuffled(c.scan(slow(10))), 1), stages.RuntimeFilter{ID: 1}), 10 * shapeRows
	},
	selfJoin(false),
	selfJoin(true),
	func(c *cluster, slow func(int) *table) (*plan.Node, int) { // a filter of whichever rows come first
		first := c.stage(c.node(&plan.Limit{Count: 5000}, c.gather(c.scan(slow(30)))), single, stages.Shuffle)
		return c.gather(c.join(c.shuffled(c.scan(slow(30), 1)), c.receive(first), 1), stages.RuntimeFilter{ID: 1, Varies: true}), 5000
	},
	func(c *cluster, slow func(int) *table) (*plan.Node, int) { // tasks that end with splits unread
		return c.node(&plan.Limit{Count: 5000}, c.gather(c.node(&plan.Limit{Count: 5000}, c.scan(slow(60))))), 5000
	},
	func(c *cluster, slow func(int) *table) (*plan.Node, int) { // one of a task's two scans is not needed
		empty := slow(10)
		empty.rows = 0
		none := c.join(c.scan(slow(30), 1), c.receive(c.stage(c.scan(empty), spread, stages.Broadcast)), 1)
		return c.gather(c.union(none, c.scan(slow(30))), stages.RuntimeFilter{ID: 1, Whole: true}), 30 * shapeRows
	},
	func(c *cluster, slow func(int) *table) (*plan.Node, int) { // a filter whose target is not below its join
		first := c.stage(c.node(&plan.Limit{Count: 5000}, c.gather(c.scan(slow(20)))), single, stages.Broadcast)
		left := c.shuffled(c.join(c.scan(slow(20), 1), c.receive(first), 1), stages.RuntimeFilter{ID: 1, Whole: true, Varies: true})
		return c.gather(c.join(left, c.shuffled(c.scan(slow(20), 1)), 0)), 5000
	},
	func(c *cluster, slow func(int) *table) (*plan.Node, int) { // the same, in parts
		left := c.shuffled(c.join(c.shuffled(c.scan(slow(20), 1)), c.shuffled(c.scan(slow(10))), 1), stages.RuntimeFilter{ID: 1})
		return c.gather(c.join(left, c.shuffled(c.scan(slow(20), 1)), 0)), 10 * shapeRows
	},
}

// union has the first column of each input.
func (c *cluster) union(a, b *plan.Node) *plan.Node {
	return c.node(&plan.Union{Columns: a.Columns()[:1], From: [][]expr.Column{a.Columns()[:1], b.Columns()[:1]}}, a, b)
}

// A storm is a seeded series of faults.
type storm struct {
	*cluster
	mu      sync.Mutex
	random  *rand.Rand
	crashed []bool // by peer
	slow    string
	blind   string // a peer that cannot read every third split
}

func (s *storm) intN(n int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.random.IntN(n)
}

// delay is mostly short, and now and then as long as the query.
func (s *storm) delay() time.Duration {
	return time.Duration(s.intN(1<<s.intN(8))) * 50 * time.Microsecond
}

func (s *storm) table(splits int) *table {
	blindAt := func(at int) func(string, int) error {
		return func(peer string, split int) error {
			if peer == s.blind && split%6 == at {
				return sqlerr.New(sqlerr.SourceChanged, "split %d differs", split)
			}
			return nil
		}
	}
	return &table{splits: splits, rows: shapeRows, closing: blindAt(3), reading: func(_ context.Context, peer string, split int) error {
		if time.Sleep(4*time.Millisecond + s.delay()); peer == s.slow && s.intN(4) == 0 {
			time.Sleep(time.Second)
		}
		return blindAt(0)(peer, split)
	}}
}

// strike makes one fault, and returns the peer that has crashed, or -1.
func (s *storm) strike() (crashed int) {
	victim := s.intN(len(s.peers))
	name := func(peer int) string { return string(rune('a' + peer)) }
	switch s.intN(8) {
	case 0:
		s.network.Break(name(victim), link.PageProtocol)
	case 1:
		s.network.Break(name(victim), link.ControlProtocol)
	case 2:
		s.network.Part(name(victim), name(s.intN(len(s.peers))))
	case 3:
		s.network.Drain(name(victim))
	case 4:
		s.add(s.network.Join(name(len(s.peers))))
		s.crashed = append(s.crashed, false)
	default:
		s.network.Crash(name(victim))
		s.crashed[victim] = true
		return victim
	}
	return -1
}

// isLeftToTheBlind reports whether an execution that has ended had no peer left that could read all splits.
func (s *storm) isLeftToTheBlind(e *Execution) bool {
	for peer := range e.remotes {
		if e.schedule.Has(peer) && !e.coordinator.mesh.Draining(peer.Name) {
			return false
		}
	}
	return e.coordinator.self.Name == s.blind
}

func TestAnyFaultsGiveTheRightRows(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			simulate(t, 5, func(c *cluster) {
				s := &storm{cluster: c, random: rand.New(rand.NewPCG(seed, 0)), crashed: make([]bool, 5)}
				s.slow = []string{"", "", "b", "c"}[s.intN(4)]
				s.blind = []string{"", "", "", "a", "b", "d"}[s.intN(6)]
				c.network.Lag = func(_, _ string) time.Duration { return s.delay() }
				root, rows := shapes[seed%uint64(len(shapes))](c, s.table)
				query := c.query(root, guarded)
				query.Basis = "same"

				coordinator, e := 0, c.startOn(c.peers[0], query)
				for range 1 + s.intN(4) {
					time.Sleep(time.Duration(s.intN(1<<s.intN(8))) * time.Millisecond)
					// A client also moves on when it alone has lost the coordinator, which then carries on.
					if s.strike() == coordinator || s.intN(10) == 0 {
						defer e.Close()
						for coordinator = s.intN(len(c.peers)); s.crashed[coordinator]; {
							coordinator = s.intN(len(c.peers))
						}
						e = c.startOn(c.peers[coordinator], query)
					}
				}
				defer time.AfterFunc(time.Minute, func() { e.Cancel(sqlerr.New(sqlerr.Internal, "the query hangs")) }).Stop()
				values, err := drain(e)
				if sqlerr.Is(err, sqlerr.SourceChanged) && s.isLeftToTheBlind(e) {
					return
				} else if err != nil {
					c.Fatal(err, sqlerr.From(err).Stack)
				}
				slices.Sort(values)
				if !query.Plan.Stages[len(query.Plan.Stages)-1].Varies {
					c.requireAscending(values, rows)
				} else if len(values) != rows || len(slices.Compact(values)) != rows {
					c.Errorf("got %d rows, want %d different ones", len(values), rows)
				}
			})
		})
	}
}
