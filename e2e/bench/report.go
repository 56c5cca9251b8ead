package main

import (
	"fmt"
	"io"
	"math"
	"time"
)

// noise is the gap below which two times count as equal.
const noise = 20 * time.Millisecond

type timing struct{ shoal, duckdb time.Duration }

// speedup is how many times faster Shoal was.
func (t timing) speedup() float64 {
	if (t.shoal - t.duckdb).Abs() < noise {
		return 1
	}
	return float64(t.duckdb) / float64(t.shoal)
}

// A report prints a line as each query ends, and the totals last.
type report struct {
	out     io.Writer
	timings []timing
	failed  []string
}

func newReport(out io.Writer) *report {
	r := &report{out: out}
	r.printf("%-8s %10s %10s %8s\n", "query", "Shoal ms", "DuckDB ms", "speedup")
	return r
}

func (r *report) add(name string, t timing, err error) {
	if err != nil {
		r.failed = append(r.failed, name)
		r.printf("%-8s failed: %v\n", name, err)
		return
	}
	r.timings = append(r.timings, t)
	r.line(name, t, t.speedup())
}

// finish prints no totals unless every answer was right.
func (r *report) finish() error {
	if len(r.failed) > 0 {
		return fmt.Errorf("failed: %v", r.failed)
	}
	var total timing
	var logSum float64
	for _, t := range r.timings {
		total.shoal += t.shoal
		total.duckdb += t.duckdb
		logSum += math.Log(t.speedup())
	}
	r.line("total", total, float64(total.duckdb)/float64(total.shoal))
	r.printf("%-30s %7.2fx\n", "geometric mean", math.Exp(logSum/float64(len(r.timings))))
	return nil
}

func (r *report) line(name string, t timing, speedup float64) {
	r.printf("%-8s %10d %10d %7.2fx\n", name, t.shoal.Milliseconds(), t.duckdb.Milliseconds(), speedup)
}

func (r *report) printf(format string, args ...any) { _, _ = fmt.Fprintf(r.out, format, args...) }
