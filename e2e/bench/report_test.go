package main

import (
	"encoding/xml"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"shoal/e2e/bench/stopwatch"
)

const ms = time.Millisecond

func took(times ...time.Duration) stopwatch.Outcome {
	return stopwatch.Outcome{Time: stopwatch.Median(times)}
}

var wrong = stopwatch.Outcome{Err: errors.New("row 1 is\n  wrong")}

func sample(out *strings.Builder) *report {
	r := newReport(out, "DuckDB", "Trino")
	r.add("q01", took(900*ms, 90*ms, 100*ms), took(1600*ms), took(3000*ms))
	r.add("q02", took(500*ms, 300*ms), took(200*ms), wrong)
	r.add("q03", took(1*ms), took(15*ms), took(30*ms))
	return r
}

func TestReport(t *testing.T) {
	const want = `query      Shoal ms     DuckDB ms  speedup      Trino ms  speedup
q01             100          1600   16.00x          3000   30.00x
q02             400           200    0.50x             -        -
q03               1            15    1.00x            30   30.00x
total           501          1815    3.62x          3030   30.00x
geometric mean                       2.00x                 30.00x

Trino's figures are of 2 of the 3 queries, on which Shoal took 101 ms. Left out:
  q02: row 1 is wrong
`
	var out strings.Builder
	if err := sample(&out).finish(); err != nil || out.String() != want {
		t.Errorf("got %v and\n%s", err, &out)
	}
}

func TestAWrongAnswerVoidsTheTotals(t *testing.T) {
	var out strings.Builder
	r := sample(&out)
	r.add("q04", wrong, took(ms), took(ms))
	if err := r.finish(); err == nil || strings.Contains(out.String(), "total") {
		t.Errorf("got %v and\n%s", err, &out)
	}
}

func TestChart(t *testing.T) {
	type bar struct {
		Y      float64 `xml:"y,attr"`
		Height float64 `xml:"height,attr"`
		Title  string  `xml:"title"`
	}
	var svg struct {
		Bars []bar `xml:"g>rect"`
	}
	if err := xml.Unmarshal(sample(new(strings.Builder)).chart("a < b"), &svg); err != nil {
		t.Fatal(err)
	}
	// The scale runs from 0.5× at 320 to 32× at 60, so 1× is at 276.7.
	want := []bar{
		{103.3, 173.3, "q01: 16.00×"}, {276.7, 43.3, "q02: 0.50×"}, {276.7, 0, "q03: 1.00×"},
		{64, 212.6, "q01: 30.00×"}, {64, 212.6, "q03: 30.00×"},
	}
	if !slices.Equal(svg.Bars, want) {
		t.Errorf("got %v, want %v", svg.Bars, want)
	}
}
