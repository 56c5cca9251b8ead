package main

import (
	"errors"
	"strings"
	"testing"
	"time"

	"shoal/e2e/bench/stopwatch"
)

const ms = time.Millisecond

func TestReport(t *testing.T) {
	var out strings.Builder
	r := newReport(&out)
	r.add("q01", timing{stopwatch.Median([]time.Duration{900 * ms, 90 * ms, 100 * ms}), 1600 * ms}, nil)
	r.add("q02", timing{stopwatch.Median([]time.Duration{500 * ms, 300 * ms}), 200 * ms}, nil)
	r.add("q03", timing{1 * ms, 15 * ms}, nil)
	const want = `query      Shoal ms  DuckDB ms  speedup
q01             100       1600   16.00x
q02             400        200    0.50x
q03               1         15    1.00x
total           501       1815    3.62x
geometric mean                    2.00x
`
	if err := r.finish(); err != nil || out.String() != want {
		t.Errorf("got %v and\n%s", err, &out)
	}
}

func TestAWrongAnswerVoidsTheTotals(t *testing.T) {
	var out strings.Builder
	r := newReport(&out)
	r.add("q01", timing{ms, ms}, nil)
	r.add("q02", timing{}, errors.New("row 1 is wrong"))
	if err := r.finish(); err == nil || strings.Contains(out.String(), "total") {
		t.Errorf("got %v and\n%s", err, &out)
	}
}
