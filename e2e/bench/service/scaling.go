package main

import (
	"context"
	"fmt"
	"time"

	"shoal/e2e/bench/engines"
	"shoal/e2e/bench/stopwatch"
)

// cores times the queries on one core, on two, and on two peers with one each.
func (r rig) cores(ctx context.Context) error {
	var runners []stopwatch.Runner
	for _, peers := range [][]string{{"0"}, {"0,1"}, {"0", "1"}} {
		shoal, err := r.setup.Shoal(ctx, r.binary, peers...)
		if err != nil {
			return err
		}
		defer shoal.Close()
		runners = append(runners, shoal.Runner)
	}
	for _, threads := range []int{1, 2} {
		r.setup.Threads = threads
		duckdb, err := r.setup.Start(ctx, "duckdb")
		if err != nil {
			return err
		}
		defer func() { _ = duckdb.Close() }()
		runners = append(runners, duckdb.Runner)
	}
	totals, err := r.totals(ctx, runners...)
	if err != nil {
		return err
	}
	heading(fmt.Sprint("All the queries, column_cache = ", r.setup.Cache), "1 core", "2 cores")
	speedup("One peer", totals[0], totals[1], 1.8)
	speedup("A peer on each core", totals[0], totals[2], 1.7)
	speedup("DuckDB on the files, a thread for each", totals[3], totals[4], 0)
	return nil
}

// growth compares the queries' time and peak memory with those at a tenth of the scale.
func (r rig) growth(ctx context.Context) error {
	const factor = 10
	small := r
	small.scale /= factor
	if err := small.load(ctx); err != nil {
		return err
	}
	var times [2]time.Duration
	var peaks [2]int64
	for i, sized := range []rig{small, r} {
		var err error
		if times[i], peaks[i], err = sized.cost(ctx); err != nil {
			return err
		}
	}
	row := func(what, from, to string, ratio float64) {
		fmt.Printf("  %-42s %12s %12s %8.2fx  at most %dx: %s\n", what, from, to, ratio, factor, stopwatch.Verdict(ratio <= factor))
	}
	heading(fmt.Sprint("All the queries, column_cache = ", r.setup.Cache), fmt.Sprint("scale ", small.scale), fmt.Sprint("scale ", r.scale))
	row("Time", milliseconds(times[0]), milliseconds(times[1]), float64(times[1])/float64(times[0]))
	row("Peak resident", megabytes(peaks[0]), megabytes(peaks[1]), float64(peaks[1])/float64(peaks[0]))
	return nil
}

// cost runs the queries on a new peer.
func (r rig) cost(ctx context.Context) (total time.Duration, peak int64, err error) {
	shoal, err := r.setup.Shoal(ctx, r.binary, engines.AnyCore)
	if err != nil {
		return 0, 0, err
	}
	defer shoal.Close()
	totals, err := r.totals(ctx, shoal.Runner)
	if err != nil {
		return 0, 0, err
	}
	peak, err = shoal.Mesh.Peers[0].PeakResident()
	return totals[0], peak, err
}
