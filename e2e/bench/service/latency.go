package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"shoal/e2e/bench/engines"
	"shoal/e2e/bench/stopwatch"
	"shoal/e2e/compare"
	"shoal/e2e/tpc"
)

// lookupsPerRun is how many small queries stand for one timed run.
const lookupsPerRun = 100

// latency times small queries, on each engine in turn.
func (r rig) latency(ctx context.Context) error {
	// Trino would take minutes to analyse the other tables.
	dir, err := os.MkdirTemp("", "shoal-customer-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.Symlink(filepath.Join(r.setup.Dir, "customer.parquet"), filepath.Join(dir, "customer.parquet")); err != nil {
		return err
	}
	r.setup.Dir, r.setup.Cache = dir, true
	lookups, err := r.lookups(ctx, 2*r.runs*lookupsPerRun)
	if err != nil {
		return err
	}
	shoal, err := r.setup.Shoal(ctx, r.binary, engines.AnyCore)
	if err != nil {
		return err
	}
	defer shoal.Close()
	trino, err := r.setup.Start(ctx, "trino")
	if err != nil {
		return err
	}
	defer func() { _ = trino.Close() }()

	heading("A small query, column cache on", "Trino", "Shoal")
	if err := alternate(ctx, trino.Runner, shoal.Runner, slices.Repeat([]tpc.Case{selectOne}, len(lookups)), 50); err != nil {
		return err
	}
	return alternate(ctx, trino.Runner, shoal.Runner, lookups, 30)
}

// alternate prints the median times of the second half of the cases. The first half warms up a JVM.
func alternate(ctx context.Context, rival, shoal stopwatch.Runner, cases []tpc.Case, target float64) error {
	var times [2][]time.Duration
	for _, c := range cases {
		for i, runner := range []stopwatch.Runner{rival, shoal} {
			elapsed, err := runner.Time(ctx, c.Text, c.Want)
			if err != nil {
				return fmt.Errorf("%s on %s: %w", c.Text, runner.Name, err)
			}
			times[i] = append(times[i], elapsed)
		}
	}
	warm := len(cases) / 2
	speedup(cases[0].Name, stopwatch.Median(times[0][warm:]), stopwatch.Median(times[1][warm:]), target)
	return nil
}

// lookups returns n queries for a whole customer, each by another key.
func (r rig) lookups(ctx context.Context, n int) ([]tpc.Case, error) {
	duckdb, err := r.setup.Start(ctx, "duckdb")
	if err != nil {
		return nil, err
	}
	defer func() { _ = duckdb.Close() }()
	sample, err := duckdb.Engine.Answer(ctx, fmt.Sprint("FROM customer ORDER BY hash(c_customer_sk) LIMIT ", n))
	if err != nil {
		return nil, err
	}
	var cases []tpc.Case
	for row := range slices.Chunk(sample.Rows, 1) {
		cases = append(cases, tpc.Case{
			Query: tpc.Query{Name: "A row by its key", Text: "SELECT * FROM customer WHERE c_customer_sk = " + row[0][0].Text},
			Want:  compare.Exactly(compare.Result{Columns: sample.Columns, Rows: row}, true),
		})
	}
	return cases, nil
}
