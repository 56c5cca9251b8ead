package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"shoal/e2e/bench/engines"
	"shoal/e2e/bench/stopwatch"
	"shoal/e2e/servers"
	"shoal/e2e/tpc"
)

const crowd = 64

// clients times the same list of queries from one client and from a crowd, in turn.
func (r rig) clients(ctx context.Context) error {
	r.setup.Cache = true
	lookups, err := r.lookups(ctx, 1000)
	if err != nil {
		return err
	}
	shoal, err := r.setup.Shoal(ctx, r.binary, engines.AnyCore)
	if err != nil {
		return err
	}
	defer shoal.Close()
	clients := make([]*servers.Client, crowd)
	for i := range clients {
		if clients[i], err = shoal.Connect(ctx); err != nil {
			return err
		}
		defer clients[i].Close()
	}

	heading("The same work, column cache on", "1 client", fmt.Sprint(crowd, " clients"))
	for _, work := range []struct {
		name  string
		cases []tpc.Case
		count int
	}{{"TPC-DS queries", r.cases, max(2*crowd, len(r.cases))}, {"rows by their keys", lookups, 50 * crowd}} {
		if _, err := share(ctx, clients[:1], work.cases, len(work.cases)); err != nil { // fills the cache
			return err
		}
		var times [2][]time.Duration
		for range r.runs {
			for i, group := range [][]*servers.Client{clients[:1], clients} {
				elapsed, err := share(ctx, group, work.cases, work.count)
				if err != nil {
					return err
				}
				times[i] = append(times[i], elapsed)
			}
		}
		speedup(fmt.Sprint(work.count, " ", work.name), stopwatch.Median(times[0]), stopwatch.Median(times[1]), 0.9)
	}
	return nil
}

// share times count queries, which go round the cases. Each client takes the next when it is free.
func share(ctx context.Context, clients []*servers.Client, cases []tpc.Case, count int) (time.Duration, error) {
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	began := time.Now()
	for _, client := range clients {
		group.Go(func() error {
			for n := int(taken.Add(1)); n <= count; n = int(taken.Add(1)) {
				c := cases[n%len(cases)]
				if _, err := stopwatch.Time(ctx, client, c.Text, c.Want); err != nil {
					return fmt.Errorf("%s, from one of %d clients: %w", c.Name, len(clients), err)
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return time.Since(began), err
}
