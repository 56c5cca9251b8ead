package main

import (
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"shoal/e2e/bench/stopwatch"
)

// noise is the gap below which two times count as equal.
const noise = 20 * time.Millisecond

type timing struct{ shoal, rival time.Duration }

func (t timing) ratio() float64 { return float64(t.rival) / float64(t.shoal) }

// speedup is how many times faster Shoal was at one query.
func (t timing) speedup() float64 {
	if (t.shoal - t.rival).Abs() < noise {
		return 1
	}
	return t.ratio()
}

// A tally holds Shoal against one rival, on the queries that both got right.
type tally struct {
	rival   string
	timings map[string]timing
	leftOut []string // each with its reason
}

func (t *tally) total() (total timing) {
	for _, q := range t.timings {
		total.shoal += q.shoal
		total.rival += q.rival
	}
	return total
}

func (t *tally) geometricMean() float64 {
	var logSum float64
	for _, q := range t.timings {
		logSum += math.Log(q.speedup())
	}
	return math.Exp(logSum / float64(len(t.timings)))
}

// A report prints a line as each query ends, and the totals last.
type report struct {
	out     io.Writer
	queries []string
	failed  []string
	shoal   time.Duration
	tallies []*tally
}

func newReport(out io.Writer, rivals ...string) *report {
	r := &report{out: out}
	r.printf("%-8s %10s", "query", "Shoal ms")
	for _, name := range rivals {
		r.tallies = append(r.tallies, &tally{rival: name, timings: map[string]timing{}})
		r.printf(" %13s %8s", name+" ms", "speedup")
	}
	r.printf("\n")
	return r
}

func (r *report) add(query string, shoal stopwatch.Outcome, rivals ...stopwatch.Outcome) {
	if shoal.Err != nil {
		r.failed = append(r.failed, query)
		r.printf("%-8s failed: %v\n", query, shoal.Err)
		return
	}
	r.queries, r.shoal = append(r.queries, query), r.shoal+shoal.Time
	r.printf("%-8s %10d", query, shoal.Time.Milliseconds())
	for i, t := range r.tallies {
		if err := rivals[i].Err; err != nil {
			t.leftOut = append(t.leftOut, fmt.Sprintf("%s: %.300s", query, strings.Join(strings.Fields(err.Error()), " ")))
			r.blank()
			continue
		}
		t.timings[query] = timing{shoal.Time, rivals[i].Time}
		r.cell(rivals[i].Time, t.timings[query].speedup())
	}
	r.printf("\n")
}

// finish prints no totals unless all of Shoal's answers were right.
func (r *report) finish() error {
	if len(r.failed) > 0 {
		return fmt.Errorf("failed: %v", r.failed)
	}
	r.row(fmt.Sprintf("%-8s %10d", "total", r.shoal.Milliseconds()), func(t *tally) { r.cell(t.total().rival, t.total().ratio()) })
	r.row(fmt.Sprintf("%-19s", "geometric mean"), func(t *tally) { r.printf(" %21.2fx", t.geometricMean()) })
	for _, t := range r.tallies {
		if len(t.leftOut) > 0 {
			r.printf("\n%s's figures are of %d of the %d queries, on which Shoal took %d ms. Left out:\n  %s\n",
				t.rival, len(t.timings), len(r.queries), t.total().shoal.Milliseconds(), strings.Join(t.leftOut, "\n  "))
		}
	}
	return nil
}

// row prints a cell for each rival that got any query right.
func (r *report) row(head string, cell func(*tally)) {
	r.printf("%s", head)
	for _, t := range r.tallies {
		if len(t.timings) == 0 {
			r.blank()
		} else {
			cell(t)
		}
	}
	r.printf("\n")
}

func (r *report) cell(t time.Duration, speedup float64) {
	r.printf(" %13d %7.2fx", t.Milliseconds(), speedup)
}

func (r *report) blank() { r.printf(" %13s %8s", "-", "-") }

func (r *report) printf(format string, args ...any) { _, _ = fmt.Fprintf(r.out, format, args...) }
