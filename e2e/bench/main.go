// Command bench times Shoal beside its rivals on the same files, and checks every answer.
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
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"

	"shoal/e2e/bench/engines"
	"shoal/e2e/bench/stopwatch"
	"shoal/e2e/servers"
	"shoal/e2e/tpc"
)

type options struct {
	suite, queries, against, layout, memory, chart string
	scale                                          float64
	runs                                           int
	setup                                          engines.Setup
}

func main() {
	o := options{setup: engines.Setup{Threads: runtime.NumCPU()}}
	flag.StringVar(&o.suite, "suite", string(tpc.DS), "tpcds, tpch, logs or order")
	flag.Float64Var(&o.scale, "scale", 10, "scale factor")
	flag.StringVar(&o.queries, "queries", "", "numbers such as 7,11, or all (default: 21 of TPC-DS, all of the others)")
	flag.StringVar(&o.against, "against", "duckdb", "any of duckdb,datafusion,trino,spark")
	flag.StringVar(&o.layout, "layout", "", "read the data as rewritten: zstd, small, pyarrow or spark")
	flag.BoolVar(&o.setup.Cache, "cache", false, "turn Shoal's column cache on")
	flag.BoolVar(&o.setup.Tables, "tables", false, "let DuckDB read its own tables in place of the files")
	flag.IntVar(&o.runs, "runs", 3, "timed runs of each query, after one to warm up")
	flag.StringVar(&o.memory, "memory", "8GiB", "each engine's memory limit")
	flag.StringVar(&o.chart, "chart", "", "draw the speedups in this SVG file")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) (err error) {
	if o.runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	if o.setup.Memory, err = humanize.ParseBytes(o.memory); err != nil {
		return fmt.Errorf("-memory: %w", err)
	}
	dir, cases, err := tpc.Suite(o.suite).Cases(ctx, o.scale, o.queries, o.setup.Limits())
	if err != nil {
		return err
	}
	o.setup.Dir = dir
	if o.layout != "" {
		if o.setup.Dir, err = layOut(ctx, o.setup, o.layout); err != nil {
			return err
		}
	}

	binary, err := servers.Build(ctx)
	if err != nil {
		return err
	}
	shoal, err := o.setup.Shoal(ctx, binary, engines.AnyCore)
	if err != nil {
		return err
	}
	defer shoal.Close()
	runners, names := []stopwatch.Runner{shoal.Runner}, []string{}
	for name := range strings.SplitSeq(o.against, ",") {
		rival, err := o.setup.Start(ctx, name)
		if err != nil {
			return err
		}
		defer func() { _ = rival.Close() }()
		runners, names = append(runners, rival.Runner), append(names, rival.Name)
	}

	fmt.Printf("%s\n\n", o.title())
	report := newReport(os.Stdout, names...)
	for _, c := range cases {
		outcomes := stopwatch.Race(ctx, runners, c.Text, c.Want, o.runs)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		report.add(c.Name, outcomes[0], outcomes[1:]...)
		if !shoal.Mesh.Peers[0].Running() {
			return fmt.Errorf("the peer ended\n%s", shoal.Mesh.Logs())
		}
	}
	if err := report.finish(); err != nil || o.chart == "" {
		return err
	}
	return os.WriteFile(o.chart, report.chart(o.title()), 0o644)
}

func (o options) title() string {
	title := fmt.Sprintf("%s at scale %g, %d threads, %s, median of %d; column_cache = %t", o.suite, o.scale, o.setup.Threads, o.memory, o.runs, o.setup.Cache)
	if o.layout != "" {
		title += ", layout " + o.layout
	}
	if o.setup.Tables {
		title += ", DuckDB on its own tables"
	}
	return title
}
