package coordinator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"shoal/node/link"
	"shoal/node/worker"
	"shoal/operators/vector"
	"shoal/planner/plan"
	"shoal/planner/stages"
)

func eachSize(t *testing.T, test func(c *cluster)) {
	for _, peers := range []int{1, 2, 5} {
		t.Run(fmt.Sprint(peers, " peers"), func(t *testing.T) { simulate(t, peers, test) })
	}
}

func pause(d time.Duration) func(context.Context, string, int) error {
	return func(context.Context, string, int) error {
		time.Sleep(d)
		return nil
	}
}

func block(ctx context.Context, _ string, _ int) error {
	<-ctx.Done()
	return ctx.Err()
}

// unlisted returns a table whose splits never come, and which holds no core meanwhile.
func unlisted() *table {
	return &table{listing: func(ctx context.Context) error { return block(ctx, "", 0) }}
}

func firstStage(peer *Coordinator) Task {
	tasks := peer.Tasks()
	return tasks[slices.IndexFunc(tasks, func(t Task) bool { return t.Stage == 0 })]
}

func TestEachRowComesOnce(t *testing.T) {
	eachSize(t, func(c *cluster) {
		for _, splits := range []int{0, 1, 40} {
			values := c.values(c.start(c.gather(c.scan(&table{splits: splits, rows: 700})), Options{}))
			slices.Sort(values)
			c.requireAscending(values, splits*700)
		}
	})
}

func TestResultKeepsItsOrder(t *testing.T) {
	eachSize(t, func(c *cluster) {
		input := c.gather(c.scan(&table{splits: 30, rows: 3000}))
		sorted := c.node(&plan.Sort{Keys: []plan.SortKey{{Column: input.Columns()[0]}}}, input)
		c.requireAscending(c.values(c.start(sorted, Options{})), 90_000)
	})
}

func TestQueryWithNoSpreadStageOpensNoStream(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		c.requireCount(c.scan(&table{splits: 9, rows: 10}), 90)
		if n := c.network.Opened(link.ControlProtocol); n > 0 {
			c.Errorf("%d streams were opened", n)
		}
	})
}

func TestShuffledJoinUnitesThePartsOfItsFilter(t *testing.T) {
	eachSize(t, func(c *cluster) {
		big := &table{splits: 50, rows: 1000, reading: pause(time.Millisecond)}
		probe := c.stage(c.scan(big, 1), spread, stages.Shuffle)
		build := c.stage(c.scan(&table{splits: 7, rows: 100}), spread, stages.Shuffle)
		c.requireCount(c.gather(c.join(c.receive(probe), c.receive(build), 1), stages.RuntimeFilter{ID: 1}), 700)
		c.requireFilter(big, len(c.peers), 700)
	})
}

func TestWholeFilterIsUsedWhereItIsMade(t *testing.T) {
	eachSize(t, func(c *cluster) {
		big := &table{splits: 50, rows: 1000, reading: pause(time.Millisecond)}
		build := c.stage(c.scan(&table{splits: 7, rows: 100}), spread, stages.Broadcast)
		c.requireCount(c.gather(c.join(c.scan(big, 1), c.receive(build), 1), stages.RuntimeFilter{ID: 1, Whole: true}), 700)
		c.requireFilter(big, 1, 700)
	})
}

func TestFilterMadeOnTheCoordinatorReachesEveryScan(t *testing.T) {
	eachSize(t, func(c *cluster) {
		big := &table{splits: 50, rows: 1000, reading: pause(time.Millisecond)}
		joined := c.join(c.gather(c.scan(big, 1)), c.scan(&table{splits: 7, rows: 100}), 1)
		c.requireCount(c.receive(c.stage(joined, single, stages.Stay, stages.RuntimeFilter{ID: 1})), 700)
		c.requireFilter(big, 1, 700)
	})
}

// requireFilter checks the runtime filter with which each peer read t.
func (c *cluster) requireFilter(t *table, parts, keys int) {
	c.Helper()
	if len(t.filters) != len(c.peers) {
		c.Errorf("%d peers read the table", len(t.filters))
	}
	for peer, filters := range t.filters {
		if len(filters) != 1 || len(filters[0].Filter.Parts) != parts {
			c.Fatalf("peer %s had the filters %+v, want one of %d parts", peer, filters, parts)
		}
		found := 0
		for _, part := range filters[0].Filter.Parts {
			found += part.Keys
		}
		if found != keys {
			c.Errorf("peer %s had a filter of %d keys, want %d", peer, found, keys)
		}
	}
}

// The probe cannot read until the build has, and both are far longer than any buffer.
func TestStageReadTwiceCannotDeadlock(t *testing.T) {
	simulate(t, 2, func(c *cluster) {
		shared := c.stage(c.scan(&table{splits: 80, rows: 50_000}), spread, stages.Shuffle)
		c.requireCount(c.gather(c.join(c.receive(shared), c.receive(shared), 0)), 4_000_000)
	})
}

func TestSlowReaderHoldsBackEveryPeer(t *testing.T) {
	eachSize(t, func(c *cluster) {
		big := &table{splits: 400, rows: 50_000}
		e, rows := c.start(c.gather(c.scan(big)), Options{}), 0
		defer e.Close()
		time.Sleep(time.Minute)
		if read := big.splitsRead(); read > big.splits/2 {
			c.Errorf("%d splits were read with nobody reading the result", read)
		}
		for b, err := e.Next(c.Context()); b != nil || err != nil; b, err = e.Next(c.Context()) {
			if err != nil {
				c.Fatal(err)
			}
			rows += b.Len
		}
		// Three windows on the coordinator.
		if peak := e.PeakMemory(); rows != 20_000_000 || peak == 0 || peak > 3*9<<20 {
			c.Errorf("read %d rows with a peak of %d bytes", rows, peak)
		}
	})
}

func TestSatisfiedLimitCancelsItsProducers(t *testing.T) {
	eachSize(t, func(c *cluster) {
		// The query goes on after the limit, until the other input of the join comes.
		endless := &table{splits: 100_000, rows: vector.BatchRows, reading: pause(time.Millisecond)}
		limited := c.stage(c.node(&plan.Limit{Count: 10}, c.gather(c.scan(endless))), single, stages.Gather)
		e := c.start(c.join(c.scan(unlisted()), c.receive(limited), 0), Options{})
		time.Sleep(time.Second)
		for _, peer := range c.peers {
			if task := firstStage(peer); task.State != worker.Canceled || task.Splits > 20 {
				c.Errorf("the scan was not canceled: %+v", task)
			}
		}
		e.Close()
	})
}

func TestCompleteResultStopsTasksThatAreStillRunning(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		stuck := &table{splits: 30, rows: vector.BatchRows, reading: func(ctx context.Context, peer string, split int) error {
			if time.Sleep(time.Millisecond); peer == "a" {
				return nil
			}
			return block(ctx, peer, split)
		}}
		began := time.Now()
		if c.requireCount(c.node(&plan.Limit{Count: 5}, c.gather(c.scan(stuck))), 5); time.Since(began) >= windDownPatience {
			c.Error("the other peers did not stop when told")
		}
	})
}

func TestNextGivesUpWithoutHarmingTheQuery(t *testing.T) {
	simulate(t, 2, func(c *cluster) {
		e := c.start(c.gather(c.scan(&table{splits: 1, rows: 5, reading: pause(time.Minute)})), Options{})
		ctx, cancel := context.WithTimeout(c.Context(), time.Second)
		defer cancel()
		if _, err := e.Next(ctx); !errors.Is(err, context.DeadlineExceeded) {
			c.Errorf("got %v", err)
		}
		c.requireAscending(c.values(e), 5)
	})
}

func TestAnalysisAndTasksAccountForEveryRow(t *testing.T) {
	eachSize(t, func(c *cluster) {
		scan := c.scan(&table{splits: 60, rows: 10, reading: pause(time.Millisecond)})
		e := c.start(c.gather(scan), Options{Analyze: true})
		c.values(e)
		synctest.Wait()
		var measured, splits int64
		for i, m := range e.Measurements()[scan.ID] {
			task := firstStage(c.peers[i])
			if task.Peer != m.Peer || task.Rows != m.Rows || task.Query != "q" || task.Coordinator != "a" || task.State != worker.Finished || m.Time == 0 {
				c.Errorf("task %+v was measured as %+v", task, m)
			}
			measured, splits = measured+m.Rows, splits+task.Splits
		}
		if measured != 600 || splits != 60 {
			c.Errorf("measured %d rows in %d splits", measured, splits)
		}
	})
}

func TestPeersCoordinateForEachOtherAtOnce(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		shuffled := c.stage(c.scan(&table{splits: 12, rows: 500}), spread, stages.Shuffle)
		query := c.query(c.count(c.gather(c.receive(shuffled))), Options{})
		var executions []*Execution
		for i := range 30 {
			e, err := c.peers[i%3].Start(c.Context(), query)
			if err != nil {
				c.Fatal(err)
			}
			executions = append(executions, e)
		}
		for _, e := range executions {
			if got := c.values(e); !slices.Equal(got, []int64{6000}) {
				c.Errorf("counted %v", got)
			}
		}
	})
}

func BenchmarkSingleStageQuery(b *testing.B) {
	c := &cluster{TB: b}
	c.add(link.Alone("a"))
	query := c.query(c.scan(&table{splits: 1, rows: 1}), Options{})
	b.ReportAllocs()
	for b.Loop() {
		e, err := c.peers[0].Start(b.Context(), query)
		if err != nil {
			b.Fatal(err)
		}
		c.values(e)
	}
}

func TestAResultThatIsClosedUnreadFreesItsMemoryOnce(t *testing.T) {
	simulate(t, 1, func(c *cluster) {
		for range 20 {
			e := c.start(c.scan(&table{splits: 4, rows: 2000}), guarded)
			if _, err := e.Next(c.Context()); err != nil {
				c.Fatal(err)
			}
			time.Sleep(time.Second)
			e.Close()
		}
	})
}
