// Command bench times Shoal beside DuckDB on the same files, and checks every answer.
//
// Shoal runs as one peer and is asked through Flight SQL. The engines take
// turns, with every core and the same memory limit.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"time"

	"shoal/e2e/bench/stopwatch"
	"shoal/e2e/compare"
	"shoal/e2e/oracle"
	"shoal/e2e/servers"
	"shoal/e2e/tpc"
)

// crossdata lists the TPC-DS queries of Crossdata's comparison with Presto.
const crossdata = "7,11,13,15,19,25,26,29,31,43,48,55,59,66,74,76,78,84,85,91,93"

type options struct {
	suite, queries, memory string
	scale                  float64
	runs                   int
	cache, tables          bool
}

func main() {
	var o options
	flag.StringVar(&o.suite, "suite", string(tpc.DS), "tpcds, tpch, logs or order")
	flag.Float64Var(&o.scale, "scale", 10, "scale factor")
	flag.StringVar(&o.queries, "queries", "", "numbers such as 7,11, or all (default: 21 of TPC-DS, all of the others)")
	flag.BoolVar(&o.cache, "cache", false, "turn Shoal's column cache on")
	flag.BoolVar(&o.tables, "tables", false, "let DuckDB read its own tables in place of the files")
	flag.IntVar(&o.runs, "runs", 3, "timed runs of each query, after one to warm up")
	flag.StringVar(&o.memory, "memory", "8GiB", "each engine's memory limit")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	if o.runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	limits := oracle.Config{Threads: runtime.NumCPU(), Memory: o.memory}
	w, err := tpc.Suite(o.suite).Open(ctx, o.scale, limits)
	if err != nil {
		return err
	}
	defer w.Close()
	queries, err := o.choose(w.Queries)
	if err != nil {
		return err
	}

	duckdb, source := w.DuckDB, "the files"
	if o.tables {
		if duckdb, err = oracle.Open(limits); err != nil {
			return err
		}
		defer duckdb.Close()
		if err := duckdb.LoadFiles(ctx, w.Dir); err != nil {
			return err
		}
		source = "its own tables"
	}

	binary, err := servers.Build(ctx)
	if err != nil {
		return err
	}
	mesh, err := binary.StartMesh(ctx, 1, "--memory", o.memory)
	if err != nil {
		return err
	}
	defer mesh.Close()
	shoal, err := mesh.Peers[0].Connect(ctx, servers.CreateLake(w.Dir), servers.UseLake, fmt.Sprint("SET SESSION column_cache = ", o.cache))
	if err != nil {
		return err
	}
	defer shoal.Close()

	fmt.Printf("%s at scale %g, %d threads, %s, median of %d; column_cache = %t, DuckDB on %s\n\n",
		o.suite, o.scale, limits.Threads, o.memory, o.runs, o.cache, source)
	report := newReport(os.Stdout)
	for _, q := range queries {
		want, err := w.Expect(ctx, q)
		if err != nil {
			return err
		}
		t, err := race(ctx, shoal, duckdb, w.OracleText(q), want, o.runs)
		report.add(q.Name, t, err)
		if !mesh.Peers[0].Running() {
			return fmt.Errorf("the peer ended\n%s", mesh.Logs())
		}
	}
	return report.finish()
}

func (o options) choose(all []tpc.Query) ([]tpc.Query, error) {
	list := o.queries
	if list == "" && tpc.Suite(o.suite) == tpc.DS {
		list = crossdata
	}
	if list == "" || list == "all" {
		return all, nil
	}
	var chosen []tpc.Query
	for field := range strings.SplitSeq(list, ",") {
		n, err := strconv.Atoi(field)
		if err != nil || n < 1 || n > len(all) {
			return nil, fmt.Errorf("-queries: %q is not a number from 1 to %d", field, len(all))
		}
		chosen = append(chosen, all[n-1])
	}
	return chosen, nil
}

// race runs a query on the two engines in turn, and returns their median times.
// The first round only warms them up.
func race(ctx context.Context, shoal, duckdb compare.Engine, query string, want compare.Expected, runs int) (timing, error) {
	var ours, theirs []time.Duration
	for range 1 + runs {
		a, err := stopwatch.Time(ctx, shoal, query, want)
		if err != nil {
			return timing{}, err
		}
		b, err := stopwatch.Time(ctx, duckdb, query, want)
		if err != nil {
			return timing{}, fmt.Errorf("DuckDB: %w", err)
		}
		ours, theirs = append(ours, a), append(theirs, b)
	}
	return timing{stopwatch.Median(ours[1:]), stopwatch.Median(theirs[1:])}, nil
}
