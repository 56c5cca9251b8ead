// Command service measures what a suite's total does not show: small queries and start-up
// beside Trino, many clients, more cores and more data. It checks every answer, and needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"shoal/e2e/bench/engines"
	"shoal/e2e/bench/stopwatch"
	"shoal/e2e/servers"
	"shoal/e2e/tpc"
)

// A rig is what the measurements share.
type rig struct {
	scale   float64
	queries string
	runs    int

	binary servers.Binary
	setup  engines.Setup
	cases  []tpc.Case
}

func main() {
	r := rig{setup: engines.Setup{Threads: runtime.NumCPU()}}
	only := flag.String("only", "start,latency,clients,cores,growth", "what to measure")
	memory := flag.String("memory", "8GiB", "each engine's memory limit")
	flag.Float64Var(&r.scale, "scale", 10, "scale factor of TPC-DS")
	flag.StringVar(&r.queries, "queries", "", "numbers such as 7,11, or all (default: 21 of TPC-DS)")
	flag.IntVar(&r.runs, "runs", 3, "timed runs, of which the median is shown")
	flag.BoolVar(&r.setup.Cache, "cache", false, "turn the column cache on for cores and growth too")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := r.run(ctx, strings.Split(*only, ","), *memory)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (r rig) run(ctx context.Context, names []string, memory string) (err error) {
	measurements := map[string]func(rig, context.Context) error{
		"start": rig.start, "latency": rig.latency, "clients": rig.clients, "cores": rig.cores, "growth": rig.growth,
	}
	if i := slices.IndexFunc(names, func(name string) bool { return measurements[name] == nil }); i >= 0 {
		return fmt.Errorf("-only: %q is none of %s", names[i], flag.Lookup("only").DefValue)
	}
	if r.runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	if r.setup.Memory, err = humanize.ParseBytes(memory); err != nil {
		return fmt.Errorf("-memory: %w", err)
	}
	if r.binary, err = servers.Build(ctx); err != nil {
		return err
	}
	if err := r.load(ctx); err != nil {
		return err
	}
	fmt.Printf("tpcds at scale %g, %d queries, %d threads, %s, median of %d\n", r.scale, len(r.cases), r.setup.Threads, memory, r.runs)
	for _, name := range names {
		fmt.Println()
		if err := measurements[name](r, ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// load finds the data and the queries of r's scale.
func (r *rig) load(ctx context.Context) (err error) {
	r.setup.Dir, r.cases, err = tpc.DS.Cases(ctx, r.scale, r.queries, r.setup.Limits())
	return err
}

// totals returns each runner's time for all the queries. Any failure is an error.
func (r rig) totals(ctx context.Context, runners ...stopwatch.Runner) ([]time.Duration, error) {
	totals := make([]time.Duration, len(runners))
	for _, c := range r.cases {
		for i, outcome := range stopwatch.Race(ctx, runners, c.Text, c.Want, r.runs) {
			if outcome.Err != nil {
				return nil, fmt.Errorf("%s on %s: %w", c.Name, runners[i].Name, outcome.Err)
			}
			totals[i] += outcome.Time
		}
	}
	return totals, nil
}

func heading(title, first, second string) { fmt.Printf("%-44s %12s %12s\n", title, first, second) }

// speedup prints two times and the first's ratio to the second, against a target unless that is 0.
func speedup(what string, from, to time.Duration, target float64) {
	ratio := float64(from) / float64(to)
	fmt.Printf("  %-42s %12s %12s %8.2fx", what, milliseconds(from), milliseconds(to), ratio)
	if target > 0 {
		fmt.Printf("  at least %gx: %s", target, stopwatch.Verdict(ratio >= target))
	}
	fmt.Println()
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1e3) }

func megabytes(n int64) string { return fmt.Sprintf("%.0f MB", float64(n)/1e6) }
